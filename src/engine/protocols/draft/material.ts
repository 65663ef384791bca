// A version of a text as the panel takes it. Pure but for stored blobs.
import { sha256, splitLines } from "../../bytes";
import { fileOf, manifestOf, textIdentity } from "../../document/draft";
import { UserError } from "../../errors";
import { carryOver } from "../../findings/carry";
import type { Seat } from "../../peers/seats";
import { draftMessage, type ShownEvidence, type Subject, TASK_PATH } from "../../prompts/draft";
import type { Drafting } from "../../review/drafting";
import type { ReviewEvent } from "../../review/events";
import type { Review, SnapshotRecord } from "../../review/model";
import { currentSnapshot } from "../../review/queries";
import { formatBytes } from "../../wording";
import type { PanelContext } from "../panel/context";
import { type Material, windowBytes } from "../panel/material";
import type { Blobs } from "../spec/context";

/** The rest of a window is kept for instructions, findings and later rounds. */
const TEXT_SHARE = 0.65;
const SMALLEST_PART_BYTES = 2000;

/** `subject` is masked, and has line feeds. */
export interface DraftMaterial extends Material {
  subject: Subject;
}

export type DraftContext = Omit<PanelContext, "material" | "lookUps" | "runCheck">;

export function draftingOf({ drafting }: Review): Drafting {
  return drafting as Drafting;
}

export function materialOf(blobs: Pick<Blobs, "blob">, review: Review, id = currentSnapshot(review).id): DraftMaterial {
  return blobs.blob<DraftMaterial>(
    (review.snapshots.findLast((snapshot) => snapshot.id === id) as SnapshotRecord).blob,
  );
}

export function shownEvidence({ evidence }: Review, textOf: (hash: string) => string): ShownEvidence {
  return evidence.filter(({ forAll }) => forAll).map((item) => ({ item, text: textOf(item.sha256) }));
}

/** What is left of the smallest window for the text. */
export function roomFor(seats: readonly Seat[], task: string, evidenceBytes: number): number {
  const beside = Buffer.byteLength(task) + evidenceBytes;
  const room = windowBytes(seats) * TEXT_SHARE - beside;
  if (room >= SMALLEST_PART_BYTES) return room;
  throw new UserError(
    `The task and the evidence take ${formatBytes(beside)}, which leaves the peer with the smallest window no room for the text. Nothing is ever cut short: send less.`,
  );
}

/** At line breaks where it can. Nothing is dropped. */
function partsOf(text: string, room: number): string[] {
  if (Buffer.byteLength(text) <= room) return text.trim() === "" ? [] : [text];
  // A character takes at most four bytes.
  const pieces = text.match(new RegExp(`[^\\n]{1,${Math.floor(room / 4) - 1}}\\n?|\\n`, "gu")) ?? [];
  const parts = [{ text: "", bytes: 0 }];
  for (const piece of pieces) {
    const [last, bytes] = [parts.at(-1) as (typeof parts)[number], Buffer.byteLength(piece)];
    if (last.bytes + bytes > room) parts.push({ text: piece, bytes });
    else Object.assign(last, { text: last.text + piece, bytes: last.bytes + bytes });
  }
  return parts.map((part) => part.text).filter((part) => part.trim() !== "");
}

export function materialFor(
  subject: Subject,
  room: number,
  like: Pick<SnapshotRecord, "scope" | "maskedSecrets">,
): DraftMaterial {
  const texts = [subject, { path: TASK_PATH, text: subject.task }];
  const { scope, maskedSecrets } = like;
  return {
    subject,
    update: null,
    shards: partsOf(subject.text, room).map((text, index, all) => ({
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

export function snapshotRecord({ snapshot, shards }: DraftMaterial, blob: string): SnapshotRecord {
  const { id, scope, manifest, maskedSecrets } = snapshot;
  return { id, blob, scope, branch: null, base: null, manifest, shards: shards.length, maskedSecrets };
}

const declined = async (): Promise<{ declined: string }> => ({
  declined: "nothing can be looked up, so it is left to the author",
});
export const NO_LOOK_UPS = { file: declined, search: declined, wholeFile: declined };

/** The events that put a new version before the panel, with all that is open. Empty if it is the same text. */
export async function replacement(review: Review, material: DraftMaterial): Promise<(blobs: Blobs) => ReviewEvent[]> {
  const { snapshot, shards, subject } = material;
  if (snapshot.id === currentSnapshot(review).id) return () => [];
  const { findings } = await carryOver([review], {
    snapshot,
    subject: review.subject,
    shardOf: () => 0,
    lookUps: NO_LOOK_UPS,
  });
  const shardOf = (quote: string): number =>
    Math.max(
      0,
      shards.findIndex(({ messages }) => messages[0]?.includes(splitLines(quote.trim())[0] ?? subject.path)),
    );
  const placed = findings.map((finding) => ({
    ...finding,
    claims: finding.claims.map((claim) => ({ ...claim, shard: shardOf(claim.citation.quote) })),
  }));
  return (blobs) => [
    { type: "text_replaced", snapshot: snapshotRecord(material, blobs.putBlob(material)), findings: placed },
  ];
}
