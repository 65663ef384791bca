import type { VNode } from "preact";
import { count } from "../src/engine/base/format";
import type { Report } from "../src/extension/panel/messages";
import { isInEditor, run } from "./bridge";
import { Icon, Link, openCitation, usePages } from "./parts";

export function Manifest({ report }: { report: Report }): VNode {
  const { files, maskedSecrets, opinion, rounds, state, continuedBy } = report;
  const toWaive = files.filter(({ unread, waived }) => unread && !waived);
  const mayWaive = isInEditor && opinion === null && state !== "running" && continuedBy === null;
  const aside = files.filter(({ sent }) => !sent);
  const [shown, more] = usePages([...new Set([...toWaive, ...aside, ...files])]);
  const note = [
    `${files.length - aside.length} ${rounds === 0 ? "to send" : "sent"}`,
    aside.length > 0 && `${aside.length} set aside`,
    maskedSecrets > 0 && `${count(maskedSecrets, "secret")} masked`,
  ];
  return (
    <>
      <p>{note.filter(Boolean).join(", ")}</p>
      <table class="files">
        <tbody>
          {shown.map(({ path, oldPath, change, sent, reason, unread, waived, added, removed }) => (
            <tr key={path}>
              <td>
                {sent ? (
                  <Link
                    onClick={() => openCitation({ path, line: null, endLine: null, oldLine: null, evidence: null })}
                  >
                    {path}
                  </Link>
                ) : (
                  path
                )}{" "}
                <span class="small">{oldPath ? `renamed from ${oldPath}` : change}</span>
              </td>
              <td class="number">
                {sent && !unread ? (
                  `+${added} −${removed}`
                ) : (
                  <span class="status">
                    {unread && !waived ? <Icon name="warning" tone="warn" /> : <Icon name="eye-closed" tone="quiet" />}
                    {unread ? `${waived ? "waived" : "unread"}: ${reason}` : reason}
                    {unread && !waived && mayWaive && <Link onClick={run("waiveAsk", path)}>Waive</Link>}
                  </span>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
