import type { VNode } from "preact";
import type { FindingReport, Report } from "../src/extension/panel/messages";
import { usePages } from "./filters";
import { Icon, Scroller, Section, type Tone } from "./parts";

type Look = [word: string, icon: string, tone: Tone];

const OF_RAISER: Record<FindingReport["reports"][number]["state"], Look> = {
  open: ["raised", "report", "bad"],
  withdrawn: ["withdrew", "discard", "quiet"],
  fixed: ["fixed", "check", "good"],
};
const OF_VOTER: Record<FindingReport["votes"][number]["vote"], Look> = {
  uphold: ["upheld", "thumbsup", "bad"],
  reject: ["rejected", "thumbsdown", "quiet"],
  fixed: ["fixed", "check", "good"],
  duplicate: ["repeat", "copy", "quiet"],
  unsure: ["unsure", "question", "quiet"],
};

function lookOf({ reports, votes }: FindingReport, peer: string): Look | undefined {
  const own = reports.find(({ by }) => by === peer);
  const vote = votes.findLast((cast) => cast.peer === peer);
  return own ? OF_RAISER[own.state] : vote && OF_VOTER[vote.vote];
}

/** Findings by peers: each one's last word on each. */
export function Grid({ findings, peers }: Pick<Report, "findings" | "peers">): VNode | null {
  const ofPeers = findings.filter(({ raisedBy }) => !raisedBy.includes("engine"));
  const [shown, more] = usePages(ofPeers);
  if (ofPeers.length === 0 || peers.length < 2) return null;
  return (
    <Section title="Who says what">
      <Scroller label="Who says what">
        <table class={peers.length > 3 ? "grid crowded" : "grid"}>
          <thead>
            <tr>
              {["Finding", ...peers.map(({ id }) => id)].map((heading) => (
                <th scope="col" key={heading}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((finding) => (
              <tr key={finding.id} data-row={finding.id}>
                <th scope="row" title={finding.title}>
                  {finding.id} <span class="small">{finding.title}</span>
                </th>
                {peers.map(({ id }) => {
                  const [word, icon, tone] = lookOf(finding, id) ?? ["–", null, "quiet"];
                  return (
                    <td key={id}>
                      <span class="status" title={icon ? word : undefined}>
                        {icon && <Icon name={icon} tone={tone} />}
                        <span class="word">{word}</span>
                      </span>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {more}
    </Section>
  );
}
