import type { PeerId } from "../peers/catalog";
import type { Decision, Review } from "../review/model";
import { decideDraft } from "./draft/gate";
import { draftStanding, mayBeExcusedFromText } from "./draft/standing";
import { decideOpinion } from "./opinion/gate";
import { decide } from "./panel/gate";
import { mayBeExcused } from "./panel/overrides";
import { type Standing, standingOf } from "./panel/standing";
import { decideSpec } from "./spec/gate";
import { hasFailed, specStanding } from "./spec/standing";

/** What each protocol makes of a stored review. Pure. */
interface Protocol {
  decide(review: Review): Decision;
  standing(review: Review, peer: PeerId, round?: number): Standing;
  mayBeExcused(review: Review, peer: PeerId): boolean;
}

export const PROTOCOLS: Record<Review["protocol"], Protocol> = {
  panel: { decide, standing: standingOf, mayBeExcused },
  opinion: { decide: decideOpinion, standing: standingOf, mayBeExcused: () => false },
  draft: {
    decide: decideDraft,
    standing: draftStanding,
    mayBeExcused: mayBeExcusedFromText,
  },
  spec: { decide: decideSpec, standing: specStanding, mayBeExcused: hasFailed },
};
