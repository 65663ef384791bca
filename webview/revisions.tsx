import type { VNode } from "preact";
import type { Report } from "../src/extension/panel/messages";
import { Markdown } from "./markdown";
import { Icon, Section } from "./parts";

/** Who revised a text, and why. */
export function Revisions({ report: { drafting } }: { report: Report }): VNode | null {
  if (!drafting?.revisions.length) return null;
  return (
    <Section title="Revisions" note={drafting.lead ? `${drafting.lead} leads, and does not vote` : undefined}>
      {drafting.revisions.map(({ by, round, note, changed }) => (
        <article class="item" key={`${round} ${by}`}>
          <h3>
            <Icon name={changed ? "edit" : "check"} tone={changed ? "quiet" : "good"} />
            <span>
              {by} {changed ? "revised it" : "left it unchanged"}
            </span>
          </h3>
          {note && <Markdown text={note} />}
        </article>
      ))}
    </Section>
  );
}
