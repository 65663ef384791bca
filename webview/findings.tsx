import type { VNode } from "preact";
import { findingGroups } from "../src/engine/wording";
import type { FindingReport, Report } from "../src/extension/panel/messages";
import { Code, Icon, PlaceLink, Section } from "./parts";

export function Findings({ report }: { report: Report }): VNode {
  return (
    <>
      {findingGroups(report.findings).map(({ title, findings }) => (
        <Section key={title} title={title} note={String(findings.length)} open={findings[0]?.state === "open"}>
          {findings.map((finding) => (
            <Finding key={finding.id} finding={finding} />
          ))}
        </Section>
      ))}
    </>
  );
}

function Finding({ finding }: { finding: FindingReport }): VNode {
  const { id, severity, title, detail, quote, fix, blocking, verified, state, labels, raisedBy } = finding;
  const blocks = blocking && verified && state === "open";
  return (
    <article class="finding" data-finding={id}>
      <h2>
        <Icon name={blocks ? "error" : "info"} tone={blocks ? "bad" : "quiet"} />
        <span>{title}</span>
      </h2>
      <p class="facts">
        <span>{id}</span>
        <span class={blocks ? "bad" : undefined}>{severity}</span>
        <PlaceLink citation={finding} />
        <span>raised by {raisedBy.join(", ")}</span>
        {labels.map((label) => (
          <vscode-badge key={label}>{label}</vscode-badge>
        ))}
      </p>
      {detail && <p class="prose">{detail}</p>}
      {quote && <Code text={quote} />}
      {fix !== null && (
        <>
          <div class="small">{fix === "" ? "Suggested fix: remove it" : "Suggested fix"}</div>
          {fix && <Code text={fix} kind="fix" />}
        </>
      )}
    </article>
  );
}
