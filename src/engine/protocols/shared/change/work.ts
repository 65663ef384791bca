// What the review of a change would cost, and how it is run.

import { runCheck } from "../../../evidence/checks";
import type { PeerId } from "../../../model/catalog";
import type { Prompt } from "../../../model/prompt";
import type { Stop } from "../../../model/review";
import type { Seat } from "../../../model/seat";
import { votePrompt } from "../prompts/vote";
import type { Work } from "../protocol";
import type { Seating } from "../sources";
import { messagesFor, unseenUpdatesFor } from "../voting/briefing";
import type { VotingContext } from "../voting/context";
import { subjectMessages } from "../voting/conversation";
import type { PromptInput } from "../voting/prompt-input";
import type { EvidenceSources } from "./evidence-sources";

export interface ChangeReview extends EvidenceSources {
  seating: Seating;
  seats: Seat[];
  promptInput: PromptInput;
  cannotStart: string | null;
}

export function changeWork(change: ChangeReview, play: (context: VotingContext) => Promise<Stop | null>): Work {
  const { seating, seats, promptInput, lookUps, checkSite, cannotStart } = change;
  return {
    ...{ seating, seats, promptInput },
    async plan(review, price, textOf) {
      // Peers' first prompts differ in their duties, and in how earlier findings are ordered and marked.
      const promptsOf = (peer: PeerId): Prompt[] =>
        promptInput.shards.map((_, shard) => {
          const { full } = messagesFor(unseenUpdatesFor(review, promptInput, { peer, shard }, 1), textOf);
          const texts = [...subjectMessages(review, promptInput, { peer, shard }), ...(full === null ? [] : [full])];
          return votePrompt(
            review.terms,
            texts.map((text) => ({ role: "user", text })),
          );
        });
      const prompts = promptsOf(seats[0]?.peer ?? "codex");
      const calls = seats.flatMap((seat) => promptsOf(seat.peer).map((prompt) => ({ seat, prompt })));
      const { addedSecrets, rules } = promptInput.snapshot;
      return {
        ...price(calls),
        addedSecrets,
        rules: [...new Set(rules.map(({ path }) => path))],
        cannotStart,
        prompts,
      };
    },
    play: (run) => play({ run, promptInput, seats, lookUps, runCheck: (...check) => runCheck(checkSite, ...check) }),
  };
}
