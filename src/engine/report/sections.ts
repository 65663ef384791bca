// What the text and Markdown reports both say, before either escapes it.
import { count, formatCost, formatDuration, formatTokens, formatUsd, STATUS_LABELS } from "../wording";
import type { PeerReport, Report } from "./report";

export const PEER_HEADINGS = ["Peer", "Model", "Status", "Time", "Tokens", "Cost"];

export function peerRow(peer: PeerReport): string[] {
  const sum = (value: (round: PeerReport["rounds"][number]) => number): number =>
    peer.rounds.reduce((total, round) => total + value(round), 0);
  const [input, output] = [sum(({ tokens }) => tokens.input), sum(({ tokens }) => tokens.output)];
  const time = sum(({ startedAt, endedAt }) => (startedAt && endedAt ? endedAt - startedAt : 0));
  return [
    peer.id,
    peer.modelUnconfirmed ? `${peer.model} (unconfirmed)` : peer.model,
    STATUS_LABELS[peer.status],
    time > 0 ? formatDuration(time) : "-",
    input > 0 ? `${formatTokens(input)} in, ${formatTokens(output)} out` : "-",
    formatCost(peer),
  ];
}

export function footer(report: Report): string {
  const ceiling = report.ceilingUsd === null ? "" : ` of ${formatUsd(report.ceilingUsd)}`;
  return [
    `Review ${report.id}`,
    count(report.rounds, "round"),
    report.shards > 1 && count(report.shards, "shard"),
    `cost ${formatCost(report)}${ceiling}`,
    report.author && `author ${report.author}`,
    report.maskedSecrets > 0 && `${count(report.maskedSecrets, "secret")} masked`,
  ]
    .filter(Boolean)
    .join(" · ");
}
