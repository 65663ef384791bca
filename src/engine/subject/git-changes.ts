import type { Comparison } from "./comparison";
import type { Repository } from "./git";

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

const RAW = [
  "--raw",
  "-r",
  "-z",
  "--no-abbrev",
  "-M",
  "-l2000",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=none",
];

/** The files that may differ. In the working tree, a file that was only touched is among them. */
export async function listChanges(
  repository: Repository,
  { base, to }: Pick<Comparison, "base" | "to">,
): Promise<ListedChange[]> {
  const from = base ?? (await repository.bytes(["hash-object", "-t", "tree", "--stdin"])).toString().trim();
  const command =
    typeof to === "object"
      ? ["diff-tree", ...RAW, from, to.commit]
      : ["diff-index", ...RAW, ...(to === "index" ? ["--cached", "--ita-invisible-in-index"] : []), from];
  const [raw, untracked] = await Promise.all([
    repository.fields([...command, "--"]),
    to === "worktree" ? repository.fields(["ls-files", "--others", "--exclude-standard", "-z"]) : [],
  ]);

  const changes = new Map(parseRaw(raw).map((change) => [change.path, change]));
  for (const name of untracked) {
    // A final slash marks a repository inside this one.
    const path = name.replace(/\/$/, "");
    // After "git rm --cached" a file is both deleted and untracked.
    const before = changes.get(path)?.before ?? null;
    changes.set(path, { path, oldPath: null, tracked: before !== null, before, after: { mode: null, id: null } });
  }
  return [...changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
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
