// Objections that other reviews have raised to a review's code since it began.

import { nullIfUserError } from "../../base/errors";
import { carryOver } from "../../findings/carry";
import { isRatedAbove } from "../../findings/support";
import { tracesSought } from "../../findings/traces";
import { currentSnapshot, isBlocking, isVerified, openClaims } from "../../model/queries";
import type { Finding, Review, Stop } from "../../model/review";
import type { Capture } from "../../subject/capture";
import { openRepository } from "../../subject/git";
import { NO_RULES } from "../../subject/rules/read";
import type { History, Sources } from "../shared/sources";
import { CHANGES } from "../shared/threads";
import { isUndone } from "../shared/undone";
import { relatedReviews } from "./related";
import { reviewedCode } from "./remember";

/** A later review of the very same change has requested changes, over a minor finding or a check too. */
export function isOverruled(history: History, review: Review): boolean {
  if (review.thread !== CHANGES || review.decision?.verdict !== "approved") return false;
  const { id, base } = currentSnapshot(review);
  return history
    .endsWith(new Set([`snapshot ${id}`]))
    .some(
      (other) =>
        other.createdAt > review.createdAt &&
        other.decision?.verdict === "changes_requested" &&
        currentSnapshot(other).base === base,
    );
}

/** A new review of this one's snapshot would start with a blocking finding on its code that is news to this one. */
export async function objectionSince(review: Review, sources: Sources): Promise<Stop | null> {
  if (review.thread === null || review.asCase) return null;
  const { history } = sources;
  const ofSameSnapshot = objectionMeanwhile(review, history);
  if (ofSameSnapshot) return ofSameSnapshot;
  const isObjection = (finding: Finding): boolean =>
    isNewsTo(review, finding) &&
    openClaims({ findings: [finding] }).some(
      (claim) => claim.by !== "engine" && !claim.outOfScope && isVerified(claim) && isBlocking(review, claim),
    );
  const isRival = (other: Review): boolean => other.updatedAt >= review.createdAt && other.findings.some(isObjection);
  // Relating takes git, and mostly nobody has objected to these files.
  const sought = tracesSought(currentSnapshot(review), [], null);
  if (!history.endsWith(sought).some(isRival)) return null;

  const { subject } = review;
  const { exclude } = review.terms.policy;
  const { head = null } = currentSnapshot(review);
  const { snapshot, lookUps } = await reviewedCode(review, sources);
  const captured = await placeOf(sources, review);
  const related = await relatedReviews(sources, { captured, snapshot, head, lookUps });
  const { findings } = await carryOver(related, { snapshot, subject, shardOf: () => 0, lookUps, exclude });
  const origins = new Set(findings.filter(isObjection).map(({ origin }) => origin));
  const rival = related.find(
    ({ review: other }) => isRival(other) && other.findings.some(({ origin }) => origins.has(origin)),
  );
  return rival ? overtakenBy(rival.review) : null;
}

/** The review never had the finding, or had it at a lower rating. */
function isNewsTo({ findings, shelved = [] }: Review, finding: Finding): boolean {
  const own = [...findings, ...shelved].find(({ origin }) => origin === finding.origin);
  return own === undefined || (findings.includes(own) && isRatedAbove(finding, own));
}

/** Where the review's change lies. Its files are not read again, since they may have changed. */
async function placeOf({ environment }: Sources, review: Review): Promise<Capture> {
  const { subject, terms } = review;
  const { id, scope, branch, base } = currentSnapshot(review);
  const repository =
    subject.root === null ? null : await openRepository(environment.git, subject.root).catch(nullIfUserError);
  return {
    ...{ id, subject, scope, branch, base, repository, baseTree: [], comparison: null, policy: terms.policy },
    ...{ files: [], rules: NO_RULES, commitMessages: [], hasChanged: async () => false },
  };
}

/** Another review of the very same code has raised a blocking finding since this one began, or a person has reopened one. */
export function objectionMeanwhile(review: Review, history: History): Stop | null {
  if (review.thread === null || review.asCase) return null;
  const undone = review.findings.find((finding) => isUndone(history, finding));
  if (undone) return { kind: "overtaken", message: `${undone.id} has been reopened in another review.` };
  const { id: snapshot } = currentSnapshot(review);
  const known = new Set([...review.findings, ...(review.shelved ?? [])].map(({ origin }) => origin));
  const objects = (other: Review): boolean => {
    const findings = other.findings.filter(({ origin }) => !known.has(origin));
    return openClaims({ findings }).some(
      (claim) => claim.by !== "engine" && !claim.outOfScope && isBlocking(review, claim),
    );
  };
  const rival = history
    .endsWith(new Set([`snapshot ${snapshot}`]))
    .filter(({ id }) => id !== review.id)
    .find((other) => other.updatedAt >= review.createdAt && objects(other));
  return rival ? overtakenBy(rival) : null;
}

function overtakenBy({ id }: Review): Stop {
  return { kind: "overtaken", message: `Review ${id} has objected to the same code meanwhile.` };
}

/** A new review of the same files would not repeat this one's approval. */
export async function isOvertaken(review: Review, sources: Sources): Promise<boolean> {
  if (review.decision?.verdict !== "approved") return false;
  return (
    isOverruled(sources.history, review) || (await objectionSince(review, sources).catch(nullIfUserError)) !== null
  );
}
