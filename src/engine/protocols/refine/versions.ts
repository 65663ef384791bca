// A version of a text as the panel takes it. Pure but for stored blobs.

import { sha256, splitLines } from "../../base/bytes";
import { UserError } from "../../base/errors";
import { formatBytes } from "../../base/format";
import { allOf, carryOver } from "../../findings/carry";
import { stateOf } from "../../findings/support";
import type { Blobs } from "../../model/blobs";
import { currentSnapshot, isBlocking } from "../../model/queries";
import type { Claim, Finding, Review, SnapshotRecord } from "../../model/review";
import type { Seat } from "../../model/seat";
import { fileOf, manifestOf, textIdentity } from "../../subject/document/version";
import type { Run } from "../shared/run";
import { type PromptInput, windowBytes } from "../shared/voting/prompt-input";
import { draftMessage, type Subject, TASK_PATH } from "./prompts";
import type { RefineEvent, RefineState } from "./state";

/** The rest of a window is kept for instructions, findings and later rounds. */
const TEXT_SHARE = 0.65;
const SMALLEST_PART_BYTES = 2000;

/** `subject` is masked, and has line feeds. */
export interface RefineInput extends PromptInput {
  subject: Subject;
  /** The line on which each shard begins. */
  firstLines: number[];
}

export interface RefineContext {
  run: Run<RefineEvent>;
  seats: readonly Seat[];
}

export function refineStateOf({ state }: Review): RefineState {
  return state as RefineState;
}

export function refineInputOf(
  blobs: Pick<Blobs, "blob">,
  review: Review,
  id = currentSnapshot(review).id,
): RefineInput {
  return blobs.blob<RefineInput>((review.snapshots.findLast((snapshot) => snapshot.id === id) as SnapshotRecord).blob);
}

function roomLeft(seats: readonly Seat[], task: string, evidenceBytes: number): number {
  return windowBytes(seats) * TEXT_SHARE - Buffer.byteLength(task) - evidenceBytes;
}

export function canRevise(seat: Seat, { task, text }: Subject): boolean {
  return Buffer.byteLength(text) <= roomLeft([seat], task, 0);
}

/** A revision is paid for, so evidence that came since the start must not make it fail. */
export function roomForRevision(seats: readonly Seat[], task: string, evidenceBytes: number): number {
  return Math.max(SMALLEST_PART_BYTES, roomLeft(seats, task, evidenceBytes));
}

/** What is left of the smallest window for the text. */
export function roomFor(seats: readonly Seat[], task: string, evidenceBytes: number): number {
  const beside = Buffer.byteLength(task) + evidenceBytes;
  const room = roomLeft(seats, task, evidenceBytes);
  if (room >= SMALLEST_PART_BYTES) return room;
  throw new UserError(
    `The task and the evidence take ${formatBytes(beside)}, which leaves the reviewer with the smallest window no room for the text. Nothing is ever cut short: send less.`,
  );
}

/** At line breaks where it can. Nothing is dropped. */
function partsOf(text: string, room: number): { text: string; line: number }[] {
  if (Buffer.byteLength(text) <= room) return text.trim() === "" ? [] : [{ text, line: 1 }];
  // A character takes at most four bytes.
  const pieces = text.match(new RegExp(`[^\\n]{1,${Math.floor(room / 4) - 1}}\\n?|\\n`, "gu")) ?? [];
  const parts = [{ text: "", bytes: 0, line: 1 }];
  let line = 1;
  for (const piece of pieces) {
    const [last, bytes] = [parts.at(-1) as (typeof parts)[number], Buffer.byteLength(piece)];
    if (last.bytes + bytes > room) parts.push({ text: piece, bytes, line });
    else Object.assign(last, { text: last.text + piece, bytes: last.bytes + bytes });
    if (piece.endsWith("\n")) line++;
  }
  return parts.filter((part) => part.text.trim() !== "");
}

export function refineInputFor(
  subject: Subject,
  room: number,
  like: Pick<SnapshotRecord, "scope" | "maskedSecrets">,
): RefineInput {
  const texts = [subject, { path: TASK_PATH, text: subject.task }];
  const { scope, maskedSecrets } = like;
  const parts = partsOf(subject.text, room);
  return {
    subject,
    update: null,
    firstLines: parts.map(({ line }) => line),
    shards: parts.map(({ text }, index, all) => ({
      paths: [subject.path],
      messages: [draftMessage({ ...subject, text }, { index, of: all.length })],
    })),
    snapshot: {
      id: sha256(texts.map(({ text }) => textIdentity(text)).join()),
      ...{ scope, maskedSecrets, branch: null, manifest: manifestOf(texts), files: texts.map(fileOf) },
      ...{ rules: [], commitMessages: [], task: subject.task, focus: null, addedSecrets: [] },
    },
  };
}

