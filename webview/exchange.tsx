import type { VNode } from "preact";
import { count } from "../src/engine/base/format";
import { exchangeOf } from "../src/engine/report/labels";
import type { CitationReport, FindingReport } from "../src/extension/panel/messages";
import { Code, PlaceLink } from "./parts";

/** Each raiser's own words, and the votes that followed. */
export function Exchange({ finding }: { finding: FindingReport }): VNode | null {
  const { reports, votes, replies } = finding;
  if (reports.length < 2 && votes.length + replies.length === 0) return null;
  const counts = [
    count(reports.length, "report"),
    votes.length > 0 && count(votes.length, "vote"),
    replies.length > 0 && count(replies.length, "reply", "replies"),
  ];
  return (
    <details class="exchange" open={replies.length > 0}>
      <summary>
        Exchange <span class="small">({counts.filter(Boolean).join(", ")})</span>
      </summary>
      <ol>
        {reports.map((report) => (
          <Entry
            key={report.by}
            who={`${report.by} raised it as ${report.severity}`}
            words={`${report.title}\n${report.detail}`}
            citation={report}
          />
        ))}
        {exchangeOf(finding).map((entry, index) => (
          <Entry key={`${index}${entry.who}`} {...entry} />
        ))}
      </ol>
    </details>
  );
}

function Entry({ who, words, citation }: { who: string; words: string; citation: CitationReport | null }): VNode {
  return (
    <li>
      <div class="facts">
        <strong>{who}</strong>
        {citation?.quote ? <PlaceLink citation={citation} /> : citation && <span>no quote</span>}
      </div>
      <div class="prose">{words.trim()}</div>
      {citation?.quote && <Code text={citation.quote} />}
    </li>
  );
}
