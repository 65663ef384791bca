import { diffOf } from "../document/changes";
import { decideText } from "../protocols/draft/gate";
import { draftingOf, materialOf } from "../protocols/draft/material";
import type { Blobs } from "../protocols/spec/context";
import type { Drafting } from "../review/drafting";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { count } from "../wording";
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

/** How far the text has come, for the headline. */
export function draftingLabel({ revisions, diff, verified }: DraftingReport, isRunning: boolean): string {
  const made = revisions.filter(({ changed }) => changed).length;
  if (isRunning) return made === 0 ? "the text as written" : `revision ${made}`;
  const after = made === 0 ? "" : ` after ${count(made, "revision")}`;
  if (!verified) return `not unanimous${after}`;
  return diff === "" ? `unanimous${after || " as written"}` : `edits to accept, unanimous${after}`;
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
