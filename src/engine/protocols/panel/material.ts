import { UserError } from "../../errors";
import { type Prompt, promptBytes } from "../../peers/peer";
import type { Seat } from "../../peers/seats";
import { panelPrompt, subjectMessage } from "../../prompts/panel";
import type { Severity } from "../../review/model";
import type { Shard, Snapshot } from "../../subject/model";
import { splitIntoShards } from "../../subject/shards";
import { formatBytes } from "../../wording";

/** Code takes 3 to 4 bytes a token; this leaves a margin for dense text. */
const BYTES_PER_TOKEN = 2.5;
/** The rest of a window is kept for corrections and later rounds. */
const FIRST_ROUND_SHARE = 0.75;
const SMALLEST_SHARD_BYTES = 2000;

/** What every peer is given. It is stored, so that a resumed review has the same shards. */
export interface Material {
  snapshot: Snapshot;
  shards: Shard[];
}

export function materialFor(snapshot: Snapshot, seats: readonly Seat[], blocking: Severity): Material {
  const windows = seats.flatMap(({ models }) =>
    models.map(({ contextTokens, maxOutputTokens }) => Math.max(contextTokens - maxOutputTokens, contextTokens / 2)),
  );
  const room = Math.min(...windows) * BYTES_PER_TOKEN * FIRST_ROUND_SHARE;
  const blank = { paths: [], text: "" };
  const around = promptBytes(firstPrompt({ snapshot, shards: [blank, blank] }, 0, blocking));
  if (room - around < SMALLEST_SHARD_BYTES && snapshot.files.length > 0) {
    throw new UserError(
      `The review rules, commit messages and file list take ${formatBytes(around)}, which leaves the peer with the smallest window no room for the change. Leave that peer out, or narrow the review.`,
    );
  }
  return { snapshot, shards: splitIntoShards(snapshot.files, room - around) };
}

export function firstPrompt({ snapshot, shards }: Material, index: number, blocking: Severity): Prompt {
  const text = subjectMessage(snapshot, shards[index] as Shard, { index, of: shards.length });
  return panelPrompt(blocking, [{ role: "user", text }]);
}
