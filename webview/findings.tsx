import type { VNode } from "preact";
import { canBecomeRule, findingGroups, hasFix, ruleLabel } from "../src/engine/report/labels";
import type { FindingReport, Report } from "../src/extension/panel/messages";
import { isInEditor, run } from "./bridge";
import { Exchange } from "./exchange";
import { usePages } from "./filters";
import { Code, Icon, isChangeable, Link, PlaceLink, Section } from "./parts";
import { Lineage } from "./pipeline";

const ICONS: Record<FindingReport["state"], string> = {
  open: "info",
  fixed: "check",
  withdrawn: "discard",
  dismissed: "circle-slash",
};

export function Findings({
  report,
  passing,
  closed,
}: {
  report: Report;
  passing: FindingReport[];
  closed: boolean;
}): VNode {
  return (
    <>
      {findingGroups(passing.filter(({ state }) => (state !== "open") === closed)).map(({ title, findings }) => (
        <Section key={title} title={title} note={String(findings.length)} open={!closed || findings.length <= 3} atOnce>
          <FindingList findings={findings} report={report} />
        </Section>
      ))}
    </>
  );
}

function FindingList({ findings, report }: { findings: FindingReport[]; report: Report }): VNode {
  const [shown, more] = usePages(findings);
  return (
    <>
      {shown.map((finding) => (
        <Finding key={finding.id} finding={finding} report={report} />
      ))}
      {more}
    </>
  );
}

function Finding({ finding, report }: { finding: FindingReport; report: Report }): VNode {
  const { id, severity, title, detail, quote, fix, blocking, verified, state, labels, raisedBy } = finding;
  const blocks = blocking && verified && state === "open" && finding.fate !== "resolved";
  const edits = finding.lineage?.flatMap((entry) => entry.edits ?? []) ?? [];
  // A review that another has continued can still undo its dismissal.
  const mayBeReopened = finding.remembered && !report.pipeline && isChangeable({ ...report, continuedBy: null });
  return (
    <article class="finding" data-finding={id}>
      <h2>
        <Icon name={blocks ? "error" : ICONS[state]} tone={blocks ? "bad" : state === "fixed" ? "good" : "quiet"} />
        <span>{title}</span>
      </h2>
      <p class="facts">
        <span>{id}</span>
        <span class={blocks ? "blocks" : undefined}>{severity}</span>
        <PlaceLink citation={finding} />
        <span>raised by {raisedBy.join(", ")}</span>
        {labels.map((label) => (
          <vscode-badge key={label}>{label}</vscode-badge>
        ))}
      </p>
      <p class="facts">
        {isInEditor && !report.pipeline && !report.drafting && hasFix(finding) && (
          <Link onClick={run("previewFix", id)}>Preview fix</Link>
        )}
        {isChangeable(report) && !report.pipeline && state === "open" && !raisedBy.includes("engine") && (
          <Link onClick={run("replyToFinding", id)}>Reply…</Link>
        )}
        {isInEditor && report.state !== "running" && <Link onClick={run("markFinding", id)}>Mark…</Link>}
        {isInEditor && canBecomeRule(finding) && <Link onClick={run("makeRule", id)}>Make this a rule…</Link>}
        {isChangeable(report) && finding.fate && state !== "withdrawn" && state !== "fixed" && (
          <Link onClick={run("settleFinding", id)}>Settle…</Link>
        )}
        {isChangeable(report) && state === "open" && <Link onClick={run("dismissFinding", id)}>Dismiss…</Link>}
        {mayBeReopened && <Link onClick={run("reopenFinding", id)}>Reopen</Link>}
      </p>
      {finding.dismissal !== null && finding.lineage?.at(-1)?.reason !== finding.dismissal && (
        <p class="prose">
          {state === "withdrawn" ? "Withdrawn" : "Dismissed"}: {finding.dismissal}
        </p>
      )}
      {detail && <p class="prose">{detail}</p>}
      {finding.rule && <p class="prose">{ruleLabel(finding.rule)}</p>}
      {quote && !edits.some((edit) => edit.quote === quote) && <Code text={quote} />}
      {fix !== null && state === "open" && edits.length === 0 && (
        <>
          <div class="small">{fix === "" ? "Suggested fix: remove it" : "Suggested fix"}</div>
          {fix && <Code text={fix} kind="fix" />}
        </>
      )}
      {finding.lineage ? <Lineage finding={finding} /> : <Exchange finding={finding} />}
    </article>
  );
}