export function snapshotRecord({ snapshot, shards }: RefineInput, blob: string): SnapshotRecord {
  const { id, scope, manifest, maskedSecrets } = snapshot;
  return { id, blob, scope, branch: null, base: null, manifest, shards: shards.length, maskedSecrets };
}

const declined = async (): Promise<{ declined: string }> => ({
  declined: "nothing can be looked up, so it is left to the author",
});
export const NO_LOOK_UPS = {
  ...{ file: declined, definition: declined, uses: declined, search: declined, pattern: declined },
  wholeFile: declined,
};

/** Where a line went: just after the nearest one above it that stands once in the new text. */
function lineNow(line: number, before: string, after: string): number {
  const places = new Map<string, number | null>();
  for (const [index, text] of splitLines(after).entries()) places.set(text, places.has(text) ? null : index + 1);
  const above = splitLines(before).slice(0, line - 1);
  const kept = above.findLastIndex((text) => places.get(text));
  return (places.get(above[kept] as string) ?? 0) + above.length - kept;
}

/** The events that put a new version before the panel, with all that is open. Empty if it is the same text. */
export async function replacement(review: Review, given: RefineInput): Promise<(blobs: Blobs) => RefineEvent[]> {
  const { snapshot } = given;
  const current = currentSnapshot(review);
  // Votes are kept by shard, so a version that has been voted on keeps its cut.
  const wasRead = review.turns.some(({ key }) => key.snapshot === snapshot.id && key.shard >= 0);
  if (snapshot.id === current.id && (wasRead || current.shards === given.shards.length)) return () => [];
  const to = { snapshot, subject: review.subject, shardOf: () => 0, lookUps: NO_LOOK_UPS };
  const carried = (await carryOver([{ review, findings: review.findings, asks: [] }], to)).findings;
  return (blobs) => {
    const promptInput = wasRead ? refineInputOf(blobs, review, snapshot.id) : given;
    const before = refineInputOf(blobs, review);
    // Whoever is to confirm a fix must be shown the part that holds it.
    const shardOf = (id: string, { by, citation }: Claim): number => {
      const old = review.findings.find((finding) => finding.id === id)?.claims.find((claim) => claim.by === by);
      const was = old?.citation.anchor?.line;
      if (citation.anchor === null && was === undefined)
        return Math.max(0, Math.min(old?.shard ?? 0, promptInput.shards.length - 1));
      const line = citation.anchor?.line ?? lineNow(was as number, before.subject.text, promptInput.subject.text);
      return Math.max(
        0,
        promptInput.firstLines.findLastIndex((first) => first <= line),
      );
    };
    // What was fixed or withdrawn is part of this review's story, and keeps its id.
    const findings = review.findings.flatMap((old) => {
      const finding = carried.find(({ origin }) => origin === old.origin);
      if (finding === undefined) return stateOf(old) === "withdrawn" ? [{ ...old, votes: [] }] : [];
      const claims = finding.claims.map((claim) => ({
        ...claim,
        shard: shardOf(old.id, claim),
        dormant: claim.dormant && claim.state !== "fixed",
      }));
      return [{ ...finding, claims }];
    });
    return [{ type: "text_replaced", snapshot: snapshotRecord(promptInput, blobs.putBlob(promptInput)), findings }];
  };
}

/** The blocking findings and the dismissals of earlier refinings whose words are still in the text. */
export async function objectionsIn(
  earlier: readonly Review[],
  { snapshot, firstLines }: RefineInput,
): Promise<Finding[]> {
  const [first] = earlier;
  if (first === undefined) return [];
  const to = { snapshot, subject: first.subject, shardOf: () => 0, lookUps: NO_LOOK_UPS };
  const { findings } = await carryOver(earlier.map(allOf), to);
  return findings.flatMap((finding) => {
    const claims = finding.claims.flatMap((claim) => {
      const line = claim.state === "open" && isBlocking(first, claim) ? claim.citation.anchor?.line : undefined;
      return line === undefined
        ? []
        : {
            ...claim,
            shard: Math.max(
              0,
              firstLines.findLastIndex((start) => start <= line),
            ),
          };
    });
    return claims.length === 0 ? [] : { ...finding, claims };
  });
}
