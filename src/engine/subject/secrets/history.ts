// What each commit of a range adds and removes, for secrets that the range as a whole no longer shows.

import { decodeText, splitLines } from "../../base/bytes";
import { UserError } from "../../base/errors";
import { yieldToEventLoop } from "../../base/event-loop";
import { formatBytes } from "../../base/format";
import type { FileDiff, Hunk } from "../../model/subject";
import type { Capture } from "../capture";
import { asideByName, hasBinaryName } from "../file-kinds";
import type { Repository } from "../git";
import { objectSizes, readObjects } from "../git-objects";
import { LIMITS } from "../limits";
import { policyInForce } from "../policy-in-force";
import { canSendMasked } from "./secret-files";

const MOST_VERSIONS = 100_000;
const MOST_BYTES = 2_000_000_000;
const BATCH_BYTES = 32_000_000;
/** A name can stand a few lines above its value. */
const LINES_AROUND = 4;

/** A file as one commit has it. A merge has several `parents`. */
interface Version {
  commit: string;
  path: string;
  oldPath: string | null;
  id: string | null;
  parents: string[];
}

export interface CommitDiff {
  commit: string;
  diff: FileDiff;
  /** Whether peers may see its lines, masked. */
  isShown: boolean;
}

/** Oldest first. The diffs are rough: a line counts as added if the file did not have it anywhere. */
export async function* commitDiffs({ repository, comparison, subject, policy }: Capture): AsyncGenerator<CommitDiff> {
  if (!repository || !comparison?.commits.length || subject.target.kind === "commit") return;
  const commits = await repository.bytes(["rev-list", "--reverse", "--topo-order", ...comparison.commits, "--"]);
  // What only the change itself excludes is searched all the same.
  const { exclude } = policy.exclude.length === 0 ? policy : await policyInForce(repository, comparison);
  const aside = asideByName(subject, exclude, policy.exclude);
  const versions = (await listVersions(repository, commits.toString())).filter(
    (version) => !hasBinaryName(version.path) && aside(version) !== "excluded",
  );
  if (versions.length > MOST_VERSIONS) throw tooLong(`${MOST_VERSIONS} changes to files`);
  const idsOf = ({ id, parents }: Version): string[] => (id === null ? parents : [id, ...parents]);
  const sizes = await objectSizes(repository, [...new Set(versions.flatMap(idsOf))]);
  const bytesOf = (version: Version): number[] => idsOf(version).map((id) => sizes.get(id) ?? 0);
  const readable = versions.filter((version) => bytesOf(version).every((size) => size <= LIMITS.fileBytes));
  const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
  if (sum(readable.flatMap(bytesOf)) > MOST_BYTES) throw tooLong(`${formatBytes(MOST_BYTES)} of file versions`);

  let changedBytes = 0;
  for (const batch of batchesOf(readable, (version) => sum(bytesOf(version)))) {
    // The repository's own cache would keep every version.
    const objects = await readObjects({ ...repository, objects: new Map() }, batch.flatMap(idsOf));
    const linesOf = (id: string | null): string[] => {
      const text = id === null ? "" : decodeText(objects.get(id) as Buffer);
      return text.includes("\0") ? [] : splitLines(text);
    };
    for (const { commit, path, oldPath, id, parents } of batch) {
      await yieldToEventLoop();
      const hunks = roughHunks(parents.flatMap(linesOf), linesOf(id), parents.length > 1);
      changedBytes += sum(hunks.flatMap(({ lines }) => lines.map((line) => line.length)));
      if (changedBytes > LIMITS.bundleBytes) throw tooLong(`${formatBytes(LIMITS.bundleBytes)} of changed lines`);
      const reason = aside({ path, oldPath });
      yield {
        commit: commit.slice(0, 9),
        diff: { path, oldPath, change: "modified", header: [], hunks },
        isShown: reason === null || (reason === "secret file" && oldPath === null && canSendMasked(path)),
      };
    }
  }
}

function tooLong(limit: string): UserError {
  return new UserError(
    `The commits of this range are over the limit of ${limit}, so they cannot be searched for secrets. Choose a nearer --base, or narrow the review with --path.`,
  );
}

function* batchesOf(versions: Version[], bytesOf: (version: Version) => number): Generator<Version[]> {
  let [batch, bytes] = [[] as Version[], 0];
  for (const version of versions) {
    batch.push(version);
    bytes += bytesOf(version);
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  yield batch;
}

/** Of a merge, git lists the files that differ from all its parents. */
async function listVersions(repository: Repository, commits: string): Promise<Version[]> {
  const options = ["--stdin", "-r", "-z", "--raw", "--no-abbrev", "--root", "-c", "-M"];
  const fields = await repository.fields(["diff-tree", ...options], commits);
  const versions: Version[] = [];
  let commit = "";
  for (let at = 0; at < fields.length; ) {
    const field = fields[at++] as string;
    if (!field.startsWith(":")) {
      commit = field;
      continue;
    }
    const words = field.replace(/^:+/, "").split(" ");
    const sides = (words.length - 1) / 2;
    const ids = words.slice(sides, -1).map((id, side) => (words[side]?.startsWith("100") ? id : null));
    const oldPath = /^R\d+$/.test(words.at(-1) ?? "") ? (fields[at++] as string) : null;
    const id = ids.pop() ?? null;
    versions.push({ commit, oldPath, path: fields[at++] as string, id, parents: ids.filter((id) => id !== null) });
  }
  return versions;
}

/** The added lines in their surroundings, and then the removed ones. What a merge leaves out came from elsewhere. */
function roughHunks(before: string[], after: string[], isMerge: boolean): Hunk[] {
  const [had, has] = [new Set(before), new Set(after)];
  const hunks: Hunk[] = [];
  let shownTo = -1;
  for (const [index, line] of after.entries()) {
    if (had.has(line)) continue;
    const from = Math.max(0, shownTo, index - LINES_AROUND);
    if (from > shownTo) hunks.push({ oldStart: 1, newStart: from + 1, lines: [] });
    shownTo = index + LINES_AROUND + 1;
    hunks.at(-1)?.lines.push(...after.slice(from, shownTo).map((text) => (had.has(text) ? " " : "+") + text));
  }
  const removed = isMerge ? [] : before.filter((line) => !has.has(line));
  return [...hunks, { oldStart: 1, newStart: after.length + 1, lines: removed.map((line) => `-${line}`) }];
}
