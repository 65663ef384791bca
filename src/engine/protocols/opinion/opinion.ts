import { sha256 } from "../../base/bytes";
import { bytesOf } from "../../evidence/items";
import { carryOver } from "../../findings/carry";
import { seatIdentity } from "../../model/seat";
import { contextFor, evidenceSourcesFor } from "../shared/change/evidence-sources";
import {
  CHANGE_SUBJECTS,
  changeRequestOf,
  hasChangedSince,
  readChangeFor,
  recordOfChange,
  rereadChange,
  reviewedSide,
} from "../shared/change/read";
import { changeWork } from "../shared/change/work";
import { positionOf } from "../shared/gate/position";
import { ONLY_A_SPEC_TAKES_CHANGES, type Opening, type Protocol } from "../shared/protocol";
import type { ChangeRequest } from "../shared/request";
import type { Sources } from "../shared/sources";
import { isChangeStale } from "../shared/staleness";
import { contextOf, promptInputFor } from "../shared/voting/prompt-input";
import { opinionReport } from "./describe";
import { decideOpinion, opinionStatus } from "./gate";
import { runOpinion } from "./run";
import { opinionSeat } from "./seat";

/** One peer takes one look at a change. It approves and blocks nothing. */
export const OPINION: Protocol<ChangeRequest> = {
  id: "opinion",
  subjects: CHANGE_SUBJECTS,
  refuses: {
    attach: "A second opinion is one look, and takes no more evidence. Ask for a new one with --attach.",
    reply: "Only a panel answers replies. Mark the finding instead.",
    override: "A second opinion blocks nothing, so there is nothing to override. Mark its findings instead.",
    takeChanges: ONLY_A_SPEC_TAKES_CHANGES,
  },
  open: openOpinion,
  reopen: async (...given) => changeWork(await rereadChange(...given), runOpinion),
  isStale: isChangeStale,
  reduce: (_review, { type }) => (type === "review_started" ? { isAdvisory: true } : null),
  decide: decideOpinion,
  position: positionOf,
  describe: (review, blobs) => ({ fields: { opinion: opinionReport(review, blobs) } }),
  summarize: (review) => ({ outcome: opinionStatus(review) }),
  requestOf: changeRequestOf,
  reviewedText: reviewedSide,
};

async function openOpinion(request: ChangeRequest, sources: Sources): Promise<Opening> {
  const change = await readChangeFor(request, sources);
  const { captured, snapshot, masker, seating, terms, attached, chosen } = change;
  const { subject, policy, base } = captured;
  const panel = seating.panel(chosen, { ...policy, requiredPeers: [] });
  const seats = opinionSeat(panel, request.peers === undefined ? null : chosen, terms.author);
  const context = await contextFor(sources, captured, snapshot, masker);
  const promptInput = await promptInputFor(snapshot, context, seats, terms.blockingSeverity, bytesOf(attached), null);
  const evidenceSources = evidenceSourcesFor(
    sources,
    seating.settings,
    { subject, base, policy, snapshot },
    masker,
    [],
  );
  const { findings } = await carryOver([], { snapshot, subject, shardOf: () => 0, ...evidenceSources });
  return {
    ...changeWork(
      { ...evidenceSources, seating, seats, promptInput, cannotStart: seating.whyNoPanel(seats) },
      runOpinion,
    ),
    ...{
      maxRounds: seating.settings.maxRounds,
      evidence: [...attached, ...change.editorErrors, ...contextOf(promptInput)],
      superseded: [],
      storedAnswer: null,
    },
    isStale: hasChangedSince(change, sources),
    start: {
      ...{ subject, terms, findings, thread: null, continues: [], asks: [], checks: [] },
      fingerprint: sha256(JSON.stringify([snapshot.task, terms, seats.map(seatIdentity), attached])),
      snapshot: recordOfChange(promptInput, base, null),
    },
  };
}
