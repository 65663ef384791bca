import type { VNode } from "preact";
import { count } from "../src/engine/wording";
import type { Report } from "../src/extension/panel/messages";
import { send } from "./bridge";
import { usePages } from "./filters";
import { Icon, Link, Section } from "./parts";

export function Manifest({ report: { files, maskedSecrets, opinion, rounds } }: { report: Report }): VNode | null {
  const aside = files.filter(({ sent }) => !sent);
  const [shown, more] = usePages([...aside, ...files.filter(({ sent }) => sent)]);
  if (files.length === 0) return null;
  const note = [
    `${files.length - aside.length} ${rounds === 0 ? "to send" : "sent"}`,
    aside.length > 0 && `${aside.length} set aside`,
    maskedSecrets > 0 && `${count(maskedSecrets, "secret")} masked`,
  ];
  return (
    <Section title="Files" note={note.filter(Boolean).join(", ")} open={files.length <= 12 || opinion !== null}>
      <table class="files">
        <tbody>
          {shown.map(({ path, oldPath, change, sent, reason, unread, added, removed }) => (
            <tr key={path}>
              <td>
                {sent ? (
                  <Link
                    onClick={() =>
                      send({
                        type: "open",
                        place: { path, line: null, endLine: null, oldLine: null, evidence: null },
                      })
                    }
                  >
                    {path}
                  </Link>
                ) : (
                  path
                )}{" "}
                <span class="small">{oldPath ? `renamed from ${oldPath}` : change}</span>
              </td>
              <td class="number">
                {sent ? (
                  `+${added} −${removed}`
                ) : (
                  <span class="status">
                    <Icon name={unread ? "warning" : "eye-closed"} tone={unread ? "warn" : "quiet"} />
                    {reason}
                  </span>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Section>
  );
}
