import { diffOf } from "../document/changes";
import { decideText } from "../protocols/draft/gate";
import { draftingOf, materialOf } from "../protocols/draft/material";
import type { Blobs } from "../protocols/spec/context";
import type { Drafting } from "../review/drafting";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { remembered } from "./pipeline";

export interface DraftingReport extends Pick<Drafting, "mode" | "lead"> {
  path: string;
  revisions: { by: string; round: number; note: string; changed: boolean }[];
  /** What the revised text has and the user's file has not, as a unified diff. */
  diff: string;
  /** The panel is unanimous on the revised text. */
  verified: boolean;
  closed: boolean;
}

export function draftingReport(review: Review, blobs: Pick<Blobs, "blob">): DraftingReport {
  const { mode, lead, revisions, original, closure } = draftingOf(review);
  const { id, manifest } = currentSnapshot(review);
  const path = manifest[0]?.path ?? "";
  const textOf = (snapshot: string): string => materialOf(blobs, review, snapshot).subject.text;
  return {
    ...{ mode, lead, path, closed: closure !== null },
    revisions: revisions.map(({ by, round, note, edits }) => ({ by, round, note, changed: edits.length > 0 })),
    diff: original
      ? remembered(`diff ${path} ${original.snapshot} ${id}`, () => diffOf(path, textOf(original.snapshot), textOf(id)))
      : "",
    verified: review.decision !== null && decideText(review).verdict === "approved",
  };
}
