import { UserError } from "../base/errors";
import type { GitTarget, PullRequest } from "../model/subject";
import type { Repository } from "./git";
import { type Stack, stackOf } from "./stack";
import { listBranches, trunkOf } from "./trunk";
import { currentBranch, operationUnderWay, requireNoConflict } from "./under-way";

export { trunkOf };

/** The two states of the repository that a target compares. */
export interface Comparison {
  /** A commit, or null before the first one. */
  base: string | null;
  /** The ref that the user compares with, where one was named. */
  baseRef?: string;
  /** The default branch of a pull request's repository. A clone's own may be old, or a fork's. */
  trunkRef?: string;
  /** Set if the base is on the branch's parent. */
  stack?: Stack;
  to: "worktree" | "index" | { commit: string };
  /** Arguments of rev-list for the commits whose messages go along. */
  commits: string[];
  scope: string;
  branch: string | null;
}

const DEEPEN = "Run git fetch --unshallow and fetch the base branch (in GitHub Actions: fetch-depth: 0).";
const NO_TRUNK =
  "No default branch was found, so it is not known which commits to review. Name it with --base, or once with git config init.defaultBranch NAME. --base HEAD reviews only what is uncommitted.";

export async function resolveComparison(repository: Repository, target: GitTarget): Promise<Comparison> {
  if (target.kind === "commit") return oneCommit(repository, target.ref);
  if (target.kind === "range")
    return target.pull
      ? pullRequest(repository, target.base ?? "", target.head, target.pull)
      : range(repository, target.base, target.head);

  const [head, branch, baseRef] = await Promise.all([
    findCommit(repository, "HEAD"),
    currentBranch(repository),
    target.kind === "current" ? (target.base ?? trunkOf(repository).then((trunk) => trunk?.ref ?? null)) : null,
    requireNoConflict(repository),
  ]);
  const operation = operationUnderWay(repository);
  const meanwhile = operation === null ? "" : `, with a ${operation} under way`;
  if (target.kind === "staged")
    return { base: head, to: "index", commits: [], scope: `staged changes${meanwhile}`, branch };

  const uncommitted: Comparison = {
    base: head,
    to: "worktree",
    commits: [],
    scope: `uncommitted changes${branch ? ` on ${branch}` : ""}${meanwhile}`,
    branch,
  };
  if (baseRef === null) {
    if (repository.shallow)
      throw new UserError(`This shallow clone has no default branch to compare with. ${DEEPEN} Or pass --base.`);
    if (head !== null && (await mayHaveOwnCommits(repository, head, branch))) throw new UserError(NO_TRUNK);
    return uncommitted;
  }
  const baseName = nameOf(baseRef);
  const tip = target.base === undefined ? baseRef : await requireCommit(repository, baseRef);
  if (head === null && target.base === undefined) return uncommitted;
  // What a merge is bringing in from the base is no part of the change.
  const heads = operation === "merge" ? ["HEAD", "MERGE_HEAD"] : ["HEAD"];
  const base = head && (await mergeBase(repository, tip, heads, baseName));
  if (base === null) throw unrelated(baseName, "HEAD");
  if (baseName === branch && operation !== "rebase") return uncommitted;
  const { against, ...start } = startOf(await stackOf(repository, branch, heads), base, baseName, target.base);
  return {
    ...start,
    to: "worktree",
    commits: start.base === head ? [] : [`${start.base}..${head}`],
    scope: `working tree of ${branch ?? "detached HEAD"} against ${against}${meanwhile}`,
    branch,
  };
}

/** A stacked branch starts on its parent, unless the user has `named` a base that lies elsewhere. */
function startOf(
  stack: Stack | null,
  base: string,
  baseName: string,
  named: string | undefined,
): Pick<Comparison, "baseRef" | "stack"> & { base: string; against: string } {
  if (stack === null || (named !== undefined && base !== stack.fork))
    return { base, baseRef: named, against: `${baseName} (${short(base)})` };
  const against = `its parent ${nameOf(stack.ref)} (${short(stack.fork)}), under the rules of ${nameOf(stack.trunk)}`;
  return { base: stack.fork, baseRef: named, stack, against };
}

export function nameOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

/** With no trunk to go by, only a commit that every other branch holds is surely on it. */
async function mayHaveOwnCommits(repository: Repository, head: string, own: string | null): Promise<boolean> {
  const branches = await listBranches(repository);
  const others = branches.filter(({ branch }) => branch !== own);
  if (others.length === 0) return branches.length > 0;
  const lacking = await repository.ask(["for-each-ref", "--format=%(refname)", `--no-contains=${head}`]);
  const refs = new Set(lacking?.split("\n"));
  return others.some(({ ref }) => refs.has(ref));
}

