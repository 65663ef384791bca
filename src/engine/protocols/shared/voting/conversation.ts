import type { Message, Prompt } from "../../../model/prompt";
import { answerOf, turnsOf } from "../../../model/queries";
import type { Review, Turn, TurnKey } from "../../../model/review";
import { dutiesMessage } from "../prompts/duties";
import { correctionMessage, votePrompt } from "../prompts/vote";
import type { PeerShard } from "./briefing";
import type { VotingContext } from "./context";
import type { PromptInput } from "./prompt-input";

/**
 * A peer's prompt at a stage of a turn, made anew from what is stored. It is its earlier prompt with more at the end,
 * so vendors' caches hit, and a resumed review says the same words.
 */
export function promptOf({ run, promptInput }: VotingContext, key: TurnKey, stage: number): Prompt {
  const { review } = run;
  const readBlob = (hash: string): string => run.blobs.blob<string>(hash);
  const user = (text: string): Message => ({ role: "user", text });
  const exchange = (turn: Turn): Message[] => {
    const isCurrent = turn.key.round === key.round;
    const opening = turn.softened ? turn.briefMessage : turn.message;
    const replies = isCurrent ? turn.replies.slice(0, stage) : turn.replies;
    return [
      ...(opening === null ? [] : [user(readBlob(opening))]),
      ...replies.flatMap((reply, index): Message[] => {
        const text = readBlob(answerOf(review, { ...turn.key, stage: reply.stage }) as string).trim() || "(no text)";
        const said: Message = { role: "assistant", text };
        const answer = turn.answers?.[reply.stage];
        if (answer !== undefined) return [said, user(readBlob(answer))];
        return isCurrent || index < replies.length - 1 ? [said, user(correctionMessage(reply.flaws))] : [said];
      }),
    ];
  };
  const turns = turnsOf(review, key).filter((turn) => turn.key.round <= key.round);
  return votePrompt(review.terms, [...subjectMessages(review, promptInput, key).map(user), ...turns.flatMap(exchange)]);
}

/** The peer's duties come before any updates, so that the next review's prompt still begins with this one's. */
export function subjectMessages(review: Review, { shards }: PromptInput, { peer, shard }: PeerShard): string[] {
  const messages = shards[shard]?.messages ?? [];
  const seat = review.seats.findIndex((seated) => seated.peer === peer);
  const hasDuties = seat !== -1 && !review.terms.ofText && !review.isAdvisory;
  return hasDuties ? messages.toSpliced(1, 0, dutiesMessage(seat, review.seats.length)) : messages;
}
