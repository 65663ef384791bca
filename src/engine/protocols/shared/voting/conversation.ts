import type { Message, Prompt } from "../../../model/prompt";
import { answerOf, turnsOf } from "../../../model/queries";
import type { Review, Turn, TurnKey } from "../../../model/review";
import { correctionMessage, votePrompt } from "../prompts/vote";
import type { PromptInput } from "./prompt-input";

/**
 * A peer's prompt at a stage of a turn, made anew from what is stored. It is its earlier prompt with more at the end,
 * so vendors' caches hit, and a resumed review says the same words.
 */
export function promptAt(
  review: Review,
  promptInput: PromptInput,
  key: TurnKey,
  stage: number,
  readBlob: (hash: string) => string,
): Prompt {
  const user = (text: string): Message => ({ role: "user", text });
  const exchange = (turn: Turn): Message[] => {
    const isCurrent = turn.key.round === key.round;
    const opening = turn.softened ? turn.briefMessage : turn.message;
    const replies = isCurrent ? turn.replies.slice(0, stage) : turn.replies;
    return [
      ...(opening === null ? [] : [user(readBlob(opening))]),
      ...replies.flatMap((reply, index): Message[] => [
        {
          role: "assistant",
          text: readBlob(answerOf(review, { ...turn.key, stage: reply.stage }) as string).trim() || "(no text)",
        },
        ...(isCurrent || index < replies.length - 1 ? [user(correctionMessage(reply.flaws))] : []),
      ]),
    ];
  };
  const turns = turnsOf(review, key).filter((turn) => turn.key.round <= key.round);
  return votePrompt(review.terms, [
    ...(promptInput.shards[key.shard]?.messages ?? []).map(user),
    ...turns.flatMap(exchange),
  ]);
}
