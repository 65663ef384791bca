// Whether a verdict still speaks of what the user has now.
import { UserError } from "../errors";
import { checkInputs } from "../evidence/check-inputs";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { POLICY_FILE } from "../settings/policy";
import { currentIdentity, stagedDifferences } from "../subject/capture";
import { findCommit, resolveComparison } from "../subject/comparison";
import { openRepository, type Repository } from "../subject/git";
import { listTree } from "../subject/git-objects";
import { isGitTarget, type Subject } from "../subject/model";
import { readReviewRules } from "../subject/review-rules";
import { hasTextChanged } from "../texts/work";
import { listed } from "../wording";
import { hasSpecChanged } from "./against-spec";
import { changedFile } from "./documents";
import type { Services } from "./host";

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

/** An approval also rests on the review rules, on what its peers looked up, and on what its checks could read. */
export async function hasLostItsGrounds({ surroundings }: Services, review: Review): Promise<boolean> {
  const { root, target } = review.subject;
  const mayMove = target.kind === "document" || (isGitTarget(target) && target.kind !== "commit");
  if (review.decision?.verdict !== "approved" || root === null || !mayMove) return false;
  const check = async (): Promise<boolean> => {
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
  };
  return check().catch(unreadableAs(true));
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
