import { existsSync, lstatSync } from "node:fs";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Comparison } from "./comparison";
import type { Repository } from "./git";
import { LINK_MODE } from "./git-objects";
import { LIMITS } from "./limits";

/** One version of a file as git lists it. Without an `id`, its content is in the working tree. */
export interface Entry {
  /** Null for an untracked file, whose mode only the disk knows. */
  mode: string | null;
  id: string | null;
}

export interface ListedChange {
  path: string;
  oldPath: string | null;
  tracked: boolean;
  before: Entry | null;
  after: Entry | null;
}

const RAW = ["--raw", "-r", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
const MOST_RENAMES = 2000;
const RENAMES = ["-M", `-l${MOST_RENAMES}`];
const STAGED = ["--cached", "--ita-invisible-in-index"];
const UNTRACKED = ["ls-files", "--others", "--exclude-standard", "-z"];

/**
 * The files that may differ. In the working tree, a file that was only touched is among them.
 * `mayMove` says which paths can be an end of a rename that git was not told of.
 */
export async function listChanges(
  repository: Repository,
  { base, to }: Pick<Comparison, "base" | "to">,
  mayMove: (path: string) => boolean = () => false,
): Promise<ListedChange[]> {
  const from = base ?? (await emptyObject(repository, "tree"));
  const changes =
    to === "worktree"
      ? await withRenames(repository, from, await inWorkingTree(repository, from), mayMove)
      : to === "index"
        ? await rawDiff(repository, "diff-index", ...RENAMES, ...STAGED, from)
        : await rawDiff(repository, "diff-tree", ...RENAMES, from, to.commit);
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Each path that the index has otherwise than `head`, from the index to the disk, if those two may differ too. */
export async function listStagedAndEdited(repository: Repository, head: string | null): Promise<ListedChange[]> {
  const staged = await rawDiff(repository, "diff-index", ...STAGED, head ?? (await emptyObject(repository, "tree")));
  if (staged.length === 0) return [];
  const paths = new Set(staged.map(({ path }) => path));
  const [edited, untracked] = await Promise.all([
    rawDiff(repository, "diff-files"),
    staged.some(({ after }) => after === null) ? repository.fields(UNTRACKED) : [],
  ]);
  return [...edited, ...untracked.map((name) => onDisk(name, null))].filter(({ path }) => paths.has(path));
}

async function rawDiff(repository: Repository, command: string, ...args: string[]): Promise<ListedChange[]> {
  return parseRaw(await repository.fields([command, ...RAW, ...args, "--"]));
}

async function emptyObject(repository: Repository, type: "tree" | "blob"): Promise<string> {
  return (await repository.bytes(["hash-object", "-t", type, "--stdin"])).toString().trim();
}

/** Without renames: to find those git hashes working files, and then prints ids of objects that it does not have. */
async function inWorkingTree(repository: Repository, from: string): Promise<ListedChange[]> {
  const [tracked, untracked] = await Promise.all([
    rawDiff(repository, "diff-index", from),
    repository.fields(UNTRACKED),
  ]);
  const changes = new Map(tracked.map((change) => [change.path, change]));
  for (const name of [...untracked, ...(await inOtherCase(repository, tracked))]) {
    // After "git rm --cached" a file is both deleted and untracked.
    const change = onDisk(name, changes.get(name.replace(/\/$/, ""))?.before ?? null);
    changes.set(change.path, change);
  }
  return [...changes.values()];
}

/** A final slash marks a repository inside this one. */
function onDisk(name: string, before: Entry | null): ListedChange {
  const path = name.replace(/\/$/, "");
  return { path, oldPath: null, tracked: before !== null, before, after: { mode: null, id: null } };
}

/** With core.ignoreCase on a disk that minds case, git sees a.js go and does not see A.js come. */
async function inOtherCase(repository: Repository, tracked: ListedChange[]): Promise<string[]> {
  const gone = new Set(tracked.flatMap(({ path, after }) => (after ? [] : [path.toLowerCase()])));
  if (gone.size === 0 || (await repository.ask(["config", "--bool", "core.ignoreCase"])) !== "true") return [];
  const untracked = await repository.fields(["-c", "core.ignoreCase=false", ...UNTRACKED]);
  return untracked.filter((path) => gone.has(path.toLowerCase()));
}

/** Joins each deleted file with the new one that git would take for its rename, once all is staged. */
async function withRenames(
  repository: Repository,
  from: string,
  changes: ListedChange[],
  mayMove: (path: string) => boolean,
): Promise<ListedChange[]> {
  const deleted = new Map(changes.flatMap((change) => (change.after ? [] : [[change.path, change] as const])));
  if (deleted.size === 0) return changes;
  const added = new Map(changes.flatMap((change) => (change.before ? [] : [[change.path, change] as const])));
  const strays = [...added.values()].filter(({ path, tracked }) => !tracked && mayMove(path));
  if (strays.length === 0 && ![...added.values()].some(({ tracked }) => tracked)) return changes;

  const command = ["diff-index", ...RAW, ...RENAMES, "--diff-filter=R", from, "--"];
  const renames = parseRaw(await withAdded(repository, strays.length > MOST_RENAMES ? [] : strays, command));
  const joined = new Map(changes.map((change) => [change.path, change]));
  for (const { path, oldPath } of renames) {
    const [source, target] = [deleted.get(oldPath ?? ""), added.get(path)];
    if (!source || !target || !(target.tracked || mayMove(source.path))) continue;
    joined.delete(source.path);
    joined.set(path, { ...target, oldPath, before: source.before });
  }
  return [...joined.values()];
}

/** Runs a command on a copy of the index that also names these files. No object is written. */
async function withAdded(repository: Repository, files: ListedChange[], command: string[]): Promise<string[]> {
  if (files.length === 0) return repository.fields(command);
  const [index, blob] = await Promise.all([
    repository.ask(["rev-parse", "--git-path", "index"]),
    emptyObject(repository, "blob"),
  ]);
  const rows = files.flatMap(({ path }) => {
    const stats = lstatSync(join(repository.root, path), { throwIfNoEntry: false });
    if (stats === undefined || stats.isDirectory() || stats.size > LIMITS.fileBytes) return [];
    return `${stats.isSymbolicLink() ? LINK_MODE : "100644"} ${blob}\t${path}\0`;
  });
  const folder = await mkdtemp(join(tmpdir(), "cross-review-"));
  try {
    const copy = join(folder, "index");
    const original = resolve(repository.root, index ?? "");
    if (existsSync(original)) await copyFile(original, copy);
    await repository.withIndex(copy, ["update-index", "-z", "--index-info"], rows.join(""));
    return await repository.withIndex(copy, command);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function parseRaw(fields: string[]): ListedChange[] {
  const changes: ListedChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, newMode, oldId, newId, status = ""] = (fields[at++] as string).slice(1).split(" ");
    const oldPath = status.startsWith("R") ? (fields[at++] as string) : null;
    const path = fields[at++] as string;
    changes.push({ path, oldPath, tracked: true, before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return changes;
}

function entry(mode = "", id = ""): Entry | null {
  return /^0+$/.test(mode) ? null : { mode, id: /^0+$/.test(id) ? null : id };
}

/** The paths that a filter encrypts in git and leaves in plain text on disk. */
export async function encryptedPaths(repository: Repository, paths: string[]): Promise<Set<string>> {
  const encrypts = /crypt|sops|strongbox/i;
  if (!repository.filters.some((name) => encrypts.test(name))) return new Set();
  const input = paths.map((path) => `${path}\0`).join("");
  const fields = await repository.fields(["check-attr", "-z", "--stdin", "filter"], input);
  return new Set(fields.filter((_, at) => at % 3 === 0 && encrypts.test(fields[at + 2] ?? "")));
}