async function range(repository: Repository, named: string | undefined, headRef: string): Promise<Comparison> {
  const baseRef = named ?? (await trunkOf(repository))?.ref;
  if (baseRef === undefined)
    throw new UserError(`No default branch was found to compare ${headRef} with. Name one with --base.`);
  const baseName = named ?? nameOf(baseRef);
  const [tip, head] = await Promise.all([requireCommit(repository, baseRef), requireCommit(repository, headRef)]);
  const base = await mergeBase(repository, tip, [head], baseName);
  if (base === null) throw unrelated(baseName, headRef);
  const branch = await branchNamed(repository, headRef);
  const { against, ...start } = startOf(await stackOf(repository, branch, [head]), base, baseName, named);
  return {
    ...start,
    to: { commit: head },
    commits: [`${start.base}..${head}`],
    scope: `${headRef} (${short(head)}) against ${against}`,
    branch,
  };
}

async function pullRequest(
  repository: Repository,
  baseRef: string,
  headRef: string,
  { number, project, state, into, trunk }: PullRequest,
): Promise<Comparison> {
  const [tip, head] = await Promise.all([requireCommit(repository, baseRef), requireCommit(repository, headRef)]);
  const name = `${project}#${number}`;
  const base = await mergeBase(repository, tip, [head], into);
  if (base === null) throw unrelated(into, name);
  return {
    ...{ base, baseRef, trunkRef: trunk, to: { commit: head }, commits: [`${base}..${head}`] },
    scope: `${state === "open" ? "" : `${state} `}pull request ${name} (${short(head)}) against ${into} (${short(base)})`,
    // Its author's branch may have the name of one of the user's.
    branch: name.toLowerCase(),
  };
}

async function oneCommit(repository: Repository, ref: string): Promise<Comparison> {
  const commit = await requireCommit(repository, ref);
  // A shallow clone passes its oldest commit off as a root; only the raw object tells the truth.
  const header = (await repository.bytes(["cat-file", "commit", commit])).toString().split("\n\n")[0] ?? "";
  const parent = /^parent (\w+)$/m.exec(header)?.[1] ?? null;
  if (parent !== null && repository.shallow && (await findCommit(repository, parent)) === null) {
    throw new UserError(`This shallow clone lacks the parent of commit ${short(commit)}. ${DEEPEN}`);
  }
  return { base: parent, to: { commit }, commits: ["-1", commit], scope: `commit ${short(commit)}`, branch: null };
}

async function branchNamed(repository: Repository, ref: string): Promise<string | null> {
  const name = await repository.ask(["rev-parse", "--verify", "--quiet", "--symbolic-full-name", ref]);
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(name ?? "")?.[1] ?? null;
}

export function findCommit(repository: Repository, ref: string): Promise<string | null> {
  if (ref.startsWith("-") || ref.startsWith("^")) return Promise.resolve(null);
  return repository.ask(["rev-parse", "--verify", "--quiet", `${ref}^{commit}`]);
}

async function requireCommit(repository: Repository, ref: string): Promise<string> {
  const commit = await findCommit(repository, ref);
  if (commit !== null) return commit;
  if (repository.shallow) throw new UserError(`This shallow clone has no commit "${ref}". ${DEEPEN}`);
  throw new UserError(`Unknown ref "${ref}". Name a branch, tag or commit of this repository, or fetch it first.`);
}

async function mergeBase(repository: Repository, tip: string, heads: string[], name: string): Promise<string | null> {
  const base = await repository.ask(["merge-base", tip, ...heads]);
  if (base === null && repository.shallow) {
    throw new UserError(`This shallow clone lacks the merge base with ${name}. ${DEEPEN}`);
  }
  return base;
}

function unrelated(base: string, head: string): UserError {
  return new UserError(`${base} and ${head} share no commit. Choose another --base.`);
}

function short(commit: string): string {
  return commit.slice(0, 9);
}

export async function commitMessages(repository: Repository, comparison: Comparison): Promise<string[]> {
  if (comparison.commits.length === 0) return [];
  const format = ["--reverse", "--no-merges", "--encoding=UTF-8", "--format=%B%x00"];
  const records = await repository.fields(["rev-list", ...format, ...comparison.commits, "--"]);
  return records.map((record) => record.replace(/^\s*commit \w+\n/, "").trim()).filter(Boolean);
}
