import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { count, formatTokens } from "../src/engine/base/format";
import { formatBusyTime, formatCost, statusLabel } from "../src/engine/report/labels";
import type { PeerReport, Report } from "../src/extension/panel/messages";
import { run } from "./bridge";
import { Code } from "./code";
import { Inline, Markdown } from "./markdown";
import { Disclosure, Icon, isChangeable, Link, PlaceLink, Scroller, STATUS_LOOKS } from "./parts";

/** Keeps the times counting between two messages. */
function useTicks(ticking: boolean): void {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick(Date.now()), 200) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
}

/** A review that was not begun has no peer to tell of, unless one could not be seated. */
export function roundsOf({ peers, rounds, state }: Report): number[] {
  if (rounds === 0 && state !== "running" && !peers.some(({ problem }) => problem)) return [];
  return [...new Set(peers.flatMap((peer) => peer.rounds.map(({ round }) => round)))].sort((a, b) => a - b);
}

export function Rounds({ report }: { report: Report }): VNode {
  useTicks(report.state === "running");
  const rounds = roundsOf(report);
  return (
    <>
      {report.shards > 1 && <p class="quiet">The change was read in {report.shards} parts.</p>}
      <Scroller label="Reviewers">
        <table class={rounds.length > 2 ? "rounds crowded" : "rounds"}>
          <thead>
            <tr>
              <th scope="col">Reviewer</th>
              {rounds.map((round) => (
                <th scope="col" key={round}>
                  Round {round}
                </th>
              ))}
            </tr>
          </thead>
          {report.peers.map((peer) => (
            <tbody key={peer.id} data-peer={peer.id}>
              <tr>
                <th scope="row">
                  {peer.id}
                  <div class="small">
                    {peer.route === "editor" ? peer.vendor : peer.model}
                    {peer.modelUnconfirmed && " (unconfirmed)"}
                  </div>
                </th>
                {rounds.map((round) => (
                  <Cell key={round} peer={peer} number={round} />
                ))}
              </tr>
              <Words
                peer={peer}
                columns={rounds.length + 1}
                changeable={isChangeable(report) && report.verdict !== "approved"}
              />
            </tbody>
          ))}
        </table>
      </Scroller>
    </>
  );
}

function Cell({ peer, number }: { peer: PeerReport; number: number }): VNode {
  const round = peer.rounds.find((played) => played.round === number);
  if (round === undefined)
    return (
      <td data-round={number}>
        <span class="small">not called</span>
      </td>
    );
  const { status, tokens, streamingTokens, calls } = round;
  const [icon, tone] = STATUS_LOOKS[status];
  const output = tokens.output + streamingTokens;
  const facts = [
    calls > 0 && formatBusyTime(round),
    output > 0 && `${streamingTokens > 0 ? "~" : ""}${formatTokens(output)} tokens`,
    round.costUsd > 0 && formatCost(round),
    calls > 1 && count(calls, "call"),
  ];
  return (
    <td data-round={number}>
      <span class="status">
        <Icon name={icon} tone={tone} />
        {status === "PENDING" && calls === 0 ? "Waiting" : statusLabel(peer, status)}
      </span>
      <div class="figures small">{facts.map((fact) => fact && <span key={fact}>{fact}</span>)}</div>
    </td>
  );
}

function Words({
  peer,
  columns,
  changeable,
}: {
  peer: PeerReport;
  columns: number;
  changeable: boolean;
}): VNode | null {
  const { id, summary, problem, evidence, excused, mayBeExcused } = peer;
  const trouble = problem !== null || excused || (mayBeExcused && changeable);
  if (!summary && !trouble && evidence.length === 0) return null;
  return (
    <tr>
      <td colSpan={columns} class="words">
        {trouble && (
          <div>
            {problem && `${id} ${problem.message}. `}
            {excused ? "Excused." : mayBeExcused && changeable && <Link onClick={run("excusePeer", id)}>Excuse</Link>}
          </div>
        )}
        {evidence.length === 0 ? (
          <Markdown text={summary} />
        ) : (
          <Disclosure
            summary={
              <>
                <Inline text={summary} /> <span class="small">({count(evidence.length, "quote")})</span>
              </>
            }
          >
            {evidence.map((citation, index) => (
              <div key={`${index}${citation.quote}`}>
                <PlaceLink citation={citation} />
                <Code text={citation.quote} language={citation.path} />
              </div>
            ))}
          </Disclosure>
        )}
      </td>
    </tr>
  );
}
