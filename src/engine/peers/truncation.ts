// Ollama cuts a prompt to its window and answers as if it had read all. Only its token count tells.

import { PeerError } from "../model/problem";
import type { Prompt } from "../model/prompt";

/** Words, numbers and closing punctuation: tokenizers split text at these, and seldom join two. */
const PIECE = /[\p{L}\p{M}]+|\p{N}+|[^\s\p{L}\p{M}\p{N}](?=\s)/gu;
const FEWEST_TOKENS_PER_PIECE = 0.9;

export function refuseIfTruncated({ system, messages }: Prompt, tokensRead: number): void {
  const pieces = [system, ...messages.map(({ text }) => text)].join("\n").match(PIECE)?.length ?? 0;
  const fewest = Math.floor(pieces * FEWEST_TOKENS_PER_PIECE);
  if (tokensRead < fewest) {
    throw new PeerError(
      "truncated",
      "read only part of the prompt",
      `${tokensRead} of at least ${fewest} tokens; start its server with the window that context_tokens states`,
    );
  }
}
