import { clearScreenDown, moveCursor } from "node:readline";
import {
  columns,
  type Engine,
  formatBusyTime,
  formatCost,
  formatPlace,
  formatTokens,
  oneLine,
  type PeerReport,
  STAGE_TITLES,
  statusLabel,
} from "../engine";

const REFRESH_MS = 150;

function peerCells(peer: PeerReport): string[] {
  const round = peer.rounds.at(-1);
  const time = round?.calls ? formatBusyTime(round) : "";
  const tokens = (round?.tokens.output ?? 0) + (round?.streamingTokens ?? 0);
  return [
    peer.id,
    peer.model,
    round ? `round ${round.round}` : "",
    statusLabel(peer, peer.status),
    time,
    tokens > 0 ? `${formatTokens(tokens)} tokens` : "",
    peer.costUsd ? formatCost(peer) : "",
  ];
}

/** Shows on stderr how a review is going: redrawn on a terminal, a line per event elsewhere. Returns the way to stop. */
export function showProgress(engine: Engine, id: string): () => void {
  const { stderr } = process;
  const live = stderr.isTTY && process.env.TERM !== "dumb";
  const told = new Set<string>();
  let drawn = 0;

  function erase(): void {
    if (drawn === 0) return;
    moveCursor(stderr, 0, -drawn);
    clearScreenDown(stderr);
    drawn = 0;
  }

  function refresh(): void {
    const { peers, findings, scope, checks, pipeline } = engine.report(id);
    const updates = [
      `Review ${id}: ${scope}`,
      ...(pipeline?.stages ?? []).flatMap(({ stage, state }) =>
        state === "running" || state === "done" ? [`Stage ${stage}: ${STAGE_TITLES[stage]}`] : [],
      ),
      ...(live || pipeline
        ? []
        : peers.flatMap((peer) =>
            peer.status === "PENDING"
              ? []
              : [`${peer.id}, round ${peer.rounds.at(-1)?.round ?? 1}: ${statusLabel(peer, peer.status)}`],
          )),
      ...checks.flatMap(({ command, state }) => (state === "waiting" ? [] : [`Check ${state}: ${command}`])),
      ...findings
        .filter(({ state }) => state === "open")
        .map(
          (finding) => `${finding.raisedBy[0]} found: [${finding.severity}] ${finding.title} (${formatPlace(finding)})`,
        ),
    ].filter((line) => !told.has(line));
    erase();
    for (const line of updates) {
      told.add(line);
      stderr.write(`${oneLine(line)}\n`);
    }
    if (!live || pipeline) return;
    // A line that wraps would throw off the count of lines to erase.
    const rows = columns(peers.map(peerCells)).map((row) => `  ${row}`.slice(0, (stderr.columns || 80) - 1));
    stderr.write(rows.map((row) => `${row}\n`).join(""));
    drawn = rows.length;
  }

  refresh();
  const timer = setInterval(() => {
    try {
      refresh();
    } catch {
      // The review itself reports a store that fails.
      clearInterval(timer);
    }
  }, REFRESH_MS);
  return () => {
    clearInterval(timer);
    erase();
    if (live) stderr.write("\n");
  };
}
