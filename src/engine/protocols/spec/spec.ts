import type { DocumentTarget } from "../../model/subject";
import { textsOf } from "../../subject/document/version";
import type { Protocol } from "../shared/protocol";
import { hasLostItsGrounds } from "../shared/staleness";
import { documentThread } from "../shared/threads";
import { documentVersionOf } from "./context";
import { specReport, withLineage } from "./describe";
import { findingStateInFile, specStateOf } from "./finding-status";
import { decideSpec } from "./gate";
import { specLabel } from "./labels";
import { openSpec } from "./open";
import { hasFailed, specPosition } from "./position";
import { reduceSpec } from "./reduce";
import { reopenSpec } from "./reopen";
import { type SpecRequest, specRequestOf } from "./request";
import { settleByRulings } from "./rulings";
import type { SpecEvent } from "./state";
import { STORED_SPEC } from "./stored";
import { changedFile } from "./work";
import { workingCopyOfSpec } from "./working-copy";

/** Auditors read a spec or a plan, a peer of another vendor settles their findings with edits, and they verify those. */
export const SPEC: Protocol<SpecRequest, SpecEvent> = {
  id: "spec",
  subjects: ["document"],
  refuses: {
    attach: "A spec's review takes no attachments. Name the files in the spec.",
    reply: "Only a panel answers replies. Settle the finding instead.",
    applyFix: "is about a spec. Accept it with the auditor's fix instead.",
  },
  hasStages: true,
  stored: STORED_SPEC,
  open: openSpec,
  reopen: reopenSpec,
  isStale: async (review, sources) =>
    (await changedFile(sources, review)) !== null || hasLostItsGrounds(sources, review),
  settle: settleByRulings,
  reduce: reduceSpec,
  decide: decideSpec,
  position: specPosition,
  mayBeExcused: hasFailed,
  describe(review, blobs, isRunning) {
    const pipeline = specReport(review, blobs, isRunning);
    return {
      fields: { pipeline },
      label: specLabel(pipeline),
      finding: (...given) => withLineage(review, blobs, ...given),
    };
  },
  summarize: (review) => ({
    openFindings: review.findings.filter((finding) => findingStateInFile(review, finding) === "open").length,
  }),
  requestOf: specRequestOf,
  reviewedText: (review, blobs, path) =>
    textsOf(documentVersionOf(blobs, review, specStateOf(review).original.snapshot)).find((file) => file.path === path)
      ?.text ?? null,
  workingCopy: (review, blobs) => workingCopyOfSpec(blobs, review),
  threadOf: (target) => documentThread((target as DocumentTarget).file),
};
