// A review's rounds and calls in the shapes that the clients read.
import {
  type PeerCall,
  type Problem,
  type RefineRound,
  type TextReview,
  type Texts,
  toUsd,
  WRITING,
} from "../../engine";

export const iso = (time: number): string => new Date(time).toISOString();

const FAILURE_CLASSES: Record<Problem["kind"], string> = {
  key: "auth",
  workspace: "auth",
  quota: "rate_limit",
  rate_limit: "rate_limit",
  model: "provider_error",
  price: "budget_preflight",
  rejected: "provider_error",
  unavailable: "provider_error",
  network: "network",
  proxy: "network",
  certificate: "network",
  budget: "budget_exceeded",
  cancelled: "cancelled",
  interrupted: "unknown",
  timeout: "timeout",
  refusal: "provider_refusal",
  cut_off: "format_recovery_exhausted",
  broken_stream: "network",
  other_model: "silent_model_downgrade",
  tool_use: "provider_error",
  truncated: "provider_error",
  unreadable: "unparseable_after_recovery",
  unsupported: "schema",
};
const RETRYABLE: readonly Problem["kind"][] = [
  "rate_limit",
  "unavailable",
  "network",
  "timeout",
  "broken_stream",
  "interrupted",
];

export function totalsOf(calls: readonly PeerCall[]) {
  const sum = (of: (call: PeerCall) => number | undefined): number =>
    calls.reduce((all, call) => all + (of(call) ?? 0), 0);
  const [input, output] = [sum(({ result }) => result?.usage?.input), sum(({ result }) => result?.usage?.output)];
  return {
    usage: {
      input_tokens: input,
      output_tokens: output,
      total_tokens: input + output,
      cache_read_tokens: sum(({ result }) => result?.usage?.cacheRead),
    },
    cost: {
      currency: "USD",
      total_cost: toUsd(sum(({ result }) => result?.cost)),
      estimated: calls.some(({ result }) => result?.estimated),
    },
    latency_ms: sum(({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt),
  };
}

function seatOf({ seats }: TextReview, peer: string, calls: readonly PeerCall[]) {
  const seat = seats.find((known) => known.peer === peer);
  return { peer, provider: seat?.vendor?.toLowerCase() ?? "unknown", model: calls.at(-1)?.model ?? seat?.model ?? "" };
}

export function failureOf(review: TextReview, peer: string, { kind, message }: Problem, calls: readonly PeerCall[]) {
  return {
    ...seatOf(review, peer, calls),
    failure_class: FAILURE_CLASSES[kind],
    message: `${peer} ${message}.`,
    retryable: RETRYABLE.includes(kind),
    attempts: calls.length,
    latency_ms: totalsOf(calls).latency_ms,
  };
}

export function convergenceOf({ decision, peers }: RefineRound) {
  const named = (isIt: (one: RefineRound["peers"][number]) => boolean): string[] =>
    peers.filter(isIt).map(({ peer }) => peer);
  const converged = decision.verdict === "approved";
  return {
    converged,
    reason: decision.reasons[0] ?? "",
    blocking_details: converged ? [] : decision.reasons,
    ready_peers: named(({ status }) => status === "READY"),
    not_ready_peers: named(({ status }) => status === "NOT_READY"),
    needs_evidence_peers: named(({ status }) => status === "NEEDS_EVIDENCE"),
    rejected_peers: named(({ status }) => status === "FAILED"),
    skipped_peers: named(({ status }) => status === "ABSENT"),
  };
}

/** A citation as the engine found it, in one form whatever the peer wrote. */
function sourceOf(
  { evidence }: TextReview,
  { snapshot }: RefineRound,
  { anchor, quote }: RefineRound["peers"][number]["citations"][number],
): string[] {
  if (anchor === null) return [];
  const sha256 = evidence.find(({ id }) => id === anchor.evidence)?.sha256 ?? anchor.sha256;
  const name = anchor.evidence === null ? anchor.path : `${anchor.evidence} ${anchor.path}`;
  return [`${name}:${anchor.line} sha256=${sha256} version=${snapshot.slice(0, 12)} quote=${JSON.stringify(quote)}`];
}

/** Without `texts`, the peers' full replies are left out. */
export function roundOf(review: TextReview, index: number, texts: Texts | null) {
  const round = review.drafting.rounds[index] as RefineRound;
  // A judge's calls between two rounds belong to neither.
  const callsOf = (peer: string, from = round.calls[0]): PeerCall[] =>
    review.calls.slice(from, round.calls[1]).filter(({ key }) => key.peer === peer && key.shard >= WRITING);
  const answered = round.peers.filter(
    ({ status }) => status === "READY" || status === "NOT_READY" || status === "NEEDS_EVIDENCE",
  );
  return {
    round: index + 1,
    started_at: iso(round.startedAt),
    completed_at: iso(round.endedAt),
    caller_status: round.callerStatus,
    peers: answered.map(({ peer, status, said, replies, summary, flaws, citations, findings, asked }) => {
      const calls = callsOf(peer);
      const served = callsOf(peer, 0).findLast(({ result }) => result?.problem === null)?.result;
      const sources = [...new Set(citations.flatMap((citation) => sourceOf(review, round, citation)))];
      return {
        ...seatOf(review, peer, calls),
        ...{ model_reported: served?.servedModel ?? null, model_match: served?.servedModel ? true : null },
        ...{ status, raw_status: said ?? status, ...totalsOf(calls), attempts: calls.length, parser_warnings: flaws },
        ...(texts && { text: replies.map((blob) => texts.reply(blob)).join("\n") || summary }),
        decision_quality:
          flaws.length > 0 ? "format_warning" : calls.some(({ key }) => key.stage > 0) ? "recovered" : "clean",
        structured: {
          ...{ status, summary, confidence: sources.length > 0 ? "verified" : "inferred" },
          ...{ evidence_sources: sources, caller_requests: [...findings, ...asked], follow_ups: [] },
        },
      };
    }),
    rejected: round.peers.flatMap(({ peer, problem }) =>
      problem ? [failureOf(review, peer, problem, callsOf(peer))] : [],
    ),
    convergence: convergenceOf(round),
  };
}
