import { PeerError, type ProblemKind } from "../../model/problem";
import type { Prompt } from "../../model/prompt";

/** A CLI takes one prompt, so the conversation so far is written out. It still only grows at its end. */
export function asOneText({ messages }: Prompt): string {
  return messages
    .map(({ role, text }) => (role === "assistant" ? `Your answer to that was:\n${text}` : text))
    .join("\n\n");
}

export function usedTool(name: string): PeerError {
  return new PeerError("tool_use", `tried to use a tool (${name}), which a reviewer must not`);
}

export function billed(source?: string): PeerError {
  return new PeerError("key", "would be billed to an API key, and not to a subscription", source);
}

const CAUSES: [ProblemKind, string, RegExp][] = [
  ["refusal", "refused to review", /usage polic|content.?(policy|filter)|flagged|refus/i],
  ["quota", "is out of quota", /usage.?limit|quota|limit reached|hit your limit|credit/i],
  ["rate_limit", "is rate-limited", /\b429\b|rate.?limit|too many requests/i],
  [
    "key",
    "is not logged in",
    /\b401\b|unauthori[sz]ed|not logged in|no_credential|authenticat|\blog ?in\b|auth method/i,
  ],
  ["model", "has no such model", /\b404\b|model.{0,80}(not (be )?found|not exist|not supported)|unknown model/i],
];

/** What a CLI says of a failure. Once a reply has begun, no cause makes the peer merely absent. */
export function failure(words: string, replyBegan: boolean): PeerError {
  const known = CAUSES.find(([kind, , pattern]) => pattern.test(words) && (!replyBegan || kind === "refusal"));
  const [kind, phrase] = known ?? (["broken_stream", "ended without a reply"] as const);
  return new PeerError(kind, phrase, words);
}
