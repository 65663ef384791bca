import { callPeer } from "../calls/call";
import type { CallContext } from "../calls/run";
import type { Prompt } from "../peers/peer";
import type { Problem } from "../peers/problem";
import type { Seat } from "../peers/seats";
import { correctionMessage } from "../prompts/panel";
import type { TurnKey } from "../review/model";
import { findTurn } from "../review/queries";

/** What a reply calls for: an answer to its asks, or a correction unless it has no flaw. */
export type Response = { answer: string } | { flaws: string[] };

/**
 * One turn in a fresh context. Stored replies are played again, so a resumed turn pays only for what is missing.
 * Returns what kept the peer from replying; the flaws of its last reply are the caller's to weigh.
 */
export async function converse(
  context: CallContext & { seats: readonly Seat[] },
  key: TurnKey,
  prompt: Prompt,
  respond: (reply: string) => Promise<Response> | Response,
): Promise<Problem | null> {
  const { run, seats } = context;
  run.record({ type: "turns_opened", turns: [{ key, message: null, briefMessage: null, told: [] }] });
  const seat = seats.find(({ peer }) => peer === key.peer) as Seat;
  const endings = findTurn(run.review, key)?.endings ?? [];
  // Resuming a turn that ended on a reply which cannot be counted buys one more correction.
  let corrections = 1 + endings.filter(isInvalidReply).length;
  const messages = [...prompt.messages];
  for (let stage = 0; ; stage++) {
    const answer = await callPeer(context, { key: { ...key, stage }, seat, prompt: { ...prompt, messages } });
    if ("problem" in answer) return answer.problem;
    const response = await respond(answer.text);
    if ("flaws" in response && (response.flaws.length === 0 || corrections-- === 0)) return null;
    messages.push(
      { role: "assistant", text: answer.text.trim() || "(no text)" },
      { role: "user", text: "flaws" in response ? correctionMessage(response.flaws) : response.answer },
    );
  }
}

export function isInvalidReply(problem: Problem | null): boolean {
  return problem?.kind === "unreadable" || problem?.kind === "unsupported";
}

export function invalidReply(flaws: readonly string[]): Problem | null {
  const [flaw] = flaws;
  return flaw === undefined
    ? null
    : { kind: "unsupported", message: `gave a reply that cannot be counted (${flaw.replace(/\.$/, "")})` };
}
