// Where in a repository's history a change is, to tell which earlier work it goes on with.

import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeText } from "../base/bytes";
import { nullIfUserError } from "../base/errors";
import type { Capture } from "./capture";
import { findCommit, trunkOf } from "./comparison";
import type { Repository } from "./git";
import { LIMITS } from "./limits";
import { readLimited } from "./read-limited";

const MOST_COMMITS = 5000;
const MOST_REFLOG_ENTRIES = 500;

export interface LineOfWork {
  /** The commits that the trunk lacks, and those that were amended or rebased into them. */
  commits: Set<string>;
  /** The commits that an amend or a rebase has replaced with these, or with a lone commit. */
  replaced: Set<string>;
  /** Those, and the ones that were picked or committed anew to make them. */
  sources: Set<string>;
  /** The trunk's short name, and the commit at which the work left it. */
  trunk: string | null;
  fork: string | null;
  /** When the branch was made, in milliseconds since 1970; 0 if git does not tell. */
  branchSince: number;
}

export const NO_LINE: LineOfWork = {
  commits: new Set(),
  replaced: new Set(),
  sources: new Set(),
  trunk: null,
  fork: null,
  branchSince: 0,
};

/** The commit that is checked out, or that is reviewed. */
export async function headOf({ repository, comparison }: Capture): Promise<string | null> {
  if (repository === null || comparison === null) return null;
  return typeof comparison.to === "object" ? comparison.to.commit : findCommit(repository, "HEAD");
}

/** A lone commit or a patch is on no line: reviewing one answers for no other, but for its own earlier versions. */
export async function lineOfWork(
  { repository, subject, branch, base }: Capture,
  head: string | null,
): Promise<LineOfWork> {
  const { kind } = subject.target;
  if (repository === null || head === null) return NO_LINE;
  const moves = await readReflog(repository, "HEAD");
  if (kind === "commit") return { ...NO_LINE, ...earlierVersions([head], moves) };
  const ref = branch === null ? (kind === "range" ? null : "HEAD") : `refs/heads/${branch}`;
  const [trunk, reflog] = await Promise.all([trunkOf(repository), ref === null ? [] : readReflog(repository, ref)]);
  // HEAD's log also holds all that was checked out before.
  const arrival = branch === null ? reflog.findIndex(({ message }) => message.startsWith("checkout: ")) : -1;
  const tips = [head, ...(arrival === -1 ? reflog : reflog.slice(0, arrival + 1)).map(({ commit }) => commit)];
  const ends = [trunk?.ref, kind === "staged" && trunk ? null : base].flatMap((end) => (end ? `^${end}` : []));
  const [commits, fork, branchSince] = await Promise.all([
    repository.bytes(
      ["rev-list", `--max-count=${MOST_COMMITS}`, "--ignore-missing", "--stdin"],
      `${[...tips, ...ends].join("\n")}\n`,
    ),
    trunk && repository.ask(["merge-base", trunk.ref, head]),
    branch === null || ref === null ? 0 : madeAt(repository, ref, reflog),
  ]);
  const own = commits.toString().match(/\w+/g) ?? [];
  const earlier = earlierVersions(own, moves);
  return {
    commits: new Set([...own, ...earlier.replaced]),
    ...earlier,
    trunk: trunk?.branch ?? null,
    fork,
    branchSince,
  };
}

/** HEAD's log tells how commits were made, on whichever branch that was. */
function earlierVersions(commits: string[], moves: ReflogEntry[]): Pick<LineOfWork, "replaced" | "sources"> {
  const [replaced, sources] = [new Set(commits), new Set(commits)];
  for (const [index, { commit, message, authorship }] of moves.entries()) {
    if (!sources.has(commit)) continue;
    const older = moves.slice(index + 1);
    const before = /^(rebase|pull)[^:]*\(finish\)/.test(message)
      ? older[older.findIndex((move) => /^(rebase|pull)[^:]*\(start\)/.test(move.message)) + 1]
      : message.startsWith("commit (amend)") && older[0];
    if (before) sources.add(before.commit);
    if (before && replaced.has(commit)) replaced.add(before.commit);
    // Git does not log what it picked, but the copy keeps its author, date and subject.
    if (/^(cherry-pick|[^:]*\((cherry-pick|pick|edit|continue|squash|fixup)\)):/.test(message))
      for (const move of older) if (move.authorship === authorship) sources.add(move.commit);
    if (message.startsWith("commit: ") && older[0]?.message.startsWith("reset: ") && older[1])
      sources.add(older[1].commit);
  }
  for (const commit of commits) replaced.delete(commit);
  return { replaced, sources };
}

interface ReflogEntry {
  commit: string;
  time: number;
  message: string;
  authorship: string;
}

/** Newest first. */
async function readReflog(repository: Repository, ref: string): Promise<ReflogEntry[]> {
  const format = ["--date=unix", "--format=%H %gd %gs%x00%ae %at %s", `--max-count=${MOST_REFLOG_ENTRIES}`];
  const log = await repository.ask(["log", "--walk-reflogs", ...format, ref, "--"]);
  return [...(log ?? "").matchAll(/^(\w+) \S*@\{(\d+)\} ?(.*)\0(.*)$/gm)].map(
    ([, commit = "", seconds, message = "", authorship = ""]) => ({
      commit,
      time: Number(seconds) * 1000,
      message,
      authorship,
    }),
  );
}

/** A branch's log goes with the branch. Its first entry has whole seconds, and its file, where there is one, is finer. */
async function madeAt(repository: Repository, ref: string, reflog: ReflogEntry[]): Promise<number> {
  const first = reflog.at(-1);
  if (!first?.message.startsWith("branch: ") && !first?.message.startsWith("clone: ")) return 0;
  const file = await repository.ask(["rev-parse", "--git-path", `logs/${ref}`]);
  const born = await stat(resolve(repository.root, file ?? "")).then(
    ({ birthtimeMs }) => birthtimeMs,
    () => 0,
  );
  // Expiring old entries writes the file anew, long after its first entry.
  return born - first.time < 2000 ? Math.max(born, first.time) : first.time;
}

/** Those of these commits that the repository has. */
export async function knownCommits(repository: Repository, commits: readonly string[]): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const rows = await repository.bytes(["cat-file", "--batch-check"], `${commits.join("\n")}\n`);
  return new Set(rows.toString().match(/^\w+(?= commit )/gm));
}

/** A repository that is gone from its folder may have been moved. */
export function isGone(root: string): boolean {
  return !existsSync(root);
}

/** Unmasked, so only for comparing. Null if it cannot be read. */
export function readWorkingFile(root: string, path: string): Promise<string | null> {
  return readLimited(path, resolve(root, path), LIMITS.fileBytes).then(decodeText, nullIfUserError);
}
