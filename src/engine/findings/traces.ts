// The keys by which a new change finds the earlier reviews that may concern it, without reading them all.

import { currentSnapshot, isBlocking, openClaims } from "../model/queries";
import type { Review, SnapshotRecord } from "../model/review";
import type { ManifestEntry } from "../model/subject";
import { isRemembered } from "./memory";
import { LINES_OF_A_MOVE } from "./overlap";
import { stateOf } from "./support";

const MOST_PATHS = 300;
/** A new file can be another's under a new name. */
const ANY_NEW_FILE = "new file";
/** Its code can reach the trunk in any way, and then all work is built on it. */
const ANY_OBJECTION = "objection";

type Change = Pick<SnapshotRecord, "id" | "branch" | "manifest">;

function namesOf(manifest: readonly ManifestEntry[]): string[] {
  return manifest.flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [path, oldPath]));
}

export function tracesLeftBy(review: Review): string[] {
  const { id, branch, head, manifest } = currentSnapshot(review);
  const findings = [...review.findings, ...(review.shelved ?? [])];
  const own = [`snapshot ${id}`, branch === null ? `commit ${head}` : `branch ${branch}`];
  const isSettled = review.decision?.verdict === "approved" && !review.waivedFiles?.length;
  if (findings.length === 0 && isSettled) return own;
  // The store finds these by itself. Otherwise each review of a file would read all the earlier ones of that file.
  if (isSettled && findings.every((finding) => finding.carried && isRemembered(finding)))
    return [...own, `commit ${head}`];
  const cited = new Set(findings.flatMap(({ claims }) => claims.map(({ citation }) => citation.path)));
  const mayMove =
    findings.some((finding) => ["open", "dismissed"].includes(stateOf(finding))) &&
    manifest.some(({ path, change, added }) => (change !== "modified" || added >= LINES_OF_A_MOVE) && cited.has(path));
  const paths = new Set([...cited, ...namesOf(manifest.slice(0, MOST_PATHS)).slice(0, MOST_PATHS)]);
  const objects = openClaims({ findings }).some((claim) => isBlocking(review, claim));
  const kinds = [...(mayMove ? [ANY_NEW_FILE] : []), ...(objects ? [ANY_OBJECTION] : [])];
  return [...own, `commit ${head}`, ...tracesOfPaths(paths), ...kinds];
}

export function tracesOfPaths(paths: Iterable<string>): string[] {
  return [...paths].map((path) => `path ${path}`);
}

/** `commits` are those of its line of work. */
export function tracesSought(
  { id, branch, manifest }: Change,
  commits: Iterable<string>,
  trunk: string | null,
): Set<string> {
  return new Set([
    `snapshot ${id}`,
    ...[branch, trunk].flatMap((name) => (name === null ? [] : `branch ${name}`)),
    ...[...commits].map((commit) => `commit ${commit}`),
    ...tracesOfPaths(namesOf(manifest)),
    ...(trunk === null ? [] : [ANY_OBJECTION]),
    ...(manifest.some(({ change }) => change === "added") ? [ANY_NEW_FILE] : []),
  ]);
}
