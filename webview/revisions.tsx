import type { VNode } from "preact";
import type { Report } from "../src/extension/panel/messages";
import { Icon, Section } from "./parts";

/** Who revised a text, and why. */
export function Revisions({ report: { drafting } }: { report: Report }): VNode | null {
  if (!drafting?.revisions.length) return null;
  return (
    <Section title="Revisions" note={drafting.lead ? `${drafting.lead} leads, and does not vote` : undefined}>
      {drafting.revisions.map(({ by, round, note, changed }) => (
        <article class="finding" key={`${round} ${by}`}>
          <h2>
            <Icon name={changed ? "edit" : "check"} tone={changed ? "quiet" : "good"} />
            <span>
              {by} {changed ? "revised it" : "left it unchanged"}
            </span>
          </h2>
          {note && <p class="prose">{note}</p>}
        </article>
      ))}
    </Section>
  );
}
