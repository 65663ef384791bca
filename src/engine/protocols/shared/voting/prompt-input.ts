import { UserError } from "../../../base/errors";
import { yieldToEventLoop } from "../../../base/event-loop";
import { formatBytes } from "../../../base/format";
import { RELATED } from "../../../evidence/context/amounts";
import type { ChangeContext } from "../../../evidence/context/change-context";
import type { Found } from "../../../evidence/items";
import { promptBytes } from "../../../model/prompt";
import type { Severity } from "../../../model/review";
import type { Seat } from "../../../model/seat";
import type { Snapshot } from "../../../model/subject";
import { splitIntoShards } from "../../../subject/shards";
import { updatesSince } from "../../../subject/update";
import { rulesOfPart, subjectMessage, updateMessage } from "../prompts/change";
import { votePrompt } from "../prompts/vote";
import { countedWindowBytes } from "./counted-window";

/** Code takes 3 to 4 bytes a token; this leaves a margin for dense text. */
const BYTES_PER_TOKEN = 2.5;
/** The rest of a window is kept for corrections, evidence and later rounds. */
const FIRST_ROUND_SHARE = 0.75;
const SMALLEST_SHARD_BYTES = 2000;
/** For the words around the context, and the names that it leaves out. */
const CONTEXT_WORDS_BYTES = 1500;

/** Below this a cache saves next to nothing, and the change is easier to read afresh. */
const SMALLEST_WORTH_CACHING = 16_000;
const MOST_UPDATES = 8;
/** How much larger than a fresh prompt a continued one may be. */
const MOST_GROWTH = 1.3;

/** One shard as peers are shown it: the change, then any updates to it from later snapshots. */
export interface Part {
  paths: string[];
  messages: string[];
  /** The definitions and uses in its messages that hold for this snapshot. */
  context?: Found;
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

export function partBytes({ messages }: Part): number {
  return messages.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
}

/** `besideBytes` is what the first round carries beside the change, such as attachments. */
export async function promptInputFor(
  snapshot: Snapshot,
  context: ChangeContext,
  seats: readonly Seat[],
  blocking: Severity,
  besideBytes: number,
  earlier: Earlier | null,
): Promise<PromptInput> {
  const blank = subjectMessage(snapshot, "", { index: 0, of: 2 });
  const fixed = promptBytes(votePrompt({ blockingSeverity: blocking }, [])) + besideBytes;
  const window = Math.min(windowBytes(seats), await countedWindowBytes(seats, snapshot.files));
  const room = window * FIRST_ROUND_SHARE - fixed;
  const around = Buffer.byteLength(blank);
  if (room - around < SMALLEST_SHARD_BYTES && snapshot.files.length > 0) {
    throw new UserError(
      `The review rules, commit messages, attachments and file list take ${formatBytes(fixed + around)}, which leaves the reviewer with the smallest window no room for the change. Leave that reviewer out, or narrow the review.`,
    );
  }
  const shards = await splitIntoShards(snapshot.files, room - around, {
    rowsOf: (file) => context.rowsOf(file),
    reserve: Math.min(RELATED.mostBytes, (room - around) * RELATED.shareOfShard),
  });
  const fresh: Part[] = [];
  for (const [index, { paths, text }] of shards.entries()) {
    const related = await context.forShard(paths, room - around - Buffer.byteLength(text) - CONTEXT_WORDS_BYTES);
    const message = subjectMessage(snapshot, text, { index, of: shards.length, paths }, related);
    fresh.push({ paths, messages: [message], ...(related.whole && { context: related.whole }) });
    await yieldToEventLoop();
  }
  if (earlier === null || withholds(earlier.promptInput.snapshot, snapshot))
    return { snapshot, shards: fresh, update: null };

  const updates = await updatesSince(earlier.promptInput.snapshot, snapshot, context);
  const total = (parts: Part[]): number => parts.reduce((sum, part) => sum + partBytes(part), 0);
  const continued =
    earlier.isRecent && total(fresh) >= SMALLEST_WORTH_CACHING
      ? await continueParts(earlier.promptInput, snapshot, updates, context, room)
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
async function continueParts(
  { snapshot: before, shards }: PromptInput,
  snapshot: Snapshot,
  updates: Map<string, string>,
  context: ChangeContext,
  room: number,
): Promise<Part[] | null> {
  const sent = new Set(snapshot.files.map(({ path }) => path));
  const known = new Set(shards.flatMap(({ paths }) => paths));
  // A file can have left the change because it is private: ignored by now, or excluded.
  if ([...known].some((path) => !sent.has(path))) return null;
  if (shards.length === 0 || JSON.stringify(before.rules) !== JSON.stringify(snapshot.rules)) return null;

  const parts: Part[] = [];
  for (const [index, part] of shards.entries()) {
    const joined = index === shards.length - 1 ? [...sent].filter((path) => !known.has(path)) : [];
    const paths = [...part.paths, ...joined];
    if (JSON.stringify(rulesOfPart(before, part.paths)) !== JSON.stringify(rulesOfPart(snapshot, paths))) return null;
    const standing = part.context
      ? await context.standingOf(part.context, (path) => updates.has(path))
      : { kept: [], outdated: [] };
    if (standing === null) return null;
    const own = paths.flatMap((path) => updates.get(path) ?? []);
    const free = room - partBytes({ paths, messages: [...part.messages, ...own] }) + (part.context?.text.length ?? 0);
    const related = await context.forShard(paths, free - CONTEXT_WORDS_BYTES, standing.kept);
    const message = updateMessage(before, snapshot, own, { ...related, ...standing });
    const messages = message === null ? part.messages : [...part.messages, message];
    parts.push({ paths, messages, ...(related.whole && { context: related.whole }) });
  }
  return parts.every(({ messages }) => messages.length <= 1 + MOST_UPDATES) ? parts : null;
}

/** Each shard's context, as evidence that its peers can quote. */
export function contextOf({ shards }: PromptInput): Found[] {
  return shards.flatMap(({ context }, shard) => (context ? { ...context, shard } : []));
}

/** The first shard that shows a file. */
export function shardFinder({ shards }: PromptInput): (path: string) => number {
  const first = new Map(shards.flatMap(({ paths }, shard) => paths.map((path) => [path, shard] as const)).reverse());
  return (path) => first.get(path) ?? 0;
}
