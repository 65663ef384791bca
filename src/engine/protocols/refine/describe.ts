import { count } from "../../base/format";
import { remembered } from "../../base/remembered";
import type { Blobs } from "../../model/blobs";
import { currentSnapshot } from "../../model/queries";
import type { Review } from "../../model/review";
import { diffOf } from "../../subject/document/changes";
import { decideText } from "./gate";
import type { RefineState } from "./state";
import { refineInputOf, refineStateOf } from "./versions";

export interface RefineReport {
  mode: RefineState["mode"];
  /** Who revises, and does not vote. Null in a circle. */
  lead: string | null;
  path: string;
  revisions: { by: string; round: number; note: string; changed: boolean }[];
  /** What the revised text has and the user's file has not, as a unified diff. */
  diff: string;
  /** The panel is unanimous on the revised text. */
  verified: boolean;
  /** Its session is closed, and it never changes again. */
  closed: boolean;
}

/** How far the text has come, for the headline. */
export function refineLabel({ revisions, diff, verified }: RefineReport, isRunning: boolean): string {
  const made = revisions.filter(({ changed }) => changed).length;
  if (isRunning) return made === 0 ? "the text as written" : `revision ${made}`;
  const after = made === 0 ? "" : ` after ${count(made, "revision")}`;
  if (!verified) return `not unanimous${after}`;
  return diff === "" ? `unanimous${after || " as written"}` : `edits to accept, unanimous${after}`;
}

export function refineReport(review: Review, blobs: Pick<Blobs, "blob">): RefineReport {
  const { mode, lead, revisions, original, closure } = refineStateOf(review);
  const { id, manifest } = currentSnapshot(review);
  const path = manifest[0]?.path ?? "";
  const textOf = (snapshot: string): string => refineInputOf(blobs, review, snapshot).subject.text;
  return {
    ...{ mode, lead, path, closed: closure !== null },
    revisions: revisions.map(({ by, round, note, edits }) => ({ by, round, note, changed: edits.length > 0 })),
    diff: original
      ? remembered(`diff ${path} ${original.snapshot} ${id}`, () => diffOf(path, textOf(original.snapshot), textOf(id)))
      : "",
    verified: review.decision !== null && decideText(review).verdict === "approved",
  };
}
