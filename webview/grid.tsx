import type { VNode } from "preact";
import type { FindingReport, Report } from "../src/extension/panel/messages";
import { Inline } from "./markdown";
import { findingsOf, grouped } from "./order";
import { Icon, PageLink, Scroller, type Tone, usePages } from "./parts";
import { type Stance, stanceOf } from "./stance";
import type { Worklist } from "./worklist";

/** Solid marks hold that there is a defect. */
const LOOKS: Record<Stance, [icon: string, tone: Tone]> = {
  raised: ["circle-large-filled", "accent"],
  upheld: ["circle-filled", "accent"],
  rejected: ["close", "warn"],
  unsure: ["question", "quiet"],
  withdrew: ["discard", "quiet"],
  repeat: ["copy", "quiet"],
  fixed: ["check", "good"],
};

export function votedOn({ findings, peers, pipeline }: Report): FindingReport[] {
  return peers.length < 2 || pipeline ? [] : findings.filter(({ raisedBy }) => !raisedBy.includes("engine"));
}

/** Findings by peers: each one's last word on each. */
export function Grid({ list: { report, show } }: { list: Worklist }): VNode {
  const [shown, more] = usePages(findingsOf(...grouped(votedOn(report))));
  const peers = report.peers.map(({ id }) => id);
  const used = new Set(shown.flatMap((finding) => peers.map((peer) => stanceOf(finding, peer))));
  return (
    <>
      <p class="facts small legend">
        {Object.entries(LOOKS).map(
          ([stance, [icon, tone]]) =>
            used.has(stance as Stance) && (
              <span key={stance} class="status">
                <Icon name={icon} tone={tone} /> {stance}
              </span>
            ),
        )}
        {used.has(undefined) && <span>– no vote</span>}
      </p>
      <Scroller label="Who says what">
        <table class={peers.length > 3 ? "grid crowded" : "grid"}>
          <thead>
            <tr>
              <th scope="col">Finding</th>
              {peers.map((peer) => (
                <th scope="col" key={peer}>
                  <span>{peer}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((finding) => (
              <tr key={finding.id} data-row={finding.id}>
                <th scope="row" title={finding.title}>
                  <PageLink onClick={() => show(finding)}>
                    <span class="small">{finding.id}</span> <Inline text={finding.title} />
                  </PageLink>
                </th>
                {peers.map((peer) => {
                  const stance = stanceOf(finding, peer);
                  return (
                    <td key={peer} class="quiet">
                      {stance ? <Icon name={LOOKS[stance][0]} tone={LOOKS[stance][1]} label={stance} /> : "–"}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {more}
    </>
  );
}
