import { UserError } from "../../../base/errors";
import { yieldToEventLoop } from "../../../base/event-loop";
import { formatBytes } from "../../../base/format";
import { promptBytes } from "../../../model/prompt";
import type { Severity } from "../../../model/review";
import type { Seat } from "../../../model/seat";
import type { Snapshot } from "../../../model/subject";
import { splitIntoShards } from "../../../subject/shards";
import { updatesSince } from "../../../subject/update";
import { subjectMessage, updateMessage } from "../prompts/change";
import { votePrompt } from "../prompts/vote";

/** Code takes 3 to 4 bytes a token; this leaves a margin for dense text. */
const BYTES_PER_TOKEN = 2.5;
/** The rest of a window is kept for corrections, evidence and later rounds. */
const FIRST_ROUND_SHARE = 0.75;
const SMALLEST_SHARD_BYTES = 2000;

/** Below this a cache saves next to nothing, and the change is easier to read afresh. */
const SMALLEST_WORTH_CACHING = 16_000;
const MOST_UPDATES = 8;
/** How much larger than a fresh prompt a continued one may be. */
const MOST_GROWTH = 1.3;

/** One shard as peers are shown it: the change, then any updates to it from later snapshots. */
export interface Part {
  paths: string[];
  messages: string[];
}

/** What every peer is given. It is stored, so that a resumed review has the same shards and words. */
export interface PromptInput {
  snapshot: Snapshot;
  shards: Part[];
  /** What changed since the last review, where the shards do not say so themselves. */
  update: string | null;
}

export interface Earlier {
  promptInput: PromptInput;
  /** Vendors may still have its prompts in their caches. */
  isRecent: boolean;
}

/** What the smallest peer's window holds, beside its reply. */
export function windowBytes(seats: readonly Seat[]): number {
  const windows = seats.flatMap(({ models }) =>
    models.map(({ contextTokens, maxOutputTokens }) => Math.max(contextTokens - maxOutputTokens, contextTokens / 2)),
  );
  return Math.min(...windows) * BYTES_PER_TOKEN;
}

function partBytes({ messages }: Part): number {
  return messages.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
}

/** `besideBytes` is what the first round carries beside the change, such as attachments. */
export async function promptInputFor(
  snapshot: Snapshot,
  seats: readonly Seat[],
  blocking: Severity,
  besideBytes: number,
  earlier: Earlier | null,
): Promise<PromptInput> {
  const blank = subjectMessage(snapshot, "", { index: 0, of: 2 });
  const fixed = promptBytes(votePrompt({ blockingSeverity: blocking }, [])) + besideBytes;
  const room = windowBytes(seats) * FIRST_ROUND_SHARE - fixed;
  const around = Buffer.byteLength(blank);
  if (room - around < SMALLEST_SHARD_BYTES && snapshot.files.length > 0) {
    throw new UserError(
      `The review rules, commit messages, attachments and file list take ${formatBytes(fixed + around)}, which leaves the reviewer with the smallest window no room for the change. Leave that reviewer out, or narrow the review.`,
    );
  }
  const shards = await splitIntoShards(snapshot.files, room - around);
  const fresh: Part[] = [];
  for (const [index, { paths, text }] of shards.entries()) {
    fresh.push({ paths, messages: [subjectMessage(snapshot, text, { index, of: shards.length })] });
    await yieldToEventLoop();
  }
  if (earlier === null || withholds(earlier.promptInput.snapshot, snapshot))
    return { snapshot, shards: fresh, update: null };

  const updates = updatesSince(earlier.promptInput.snapshot, snapshot);
  const total = (parts: Part[]): number => parts.reduce((sum, part) => sum + partBytes(part), 0);
  const continued =
    earlier.isRecent && total(fresh) >= SMALLEST_WORTH_CACHING
      ? continueParts(earlier.promptInput, snapshot, updates)
      : null;
  if (continued?.every((part) => partBytes(part) <= room * 1.1) && total(continued) <= MOST_GROWTH * total(fresh)) {
    return { snapshot, shards: continued, update: null };
  }
  const update = [...updates.values()].join("\n");
  const isSmall =
    Buffer.byteLength(update) * fresh.length <= (MOST_GROWTH - 1) * (total(fresh) + fixed) &&
    Buffer.byteLength(update) < room / 10;
  return { snapshot, shards: fresh, update: isSmall && update !== "" ? update : null };
}

/** A file that is set aside by now, or a value that is masked by now, must not go out again in the old text. */
function withholds(before: Snapshot, snapshot: Snapshot): boolean {
  const wasSent = new Set(before.files.map(({ path }) => path));
  return (
    snapshot.maskedSecrets > before.maskedSecrets ||
    snapshot.manifest.some(({ path, sent }) => !sent && wasSent.has(path))
  );
}

/** The earlier prompts with an update at their ends, so that caches serve the rest. Null if they cannot be continued. */
function continueParts(
  { snapshot: before, shards }: PromptInput,
  snapshot: Snapshot,
  updates: Map<string, string>,
): Part[] | null {
  const sent = new Set(snapshot.files.map(({ path }) => path));
  const known = new Set(shards.flatMap(({ paths }) => paths));
  if (shards.length === 0 || JSON.stringify(before.rules) !== JSON.stringify(snapshot.rules)) return null;

  const parts = shards.map((part, index) => {
    const joined = index === shards.length - 1 ? [...sent].filter((path) => !known.has(path)) : [];
    const paths = [...part.paths, ...joined];
    const message = updateMessage(
      before,
      snapshot,
      paths.flatMap((path) => updates.get(path) ?? []),
    );
    return { paths, messages: message === null ? part.messages : [...part.messages, message] };
  });
  return parts.every(
    ({ paths, messages }) => paths.some((path) => sent.has(path)) && messages.length <= 1 + MOST_UPDATES,
  )
    ? parts
    : null;
}

/** The first shard that shows a file. */
export function shardFinder({ shards }: PromptInput): (path: string) => number {
  const first = new Map(shards.flatMap(({ paths }, shard) => paths.map((path) => [path, shard] as const)).reverse());
  return (path) => first.get(path) ?? 0;
}
