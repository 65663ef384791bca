import type { VNode } from "preact";
import { formatTokens } from "../src/engine/base/format";
import { formatCost } from "../src/engine/report/labels";
import type { Report, RoundReport } from "../src/extension/panel/messages";
import { Scroller } from "./parts";

const COLUMNS: [heading: string, kind: keyof RoundReport["tokens"]][] = [
  ["Tokens in", "input"],
  ["Cached", "cacheRead"],
  ["Out", "output"],
  ["Reasoning", "reasoning"],
];

export function Costs({ report }: { report: Report }): VNode {
  return (
    <>
      <p>This review: {formatCost(report, report.ceilingUsd)}</p>
      <Scroller label="Cost by reviewer">
        <table class="costs">
          <thead>
            <tr>
              <th scope="col">Reviewer</th>
              {["Cost", ...COLUMNS.map(([heading]) => heading)].map((heading) => (
                <th scope="col" class="number" key={heading}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {report.peers.map((peer) => (
              <tr key={peer.id}>
                <th scope="row">{peer.id}</th>
                <td class="number">{formatCost(peer)}</td>
                {COLUMNS.map(([, kind]) => (
                  <td class="number" key={kind}>
                    {peer.rounds.some(({ tokens }) => tokens.input > 0)
                      ? formatTokens(peer.rounds.reduce((sum, { tokens }) => sum + tokens[kind], 0))
                      : "–"}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {report.costEstimated && (
        <p class="small">A call that ended without a usage report is counted at its worst case.</p>
      )}
    </>
  );
}
