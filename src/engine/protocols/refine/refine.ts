import type { DocumentTarget } from "../../model/subject";
import { folderOf } from "../../subject/capture-document";
import { reviewedSide } from "../shared/change/read";
import { differsFrom } from "../shared/documents";
import { ONLY_A_SPEC_TAKES_CHANGES, type Protocol } from "../shared/protocol";
import { documentThread } from "../shared/threads";
import { refineLabel, refineReport } from "./describe";
import { decideRefine } from "./gate";
import { openRefine, type RefineRequest, reopenRefine } from "./open";
import { mayBeExcusedFromText, refinePosition } from "./position";
import { reduceRefine } from "./reduce";
import type { RefineEvent } from "./state";
import { STORED_REFINE } from "./stored";
import { refineInputOf, refineStateOf } from "./versions";
import { workingCopyOfText } from "./working-copy";

/** Peers vote on a text and revise it until they are unanimous. */
export const REFINE: Protocol<RefineRequest, RefineEvent> = {
  id: "refine",
  subjects: ["document", "text"],
  refuses: { takeChanges: ONLY_A_SPEC_TAKES_CHANGES, applyFix: "has no fix that can be applied." },
  stored: STORED_REFINE,
  open: openRefine,
  reopen: reopenRefine,
  async isStale(review, sources) {
    const { target } = review.subject;
    return (
      target.kind === "document" && differsFrom(sources, target.file, refineStateOf(review).original?.document ?? null)
    );
  },
  reduce: reduceRefine,
  decide: decideRefine,
  position: refinePosition,
  mayBeExcused: mayBeExcusedFromText,
  describe(review, blobs, isRunning) {
    const drafting = refineReport(review, blobs);
    return { fields: { drafting }, label: refineLabel(drafting, isRunning) };
  },
  requestOf(review, blobs) {
    const { root, target } = review.subject;
    if (target.kind !== "document") return null;
    return {
      ...{
        protocol: "refine",
        folder: root ?? folderOf(target.file),
        file: target.file,
        mode: refineStateOf(review).mode,
      },
      task: refineInputOf(blobs, review).subject.task,
      focus: review.terms.focus ?? undefined,
    };
  },
  reviewedText: reviewedSide,
  workingCopy: (review, blobs) => workingCopyOfText(blobs, review),
  threadOf: (target) => documentThread((target as DocumentTarget).file, "refining"),
};
