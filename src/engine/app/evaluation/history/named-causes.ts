// Cases from commits that a later fix names as its cause: real changes, which shipped with their defect.

import { nullIfUserError } from "../../../base/errors";
import { capture } from "../../../subject/capture";
import { type Label, targetOfCommit } from "../cases";
import { defectPlaces } from "./defect-places";
import { editedFiles, isSource, linesOf, type Pair, type Site } from "./edits";
import type { Commit } from "./log";
import { isRevert, pullsOf, subjectOf } from "./wording";

/** One defect in a larger change is not worth the price of its review. */
const MOST_CHANGED_LINES = 1000;
const CONTROLS_WEIGHED = 20;
/** A new version or translation is no test of a reviewer: if it is reverted, its diff does not show why. */
const DATA = /\.(json|ya?ml|toml|xml|props|\w+proj|gradle|properties|mod|sum|po)$/i;

/** Those that a fix plainly blames come first, and among them the newest. */
export async function* namedCauses(site: Site, log: readonly Commit[]): AsyncGenerator<Pair> {
  const isPlain = ({ blamedBy }: Commit): number => Number(blamedBy.some(({ blame }) => blame === "cause"));
  const causes = log.filter(({ blamedBy }) => blamedBy.length > 0).sort((a, b) => isPlain(b) - isPlain(a));
  const byHash = new Map(log.map((commit) => [commit.hash, commit]));
  const changes = new Set<string>();
  /** The paths that its review would send. None if it cannot be reviewed, or if a case makes the same change. */
  const claim = async (commit: Commit): Promise<string[]> => {
    const target = targetOfCommit(refsOf(commit));
    const captured = await capture(site.environment, site.repository.root, target, []).catch(nullIfUserError);
    if (captured === null || changes.has(captured.id)) return [];
    changes.add(captured.id);
    return captured.files.flatMap(({ path, aside }) => (aside === null ? path : []));
  };

  for (const cause of causes) {
    if (isRevert(cause.message) || (cause.parents.length > 1 && pullsOf(cause.message).length === 0)) continue;
    const files = await editedFiles(site, cause);
    if (linesOf(files) > MOST_CHANGED_LINES) continue;
    const defects = new Map<string, Label["defects"][number] & { fix: Commit }>();
    for (const fix of new Set(cause.blamedBy.map(({ fix }) => fix))) {
      // A revert that was undone says nothing against the commit.
      if (isRevert(fix.message) && fix.blamedBy.some((later) => isRevert(later.fix.message))) continue;
      const places = (await defectPlaces(site, cause, files, fix)).filter(
        ({ path }) => !(isRevert(fix.message) && DATA.test(path)),
      );
      if (places.length === 0) continue;
      const note = await (await site.newMasker()).maskAtOnce(subjectOf(fix.message), null);
      defects.set(JSON.stringify(places), { note, places, fix });
    }
    if (defects.size === 0) continue;
    const [found, sent] = [[...defects.values()], await claim(cause)];
    if (!found.every(({ places }) => places.every(({ path }) => sent.includes(path)))) continue;

    const fixes = found.map(({ fix }) => fix);
    const source = fixes.map(({ hash }) => hash).join(" ");
    const label = { ...refsOf(cause), source, defects: found.map(({ note, places }) => ({ note, places })) };
    const pair: Pair = { cases: [{ name: `${cause.hash.slice(0, 10)}-faulty`, label }], commits: [cause, ...fixes] };
    const before = await commitsBefore(site, cause, byHash);
    for (const control of await controlsFor(site, linesOf(files), before, fixes)) {
      if ((await claim(control)).length === 0) continue;
      pair.commits.push(control);
      pair.cases.push({ name: `${control.hash.slice(0, 10)}-clean`, label: { ...refsOf(control), defects: [] } });
      break;
    }
    yield pair;
  }
}

/** A merged pull request is reviewed whole, with the messages of its commits. */
function refsOf({ hash, parents }: Commit): { commit: string; base?: string } {
  return { commit: hash, ...(parents.length > 1 && { base: parents[0] }) };
}

/** They have had at least as long as the cause for a defect to show. */
async function commitsBefore(
  { repository }: Site,
  { parents: [parent] }: Commit,
  byHash: ReadonlyMap<string, Commit>,
): Promise<Commit[]> {
  const hashes = parent && (await repository.ask(["rev-list", `--max-count=${CONTROLS_WEIGHED}`, parent, "--"]));
  return (hashes ?? "").split("\n").flatMap((hash) => byHash.get(hash) ?? []);
}

/** The nearest to the cause in size first, or a reviewer that objects to all that is large would score well. */
async function controlsFor(site: Site, lines: number, before: Commit[], fixes: Commit[]): Promise<Commit[]> {
  const isClean = ({ parents, isNamed, message }: Commit): boolean =>
    parents.length === 1 && !isNamed && !isRevert(message);
  const weighed: { commit: Commit; distance: number }[] = [];
  for (const commit of before.filter(isClean)) {
    const files = await editedFiles(site, commit);
    const size = linesOf(files);
    if (size <= MOST_CHANGED_LINES && linesOf(files.filter(({ path }) => isSource(site, path) && !DATA.test(path))) > 0)
      weighed.push({ commit, distance: Math.abs(Math.log(size / lines)) });
  }
  return [...weighed.sort((a, b) => a.distance - b.distance).map(({ commit }) => commit), ...fixes.filter(isClean)];
}
