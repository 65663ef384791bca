import type { VNode } from "preact";
import { formatPlace } from "../src/engine/base/format";
import { ruleLabel } from "../src/engine/report/labels";
import type { FindingReport } from "../src/extension/panel/messages";
import { actionsOf } from "./actions";
import { run } from "./bridge";
import { Code, Diff } from "./code";
import { DraftBox, draftOf } from "./draft";
import { Exchange } from "./exchange";
import { Inline, Markdown, Sentence } from "./markdown";
import { Button, Link, Notice, PlaceLink } from "./parts";
import { Lineage } from "./pipeline";
import type { Worklist } from "./worklist";

/** The editor knows the file, and so the whole lines that a fix would write, without any that it only repeats. */
function sidesOf(rows: string[]): { before: string; after: string } {
  const without = (sign: string): string => rows.flatMap((row) => (row[0] === sign ? [] : row.slice(1))).join("\n");
  return { before: without("+"), after: without("-") };
}

/** All of a finding that lies below its title. */
export function OpenFinding({ list, finding }: { list: Worklist; finding: FindingReport }): VNode {
  const { report, work } = list;
  const { id, path, detail, quote, fix, state, labels, dismissal, rule, lineage } = finding;
  const place = work?.places[id];
  const line = (place ?? finding).line;
  const edits = lineage?.flatMap((entry) => entry.edits ?? []) ?? [];
  const source = { language: path, line: finding.oldLine ?? line };
  const draft = draftOf(report, finding);
  return (
    <div class="body">
      <p class="facts small">
        <span>{id}</span>
        <span class="place">
          {line === null ? (
            <PlaceLink citation={finding} />
          ) : (
            <Link onClick={() => list.openCode(finding)}>{formatPlace({ path, line })}</Link>
          )}
        </span>
        {labels.map((label) => (
          <span key={label}>{label}</span>
        ))}
      </p>
      {dismissal !== null && lineage?.at(-1)?.reason !== dismissal && (
        <p>
          <strong>{state === "withdrawn" ? "Withdrawn" : "Dismissed"}:</strong> <Inline text={dismissal} />
        </p>
      )}
      {detail && <Markdown text={detail} />}
      {rule && (
        <p>
          <Sentence text={ruleLabel(rule)} />
        </p>
      )}
      {fix !== null && state === "open" && edits.length === 0 ? (
        <figure>
          <figcaption class="small">{place?.fix === "applied" ? "Applied fix" : "Suggested fix"}</figcaption>
          <Diff {...(place?.fixRows.length ? sidesOf(place.fixRows) : { before: quote, after: fix })} {...source} />
        </figure>
      ) : finding.side === "old" ? (
        <Diff before={quote} after="" {...source} />
      ) : (
        quote && !edits.some((edit) => edit.quote === quote) && <Code text={quote} {...source} />
      )}
      {place?.fix === "refused" && (
        <Notice tone="warn">
          {place.refusal} <Link onClick={run("fixWithAgent", `${report.id}/${id}`)}>Fix it with an agent</Link>
        </Notice>
      )}
      {lineage ? <Lineage finding={finding} /> : <Exchange finding={finding} peers={report.peers} />}
      {draft?.isShown ? (
        <DraftBox report={report} finding={finding} draft={draft} />
      ) : (
        <div class="actions">
          {actionsOf(list, finding).map(({ label, key, isRare, run }) =>
            isRare ? (
              <Link key={label} onClick={run}>
                {label}
              </Link>
            ) : (
              <Button key={label} shortcut={key} onClick={run}>
                {label}
              </Button>
            ),
          )}
        </div>
      )}
    </div>
  );
}
