// Which slices an audit runs. In any doubt, all of them. Pure.

import { isBlocking } from "../../model/queries";
import type { Review } from "../../model/review";
import { isResolving, specStateOf } from "./finding-status";
import { GLOBAL_SLICE } from "./slices";
import type { AuditScope, Settlement, Slice, SpecState, Stage } from "./state";

const MOST_EDITED_CHARACTERS = 2000;

export function auditScopeFor(review: Review, stage: Stage): AuditScope {
  const { slices, settlements } = specStateOf(review);
  if (stage === "3c") return { scope: "narrow", slices: [GLOBAL_SLICE], reasons: [] };
  const accepted = settlements.filter(({ verdict }) => verdict === "accept");
  const reasons = stage === "1a" ? ["the first audit is always broad"] : doubtsAbout(review, stage, accepted);
  const affected = new Set(accepted.flatMap((settlement) => affectedSlices(review, settlement)));
  const isRun = ({ number }: Slice): boolean => reasons.length > 0 || number >= GLOBAL_SLICE || affected.has(number);
  return {
    scope: reasons.length > 0 ? "broad" : "narrow",
    slices: slices.filter(isRun).map(({ number }) => number),
    reasons,
  };
}

/** Those that raised the finding, those that the settler names, and those in whose part of a plan the edits lie. */
export function affectedSlices(review: Review, { finding, alsoAffects, editedSections }: Settlement): number[] {
  const raisers = review.findings.find(({ id }) => id === finding)?.claims.map(({ shard }) => shard) ?? [];
  const edited = specStateOf(review).slices.filter(({ sections }) =>
    editedSections.some((at) => sections.includes(at)),
  );
  return [...new Set([...raisers, ...(alsoAffects ?? []), ...edited.map(({ number }) => number)])].sort();
}

function whyAlwaysBroad({ mode, profile }: SpecState, stage: Stage): string | null {
  if (mode !== "fast") return "the mode is thorough";
  if (profile === null) return "no profile was chosen";
  return profile === "patch" || (profile === "feature" && stage === "2a") ? null : `the profile is ${profile}`;
}

function doubtsAbout(review: Review, stage: Stage, accepted: Settlement[]): string[] {
  const pipeline = specStateOf(review);
  const always = whyAlwaysBroad(pipeline, stage);
  if (always !== null) return [always];
  const known = new Set(pipeline.slices.map(({ number }) => number));
  const ofFindings = accepted.flatMap((settlement) => {
    const { finding: id, criterion, alsoAffects, editedSections, findingSection, edits, lapsed } = settlement;
    const { claims = [], votes = [] } = review.findings.find((finding) => finding.id === id) ?? {};
    const size = edits.reduce((sum, { quote, replacement }) => sum + Math.max(quote.length, replacement.length), 0);
    const isOverturned = pipeline.settlements.findLast(({ finding }) => finding === id) !== settlement;
    return [
      claims.some((claim) => isBlocking(review, claim)) && `${id} was a blocker`,
      criterion === "" && `${id} has no criterion for its fix`,
      alsoAffects === null && `${id} does not say which slices it affects`,
      alsoAffects?.some((number) => !known.has(number)) && `${id} names an unknown slice`,
      editedSections.some((heading) => heading !== findingSection) && `${id} was edited outside its own section`,
      size > MOST_EDITED_CHARACTERS && `${id} took a large edit`,
      !votes.every(isResolving) && `${id} was not resolved at once`,
      (lapsed || isOverturned) && `${id} was settled anew`,
    ];
  });
  const doubts = [...ofFindings, pipeline.takenInAfter !== null && "the files changed during the review"];
  return [...new Set(doubts.filter((doubt) => typeof doubt === "string"))].sort();
}
