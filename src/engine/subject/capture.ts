import { decodeText } from "../base/bytes";
import { nullIfUserError } from "../base/errors";
import { listed } from "../base/format";
import { NO_POLICY, type PathRule, POLICY_FILE, type Policy } from "../model/policy";
import { type CapturedFile, type FileDiff, type GitTarget, isGitTarget, type Subject } from "../model/subject";
import { stricterOf } from "../settings/policy";
import { captureGit } from "./capture-git";
import { capturePatch } from "./capture-patch";
import { type Comparison, commitMessages, findCommit, resolveComparison } from "./comparison";
import { asideByName, splitPaths } from "./file-kinds";
import { type GitProgram, openRepository, type Repository } from "./git";
import { listStagedAndEdited } from "./git-changes";
import { readContents } from "./git-contents";
import { listTree, type TreeEntry } from "./git-objects";
import { requireGitsOwn } from "./other-systems";
import { overlookedEdits } from "./overlooked";
import { type PolicyInForce, policyInForce } from "./policy-in-force";
import { intentOf, type Said } from "./pull-request/intent";
import { namesIn } from "./rules/coverage";
import { NO_RULES, type RulesAsRead, readReviewRules } from "./rules/read";
import type { Stack } from "./stack";

const WHILE_MENDED = `, with all but ${POLICY_FILE} withheld until its mending is on the default branch`;

export type TargetRequest =
  | GitTarget
  | (Extract<GitTarget, { kind: "range" }> & { said: Said })
  | { kind: "patch"; name: string; bytes: Uint8Array };

export interface Environment {
  git: GitProgram;
  dataDir: string;
  /** The user's setting for text that is not UTF-8. */
  encoding(): string | null;
  /** What an editor shows of a document that it has open. */
  openText(file: string): string | undefined;
}

/** A subject as it was read: not masked yet, and never stored. */
export interface Capture {
  id: string;
  subject: Subject;
  scope: string;
  branch: string | null;
  /** The commit that the change is against; for a patch, HEAD. */
  base: string | null;
  /** The files of that commit. */
  baseTree: TreeEntry[];
  /** Null for a patch outside any repository. */
  repository: Repository | null;
  /** Null for a patch. */
  comparison: Comparison | null;
  /** The branch is stacked, but is compared with the trunk all the same. */
  parentTakenIn?: Stack;
  policy: Policy;
  files: CapturedFile[];
  rules: RulesAsRead;
  /** A pull request's title and description come first. */
  commitMessages: string[];
  notes?: string[];
  /** Whether the files have changed since. Quicker than `currentIdentity`, since it keeps the base. */
  hasChanged(): Promise<boolean>;
}

export async function capture(
  environment: Environment,
  folder: string,
  target: TargetRequest,
  paths: string[],
): Promise<Capture> {
  const found = await (target.kind === "patch"
    ? fromPatch(environment, folder, target, paths)
    : "said" in target
      ? fromPullRequest(environment, folder, target, paths)
      : fromGit(environment, folder, target, paths));
  const narrowed = Object.entries(splitPaths(paths)).flatMap(([word, globs]) =>
    globs.length === 0 ? [] : `${word} ${globs.join(", ")}`,
  );
  return { ...found, scope: [found.scope, ...narrowed].join(", ") };
}

/** The identity that a subject has now; null if it cannot change. */
export async function currentIdentity(environment: Environment, subject: Subject): Promise<string | null> {
  const { root, target } = subject;
  if (root === null || !isGitTarget(target) || target.kind === "commit") return null;
  const repository = await openRepository(environment.git, root);
  const comparison = await resolveComparison(repository, target);
  const { exclude } = await policyInForce(repository, comparison);
  return (await captureGit(repository, comparison, subject, { exclude, dataDir: environment.dataDir })).id;
}

/** The stricter of a stored review's policy and today's. */
export async function policyNow(environment: Environment, subject: Subject, stored: Policy): Promise<Policy> {
  const now = await inForceNow(environment, subject);
  return now === null ? stored : stricterOf(stored, now.policy);
}

/** Null if the subject's repository is gone. */
export async function inForceNow(environment: Environment, { root, target }: Subject): Promise<PolicyInForce | null> {
  const repository = root === null ? null : await openRepository(environment.git, root).catch(nullIfUserError);
  if (repository === null) return null;
  // The review's refs may be gone, and the default branch still has its say.
  const comparison = isGitTarget(target) ? await resolveComparison(repository, target).catch(nullIfUserError) : null;
  const sides = comparison ?? { base: await findCommit(repository, "HEAD"), to: null };
  return policyInForce(repository, sides);
}

/** The files of a working-tree review that the next commit would hold otherwise than both the disk and HEAD do. */
export async function stagedDifferences(environment: Environment, subject: Subject): Promise<string[]> {
  const { root, target } = subject;
  if (root === null || target.kind !== "current") return [];
  const repository = await openRepository(environment.git, root);
  const candidates = await listStagedAndEdited(repository, await findCommit(repository, "HEAD"));
  if (candidates.length === 0) return [];
  const { exclude } = await policyInForce(repository, await resolveComparison(repository, target));
  const aside = asideByName(subject, exclude);
  const inScope = candidates.filter((change) => aside(change) !== "excluded");
  const differing = (await readContents(repository, inScope)).filter(
    ({ before, after }) => before?.mode !== after?.mode || before?.stamp !== after?.stamp,
  );
  return [...new Set(differing.map(({ path }) => path))].sort();
}

