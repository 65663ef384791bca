// Whether a verdict still speaks of what the user has now.

import { UserError } from "../../base/errors";
import { insidePath } from "../../evidence/base-tree";
import { checkInputs } from "../../evidence/check-inputs";
import { listingOf, pathsEndingIn } from "../../evidence/listings";
import { secretKey } from "../../findings/carry";
import { secretClaims } from "../../findings/secrets";
import { POLICY_FILE, type Policy } from "../../model/policy";
import { currentSnapshot, isAtLeast } from "../../model/queries";
import type { Review } from "../../model/review";
import { isGitTarget, type Subject } from "../../model/subject";
import { stricterOf } from "../../settings/policy";
import { capture, currentIdentity, inForceNow } from "../../subject/capture";
import { findCommit, resolveComparison } from "../../subject/comparison";
import { openRepository, type Repository } from "../../subject/git";
import { listTree } from "../../subject/git-objects";
import type { PolicyInForce } from "../../subject/policy-in-force";
import { namesIn } from "../../subject/rules/coverage";
import { policyRulesFor, readReviewRules, ruleIdentity } from "../../subject/rules/read";
import { Masker } from "../../subject/secrets/masker";
import { takeSnapshot } from "../../subject/snapshot";
import { hasSpecChanged } from "./change/against-spec";
import type { Sources } from "./sources";

export async function isChangeStale(review: Review, sources: Sources): Promise<boolean> {
  return (
    differs(await identityNow(sources, review.subject), currentSnapshot(review).id) ||
    (await hasSpecChanged(sources, review)) ||
    hasLostItsGrounds(sources, review)
  );
}

/** A subject that can no longer be read is not the one that was reviewed. */
export function identityNow(sources: Pick<Sources, "environment">, subject: Subject): Promise<string | null> {
  return currentIdentity(sources.environment, subject).catch(unreadableAs("unreadable"));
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
export async function hasLostItsGrounds(sources: Sources, review: Review): Promise<boolean> {
  if (review.decision?.verdict !== "approved") return false;
  const check = async (): Promise<boolean> =>
    (await hasPolicyTightened(sources, review)) ||
    (await haveSourcesChanged(sources, review)) ||
    (await hasSecretBeenCommitted(sources, review));
  return check().catch(unreadableAs(true));
}

async function hasPolicyTightened({ environment }: Sources, review: Review): Promise<boolean> {
  const { subject } = review;
  const { head } = currentSnapshot(review);
  // A name such as HEAD may mean another commit by now.
  const target = subject.target.kind === "commit" && head ? { ...subject.target, ref: head } : subject.target;
  const inForce = await inForceNow(environment, { ...subject, target });
  return inForce !== null && asksMoreThan(review, inForce);
}

/** Whether a policy holds a change to more than this review did. */
export function asksMoreThan(review: Review, inForce: PolicyInForce): boolean {
  const { subject, terms } = review;
  const now = stricterOf(terms.policy, inForce.policy);
  if (!isAtLeast(now.blockingSeverity ?? "critical", terms.blockingSeverity)) return true;
  const sent = isGitTarget(subject.target) ? namesIn(currentSnapshot(review).manifest.filter((file) => file.sent)) : [];
  if (policyRulesFor(inForce.rules, sent).some((rule) => !terms.rules?.includes(ruleIdentity(rule)))) return true;
  const demands = (policy: Policy): string => {
    const { allowedVendors, requiredPeers, independentVendors, falseSecrets } = stricterOf(policy, policy);
    return JSON.stringify([allowedVendors, requiredPeers, independentVendors, falseSecrets]);
  };
  return demands(now) !== demands(terms.policy);
}

/** Commits can add a secret and take it out again, and leave the files as they were. */
async function hasSecretBeenCommitted(sources: Sources, review: Review): Promise<boolean> {
  const { environment } = sources;
  const { root, prefix, target, paths } = review.subject;
  if (root === null || (target.kind !== "current" && target.kind !== "range")) return false;
  const tip = target.kind === "range" ? target.head : "HEAD";
  const then = currentSnapshot(review);
  if ((await findCommit(await openRepository(environment.git, root), tip)) === then.head) return false;
  const captured = await capture(environment, `${root}/${prefix}`, target, paths);
  const masker = await Masker.create((await sources.settings()).allKeys, captured.policy.falseSecrets);
  const snapshot = await takeSnapshot(captured, { task: null, focus: null }, masker);
  const known = new Set(review.findings.flatMap(({ claims }) => claims.map(secretKey)));
  return secretClaims(snapshot).some((claim) => !known.has(secretKey(claim)));
}

/** The review rules, what its peers looked up, and what its checks could read. */
async function haveSourcesChanged({ environment }: Sources, review: Review): Promise<boolean> {
  const { root, target } = review.subject;
  const mayMove = target.kind === "document" || (isGitTarget(target) && target.kind !== "commit");
  if (root === null || !mayMove) return false;
  const repository = await openRepository(environment.git, root);
  const inputs = review.imported ? undefined : review.checkInputs;
  if (
    inputs !== undefined &&
    inputs !== (await checkInputs(repository, environment.dataDir, currentSnapshot(review).manifest))
  )
    return true;
  const { base, stack } = isGitTarget(target)
    ? await resolveComparison(repository, target)
    : { base: await findCommit(repository, "HEAD"), stack: undefined };
  // The parent may have gained commits that nobody has read.
  if (stack && base !== currentSnapshot(review).base) return true;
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
    ...review.findings.flatMap(({ memory }) => memory?.passages ?? []).map(({ path }) => path),
    ...sought("file").map((target) => target.replace(/:\d+(-\d+)?$/, "")),
  ]);
  // Committing a document moves the base, and is no change to it.
  const own = new Set(manifest.map(({ path }) => path));
  // Git reads patterns in another dialect, so any edit may hold a new match.
  const hasSeen = (path: string): boolean => read.has(path) || sought("pattern").length > 0;
  if ((await changed()).some((path) => hasSeen(path) && !own.has(path))) return true;
  const comeOrGone = (await changed("--diff-filter=AD")).filter((path) => !own.has(path));
  for (const name of sought("file").flatMap((target) => insidePath(target) ?? []))
    if (listingOf(name, comeOrGone, () => true) || pathsEndingIn(name, comeOrGone).length > 0) return true;
  const names = [...sought("definition"), ...sought("uses")].map(
    (target) => /([\p{L}\d_$]+)\W*(?: in .*)?$/u.exec(target)?.[1] ?? "",
  );
  for (const text of [...sought("search"), ...names].filter((target) => target !== "" && !target.includes("\0")))
    if ((await changed("--regexp-ignore-case", `-S${text}`)).some((path) => !own.has(path))) return true;
  const rulesAt = async (commit: string): Promise<string> =>
    JSON.stringify(
      await readReviewRules(repository, await listTree(repository, commit), [...own], {
        excludedRules: review.terms.policy.exclude,
      }),
    );
  return (await rulesAt(then)) !== (await rulesAt(now));
}
