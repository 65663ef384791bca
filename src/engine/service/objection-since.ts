// Objections that other reviews have raised to a review's code since it began.
import { nullIfUserError } from "../errors";
import { carryOver } from "../findings/carry";
import type { Material } from "../protocols/panel/material";
import type { Finding, Review, Stop } from "../review/model";
import { currentSnapshot, isBlocking, isVerified, openClaims } from "../review/queries";
import { tracesSought } from "../review/traces";
import type { Store } from "../store/store";
import type { Capture } from "../subject/capture";
import { openRepository } from "../subject/git";
import { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";
import { relatedReviews } from "./related";
import { objectionMeanwhile, overtakenBy } from "./side-by-side";
import { lookUpsFor } from "./sources";
import { CHANGES } from "./thread";

/** A later review of the very same change has requested changes, over a minor finding or a check too. */
export function isOverruled(store: Store, review: Review): boolean {
  if (review.thread !== CHANGES || review.decision?.verdict !== "approved") return false;
  const { id, base } = currentSnapshot(review);
  return store
    .endsWith(new Set([`snapshot ${id}`]))
    .map((other) => store.load(other))
    .some(
      (other) =>
        other.createdAt > review.createdAt &&
        other.decision?.verdict === "changes_requested" &&
        currentSnapshot(other).base === base,
    );
}

/** A new review of this one's snapshot would start with a blocking finding on its code that this one never had. */
export async function objectionSince(services: Services, review: Review): Promise<Stop | null> {
  if (review.protocol !== "panel" || review.thread === null || review.asCase) return null;
  const { store } = services;
  const ofSameSnapshot = objectionMeanwhile(store, review);
  if (ofSameSnapshot) return ofSameSnapshot;
  const known = new Set([...review.findings, ...(review.shelved ?? [])].map(({ origin }) => origin));
  const isObjection = (finding: Finding): boolean =>
    !known.has(finding.origin) &&
    openClaims({ findings: [finding] }).some(
      (claim) => claim.by !== "engine" && !claim.outOfScope && isVerified(claim) && isBlocking(review, claim),
    );
  const isRival = (other: Review): boolean => other.updatedAt >= review.createdAt && other.findings.some(isObjection);
  // Relating takes git, and mostly nobody has objected to these files.
  const sought = tracesSought(currentSnapshot(review), [], null);
  if (!store.endsWith(sought).some((id) => isRival(store.load(id)))) return null;

  const { subject, terms } = review;
  const { blob, base, head = null } = currentSnapshot(review);
  const { snapshot } = store.blob<Material>(blob);
  const masker = await Masker.create((await services.settings()).allKeys, terms.policy.falseSecrets);
  const hasWholeFiles = subject.target.kind !== "patch";
  const sources = { snapshot, masker, hasWholeFiles, exclude: terms.policy.exclude };
  const lookUps = lookUpsFor(services, subject.root, base, sources);
  const captured = await placeOf(services, review);
  const related = await relatedReviews(services, { captured, snapshot, head, lookUps });
  const { findings } = await carryOver(related, { snapshot, subject, shardOf: () => 0, lookUps });
  const origins = new Set(findings.filter(isObjection).map(({ origin }) => origin));
  const rival = related.find(
    ({ review: other }) => isRival(other) && other.findings.some(({ origin }) => origins.has(origin)),
  );
  return rival ? overtakenBy(rival.review) : null;
}

/** Where the review's change lies. Its files are not read again, since they may have changed. */
async function placeOf({ surroundings }: Services, review: Review): Promise<Capture> {
  const { subject, terms } = review;
  const { id, scope, branch, base } = currentSnapshot(review);
  const repository =
    subject.root === null ? null : await openRepository(surroundings.git, subject.root).catch(nullIfUserError);
  return {
    ...{ id, subject, scope, branch, base, repository, comparison: null, policy: terms.policy },
    ...{ files: [], rules: [], commitMessages: [], hasChanged: async () => false },
  };
}