/** Whether the working tree holds what was reviewed. Outside --path too, it must hold the same commit or index. */
export async function isWorkingTree(
  environment: Environment,
  subject: Subject,
  { id, base }: { id: string; base: string | null },
): Promise<boolean> {
  const { root, target, paths } = subject;
  if (root === null || !isGitTarget(target)) return false;
  const repository = await openRepository(environment.git, root);
  const comparison = await resolveComparison(repository, target);
  const { exclude } = await policyInForce(repository, { ...comparison, base });
  const identity = async (to: Comparison["to"], only: string[]): Promise<string> =>
    (await captureGit(repository, { base, to }, { ...subject, paths: only }, { exclude, dataDir: environment.dataDir }))
      .id;
  if ((await identity("worktree", paths)) !== id) return false;
  if (paths.length === 0 || target.kind === "current") return true;
  return (await identity("worktree", [])) === (await identity(comparison.to, []));
}

async function fromGit(environment: Environment, folder: string, target: GitTarget, paths: string[]): Promise<Capture> {
  const repository = await openRepository(environment.git, folder);
  await requireGitsOwn(repository);
  const subject: Subject = { root: repository.root, target, paths, prefix: repository.prefix };
  const comparison = await resolveComparison(repository, target);
  const { branch, base, to, stack } = comparison;
  const aside = asideByName(subject, []);
  const inScope = (path: string): boolean => aside({ path, oldPath: null, tracked: true }) !== "excluded";
  const [baseTree, messages, inForce, overlooked] = await Promise.all([
    base === null ? [] : listTree(repository, base),
    commitMessages(repository, comparison),
    policyInForce(repository, comparison),
    to === "worktree" ? overlookedEdits(repository, inScope) : [],
  ]);
  const { policy, exclude, isBeingMended } = inForce;
  const rulesTree = stack ? await listTree(repository, stack.trunkBase) : baseTree;
  const reading = { exclude, withhold: policy.exclude, encoding: environment.encoding(), dataDir: environment.dataDir };
  const change = await captureGit(repository, comparison, subject, reading);
  const files = await change.files();
  const without =
    overlooked.length === 0 ? "" : `, without the edits that git is told to overlook in ${listed(overlooked, 3)}`;
  return {
    id: change.id,
    subject,
    scope: comparison.scope + without + (isBeingMended ? WHILE_MENDED : ""),
    branch,
    base,
    baseTree,
    repository,
    comparison,
    policy,
    files,
    rules: await readReviewRules(repository, rulesTree, namesUnderReview(files), inForce),
    commitMessages: messages,
    hasChanged: async () =>
      typeof to === "string" && (await captureGit(repository, comparison, subject, reading)).id !== change.id,
  };
}

async function fromPullRequest(
  environment: Environment,
  folder: string,
  { said, ...target }: Extract<TargetRequest, { said: Said }>,
  paths: string[],
): Promise<Capture> {
  const found = await fromGit(environment, folder, target, paths);
  const { text, notes } = intentOf(said);
  return { ...found, notes, commitMessages: [text, ...found.commitMessages] };
}

/** A patch needs no repository. Inside one, its base is HEAD. */
async function fromPatch(
  environment: Environment,
  folder: string,
  { name, bytes }: { name: string; bytes: Uint8Array },
  paths: string[],
): Promise<Capture> {
  const repository = await openRepository(environment.git, folder).catch(nullIfUserError);
  const base = repository && (await findCommit(repository, "HEAD"));
  const subject: Subject = { root: repository?.root ?? null, target: { kind: "patch", name }, paths, prefix: "" };
  const { policy, exclude, isBeingMended, ...forRules } =
    repository === null
      ? { policy: NO_POLICY, exclude: [], excludedRules: [], rules: [], isBeingMended: false }
      : await policyInForce(repository, { base, to: { patch: await policyDiffs(name, bytes, subject) } });
  const patch = await capturePatch(
    name,
    bytes,
    subject,
    { exclude, withhold: policy.exclude, encoding: environment.encoding() },
    repository,
  );
  const baseTree = repository && base ? await listTree(repository, base) : [];
  const rules = repository
    ? await readReviewRules(repository, baseTree, namesUnderReview(patch.files), forRules)
    : NO_RULES;
  return {
    ...patch,
    subject,
    scope: `patch ${name}${isBeingMended ? WHILE_MENDED : ""}`,
    branch: null,
    base,
    baseTree,
    repository,
    comparison: null,
    policy,
    rules,
    hasChanged: async () => false,
  };
}

/** What a patch does to the policy file. */
async function policyDiffs(name: string, bytes: Uint8Array, subject: Subject): Promise<FileDiff[]> {
  if (!decodeText(bytes).includes(POLICY_FILE)) return [];
  const { files } = await capturePatch(name, bytes, { ...subject, paths: [POLICY_FILE] }, { exclude: [] }, null);
  return files.flatMap(({ path, diff }) => (path === POLICY_FILE && diff ? [diff] : []));
}

/**
 * The repository around a folder; null if there is none. A broken policy is refused, unless `ref` names the base:
 * then it lets nothing out but the policy file, so that the review of its mending can be imported.
 */
export async function repositoryAt(
  environment: Environment,
  folder: string,
  ref?: string,
): Promise<{
  repository: Repository;
  head: string | null;
  tree: TreeEntry[];
  policy: Policy;
  rules: PathRule[];
} | null> {
  const repository = await openRepository(environment.git, folder).catch(nullIfUserError);
  if (repository === null) return null;
  const head = await findCommit(repository, ref ?? "HEAD");
  const [tree, { policy, rules }] = await Promise.all([
    head ? listTree(repository, head) : [],
    policyInForce(repository, { base: head, to: null }, ref !== undefined),
  ]);
  return { repository, head, tree, policy, rules };
}

function namesUnderReview(files: CapturedFile[]): string[] {
  return namesIn(files.filter(({ aside, unread }) => aside === null || unread));
}
