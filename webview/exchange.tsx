import type { VNode } from "preact";
import { exchangeOf } from "../src/engine/report/labels";
import type { CitationReport, FindingReport, PeerReport } from "../src/extension/panel/messages";
import { Code } from "./code";
import { Markdown } from "./markdown";
import { Disclosure, PlaceLink } from "./parts";
import { agreementOn } from "./stance";

interface Said {
  who: string;
  words: string;
  citation: CitationReport | null;
}

/** Who agrees, with their words on demand. A reply, and what answers it, is always in view. */
export function Exchange({ finding, peers }: { finding: FindingReport; peers: PeerReport[] }): VNode {
  const reports = finding.reports.map((report): Said => {
    const isShownAbove = report.title === finding.title && report.detail === finding.detail;
    const words = isShownAbove ? "" : `${report.title}\n\n${report.detail}`;
    return { who: `${report.by} raised it as ${report.severity}`, words, citation: report };
  });
  const said = [...reports, ...exchangeOf(finding)];
  const firstReply = said.findIndex(({ citation }) => citation === null);
  const cut = firstReply === -1 ? said.length : firstReply;
  const agreement = agreementOn(finding, peers);
  return (
    <div class="exchange">
      {cut > 1 ? (
        <Disclosure summary={agreement}>
          <Entries said={said.slice(0, cut)} quoted={finding.quote} />
        </Disclosure>
      ) : (
        <p class="quiet">{agreement}</p>
      )}
      {cut < said.length && <Entries said={said.slice(cut)} quoted={finding.quote} />}
      {finding.whyItStands && <p>{finding.whyItStands}</p>}
    </div>
  );
}

/** `quoted` is on the screen already. */
function Entries({ said, quoted }: { said: Said[]; quoted: string }): VNode {
  return (
    <ol class="entries">
      {said.map(({ who, words, citation }, index) => (
        <li key={`${index}${who}`}>
          <div class="facts">
            <strong>{who}</strong>
            {citation?.quote ? <PlaceLink citation={citation} /> : citation && <span>no quote</span>}
          </div>
          <Markdown text={words} />
          {citation?.quote && citation.quote !== quoted && <Code text={citation.quote} language={citation.path} />}
        </li>
      ))}
    </ol>
  );
}
