// Whether a verdict still speaks of what the user has now.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../errors";
import { checkInputs } from "../evidence/check-inputs";
import { secretKey } from "../findings/carry";
import { secretClaims } from "../findings/secrets";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { POLICY_FILE, type Policy, stricterOf } from "../settings/policy";
import { capture, currentIdentity, policyNow, stagedDifferences } from "../subject/capture";
import { findCommit, resolveComparison } from "../subject/comparison";
import { openRepository, type Repository } from "../subject/git";
import { listTree } from "../subject/git-objects";
import { isGitTarget, type Subject } from "../subject/model";
import { readReviewRules } from "../subject/review-rules";
import { Masker } from "../subject/secrets/masker";
import { takeSnapshot } from "../subject/snapshot";
import { hasTextChanged } from "../texts/work";
import { listed } from "../wording";
import { hasSpecChanged } from "./against-spec";
import { changedFile } from "./documents";
import type { Services } from "./host";
import { isOverruled, objectionSince } from "./objection-since";

export async function isStale(services: Services, review: Review): Promise<boolean> {
  if (review.drafting) return hasTextChanged(services, review);
  const hasChanged =
    review.protocol === "spec"
      ? (await changedFile(services, review)) !== null
      : differs(await identityNow(services, review.subject), currentSnapshot(review).id) ||
        (await hasSpecChanged(services, review));
  return hasChanged || hasLostItsGrounds(services, review);
}

/** A subject that can no longer be read is not the one that was reviewed. */
export function identityNow(services: Services, subject: Subject): Promise<string | null> {
  return currentIdentity(services.surroundings, subject).catch(unreadableAs("unreadable"));
}

export function differs(identity: string | null, snapshot: string): boolean {
  return identity !== null && identity !== snapshot;
}

function unreadableAs<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof UserError) return value;
    throw error;
  };
}

/** An approval is stale wherever a new review of the same files would not simply repeat it. */
export async function hasLostItsGrounds(services: Services, review: Review): Promise<boolean> {
  if (review.decision?.verdict !== "approved") return false;
  const check = async (): Promise<boolean> =>
    isOverruled(services.store, review) ||
    (await objectionSince(services, review)) !== null ||
    (await hasPolicyTightened(services, review)) ||
    (await haveSourcesChanged(services, review)) ||
    (await hasSecretBeenCommitted(services, review));
  return check().catch(unreadableAs(true));
}

async function hasPolicyTightened({ surroundings }: Services, review: Review): Promise<boolean> {
  const { subject, terms } = review;
  const { head } = currentSnapshot(review);
  // A name such as HEAD may mean another commit by now.
  const target = subject.target.kind === "commit" && head ? { ...subject.target, ref: head } : subject.target;
  const now = await policyNow(surroundings, { ...subject, target }, terms.policy);
  const demands = (policy: Policy): unknown => {
    const { allowedVendors, requiredPeers, independentVendors, falseSecrets } = stricterOf(policy, policy);
    return [allowedVendors, requiredPeers, independentVendors, falseSecrets];
  };
  return !isDeepStrictEqual(demands(now), demands(terms.policy));
}

/** Commits can add a secret and take it out again, and leave the files as they were. */
async function hasSecretBeenCommitted(services: Services, review: Review): Promise<boolean> {
  const { surroundings } = services;
  const { root, prefix, target, paths } = review.subject;
  if (root === null || (target.kind !== "current" && target.kind !== "range")) return false;
  const tip = target.kind === "range" ? target.head : "HEAD";
  const then = currentSnapshot(review);
  if ((await findCommit(await openRepository(surroundings.git, root), tip)) === then.head) return false;
  const captured = await capture(surroundings, resolve(root, prefix), target, paths);
  const masker = await Masker.create((await services.settings()).allKeys, captured.policy.falseSecrets);
  const snapshot = await takeSnapshot(captured, { task: null, focus: null }, masker);
  const known = new Set(review.findings.flatMap(({ claims }) => claims.map(secretKey)));
  return secretClaims(snapshot).some((claim) => !known.has(secretKey(claim)));
}

/** The review rules, what its peers looked up, and what its checks could read. */
async function haveSourcesChanged({ surroundings }: Services, review: Review): Promise<boolean> {
  const { root, target } = review.subject;
  const mayMove = target.kind === "document" || (isGitTarget(target) && target.kind !== "commit");
  if (root === null || !mayMove) return false;
  const repository = await openRepository(surroundings.git, root);
  const inputs = review.imported ? undefined : review.checkInputs;
  if (
    inputs !== undefined &&
    inputs !== (await checkInputs(repository, surroundings.dataDir, currentSnapshot(review).manifest))
  )
    return true;
  const base = isGitTarget(target)
    ? (await resolveComparison(repository, target)).base
    : await findCommit(repository, "HEAD");
  return base !== null && hasBaseMoved(repository, review, base);
}

async function hasBaseMoved(repository: Repository, review: Review, now: string): Promise<boolean> {
  const { base: then, manifest } = currentSnapshot(review);
  if (then === null || then === now) return false;
  const changed = (...filter: string[]): Promise<string[]> =>
    repository.fields(["diff-tree", "-r", "-z", "--name-only", "--no-textconv", ...filter, then, now]);
  const sought = (kind: string): string[] =>
    review.asks.flatMap((ask) => (ask.kind === kind && ask.answers.length > 0 ? ask.target.trim() : []));
  const read = new Set([
    POLICY_FILE,
    ...review.evidence.flatMap(({ excerpts }) => excerpts ?? []).map(({ path }) => path),
    ...sought("file").map((target) => target.replace(/:\d+(-\d+)?$/, "")),
  ]);
  // Committing a document moves the base, and is no change to it.
  const own = new Set(manifest.map(({ path }) => path));
  if ((await changed()).some((path) => read.has(path) && !own.has(path))) return true;
  for (const text of sought("search").filter((target) => target !== "" && !target.includes("\0")))
    if ((await changed("--regexp-ignore-case", `-S${text}`)).some((path) => !own.has(path))) return true;
  const rulesAt = async (commit: string): Promise<string> =>
    JSON.stringify(
      await readReviewRules(repository, await listTree(repository, commit), [...own], review.terms.policy.exclude),
    );
  return (await rulesAt(then)) !== (await rulesAt(now));
}

/** The next commit holds what is staged, and a review of the working tree has not seen that. */
export async function notesOnIndex({ surroundings }: Services, { subject }: Review): Promise<string[]> {
  const paths = await stagedDifferences(surroundings, subject).catch(unreadableAs([]));
  return paths.length === 0
    ? []
    : [`The index differs from what was reviewed in ${listed(paths)}. Stage those files again before you commit.`];
}
