import { nullIfUserError } from "../errors";
import { NO_POLICY, POLICY_FILE, type Policy, parsePolicy } from "../settings/policy";
import { captureGit, type GitCapture } from "./capture-git";
import { capturePatch } from "./capture-patch";
import { type Comparison, commitMessages, findCommit, resolveComparison } from "./comparison";
import { type GitProgram, openRepository, type Repository } from "./git";
import { listTree, readTexts, type TreeEntry } from "./git-objects";
import { withLoneLockFiles } from "./manifest";
import { type CapturedFile, type GitTarget, isGitTarget, type NamedText, type Subject } from "./model";
import { readReviewRules } from "./review-rules";

export type TargetRequest = GitTarget | { kind: "patch"; name: string; bytes: Uint8Array };

export interface Surroundings {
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
  /** Null for a patch outside any repository. */
  repository: Repository | null;
  /** Null for a patch. */
  comparison: Comparison | null;
  policy: Policy;
  files: CapturedFile[];
  rules: NamedText[];
  commitMessages: string[];
  /** Whether the files have changed since. Quicker than `currentIdentity`, since it keeps the base. */
  hasChanged(): Promise<boolean>;
}

export async function capture(
  around: Surroundings,
  folder: string,
  target: TargetRequest,
  paths: string[],
): Promise<Capture> {
  const found = await (target.kind === "patch"
    ? fromPatch(around, folder, target, paths)
    : fromGit(around, folder, target, paths));
  const scope = paths.length === 0 ? found.scope : `${found.scope}, only ${paths.join(", ")}`;
  return { ...found, scope, files: withLoneLockFiles(found.files) };
}

/** The identity that a subject has now; null if it cannot change. */
export async function currentIdentity(around: Surroundings, subject: Subject): Promise<string | null> {
  const { root, target } = subject;
  if (root === null || !isGitTarget(target) || target.kind === "commit") return null;
  const repository = await openRepository(around.git, root);
  const comparison = await resolveComparison(repository, target);
  const tree = comparison.base === null ? [] : await listTree(repository, comparison.base, [POLICY_FILE]);
  return (await readChange(around, repository, comparison, subject, tree)).id;
}

/** Whether the working tree holds what was reviewed. Outside --path too, it must hold the same commit or index. */
export async function isWorkingTree(
  around: Surroundings,
  subject: Subject,
  { id, base }: { id: string; base: string | null },
  exclude: readonly string[],
): Promise<boolean> {
  const { root, target, paths } = subject;
  if (root === null || !isGitTarget(target)) return false;
  const repository = await openRepository(around.git, root);
  const identity = async (to: Comparison["to"], only: string[]): Promise<string> =>
    (await captureGit(repository, { base, to }, { ...subject, paths: only }, { exclude, dataDir: around.dataDir })).id;
  if ((await identity("worktree", paths)) !== id) return false;
  if (paths.length === 0 || target.kind === "current") return true;
  return (await identity("worktree", [])) === (await identity((await resolveComparison(repository, target)).to, []));
}

async function readChange(
  { dataDir }: Surroundings,
  repository: Repository,
  comparison: Comparison,
  subject: Subject,
  baseTree: TreeEntry[],
): Promise<GitCapture & { policy: Policy }> {
  const policy = await readPolicy(repository, baseTree);
  return { ...(await captureGit(repository, comparison, subject, { exclude: policy.exclude, dataDir })), policy };
}

async function fromGit(around: Surroundings, folder: string, target: GitTarget, paths: string[]): Promise<Capture> {
  const repository = await openRepository(around.git, folder);
  const subject: Subject = { root: repository.root, target, paths, prefix: repository.prefix };
  const comparison = await resolveComparison(repository, target);
  const [baseTree, messages] = await Promise.all([
    comparison.base === null ? [] : listTree(repository, comparison.base),
    commitMessages(repository, comparison),
  ]);
  const change = await readChange(around, repository, comparison, subject, baseTree);
  const files = await change.files();
  const rules = await readReviewRules(repository, baseTree, pathsOf(files));
  const { scope, branch, base } = comparison;
  const hasChanged = async (): Promise<boolean> =>
    typeof comparison.to === "string" &&
    (await readChange(around, repository, comparison, subject, baseTree)).id !== change.id;
  return {
    id: change.id,
    subject,
    scope,
    branch,
    base,
    repository,
    comparison,
    policy: change.policy,
    files,
    rules,
    commitMessages: messages,
    hasChanged,
  };
}

/** A patch needs no repository. Inside one, it is held to the policy and rules at HEAD. */
async function fromPatch(
  around: Surroundings,
  folder: string,
  { name, bytes }: { name: string; bytes: Uint8Array },
  paths: string[],
): Promise<Capture> {
  const { repository, head = null, tree = [], policy = NO_POLICY } = (await repositoryAt(around, folder)) ?? {};
  const subject: Subject = { root: repository?.root ?? null, target: { kind: "patch", name }, paths, prefix: "" };
  const patch = await capturePatch(name, bytes, subject, policy.exclude);
  const rules = repository ? await readReviewRules(repository, tree, pathsOf(patch.files)) : [];
  return {
    ...patch,
    subject,
    scope: `patch ${name}`,
    branch: null,
    base: head,
    repository: repository ?? null,
    comparison: null,
    policy,
    rules,
    hasChanged: async () => false,
  };
}

/** The repository around a folder, as of `ref`; null if there is none. */
export async function repositoryAt(
  around: Surroundings,
  folder: string,
  ref = "HEAD",
): Promise<{ repository: Repository; head: string | null; tree: TreeEntry[]; policy: Policy } | null> {
  const repository = await openRepository(around.git, folder).catch(nullIfUserError);
  if (repository === null) return null;
  const head = await findCommit(repository, ref);
  const tree = head ? await listTree(repository, head) : [];
  return { repository, head, tree, policy: await readPolicy(repository, tree) };
}

async function readPolicy(repository: Repository, tree: TreeEntry[]): Promise<Policy> {
  const [file] = await readTexts(
    repository,
    tree.filter(({ path }) => path === POLICY_FILE),
  );
  return file ? parsePolicy(file.text) : NO_POLICY;
}

function pathsOf(files: CapturedFile[]): string[] {
  return files.flatMap(({ path, aside }) => (aside === "excluded" ? [] : [path]));
}
