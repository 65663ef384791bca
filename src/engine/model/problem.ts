import type { Lack } from "../base/money";

/** The request never started a reply: it costs nothing, and the peer is absent. */
const TURNED_AWAY = [
  "key",
  "workspace",
  "quota",
  "rate_limit",
  "model",
  "price",
  "rejected",
  "unavailable",
  "network",
  "proxy",
  "certificate",
] as const;

/** The review stopped the call, through no fault of the peer's. */
const STOPPED = ["budget", "cancelled", "interrupted"] as const;

export const PROBLEM_KINDS = [
  ...TURNED_AWAY,
  ...STOPPED,
  ...(["timeout", "refusal", "cut_off", "broken_stream", "other_model"] as const),
  ...(["tool_use", "truncated", "unreadable", "unsupported"] as const),
] as const;

export type ProblemKind = (typeof PROBLEM_KINDS)[number];

export interface Problem {
  kind: ProblemKind;
  /** Follows the peer's name in a sentence. */
  message: string;
  lack?: Lack;
  /** The protocol's own code for what was wrong with a reply. */
  flaw?: string;
}

export const CANCELLED: Problem = { kind: "cancelled", message: "was cancelled" };

export function isTurnedAway({ kind }: Problem): boolean {
  return (TURNED_AWAY as readonly string[]).includes(kind);
}

export function isStopped({ kind }: Problem): boolean {
  return (STOPPED as readonly string[]).includes(kind);
}

/** The peer took the request and gave nothing that can be used. */
export function isFailure(problem: Problem): boolean {
  return !isTurnedAway(problem) && !isStopped(problem);
}

/** How a route that is no HTTP API reports a problem. `detail` is the program's own words, not masked yet. */
export class PeerError extends Error {
  constructor(
    readonly kind: ProblemKind,
    phrase: string,
    readonly detail = "",
    readonly retryAfterMs: number | null = null,
  ) {
    super(phrase);
  }
}

export function isInvalidReply(problem: Problem | null): boolean {
  return problem?.kind === "unreadable" || problem?.kind === "unsupported";
}

export function invalidReply(flaws: readonly string[], code?: string): Problem | null {
  const [flaw] = flaws;
  return flaw === undefined
    ? null
    : {
        kind: "unsupported",
        message: `gave a reply that cannot be counted (${flaw.replace(/\.$/, "")})`,
        ...(code && { flaw: code }),
      };
}
