// Cases from small bug fixes: a fix reversed brings its defect back, and the fix itself is the clean control.

import { nullIfUserError } from "../../../base/errors";
import type { FileDiff } from "../../../model/subject";
import { capture } from "../../../subject/capture";
import { rowsOf } from "../../../subject/file-diff";
import type { Repository } from "../../../subject/git";
import { hasMask } from "../../../subject/secrets/mask";
import { takeSnapshot } from "../../../subject/snapshot";
import { diffsOf, type Place } from "../cases";
import { editedFiles, isSource, linesOf, type Pair, placesAt, type Site, SMALL_FIX } from "./edits";
import type { Commit } from "./log";
import { FIX, saysItFixes, subjectOf } from "./wording";

/** Nothing can be looked up for a patch, so it brings its own surroundings. */
const CONTEXT_LINES = 20;
/** Taking away a comment that explains the fix, or a line that speaks of it, would give the answer away. So would a test. */
const TELLS = [/(^\+|\s)(\/\/|\/\*|#\s|--\s|<!--|""")|^\+\s*\*\s/, FIX];

interface Fix {
  subject: string;
  paths: string[];
  /** Equal for a commit, its cherry-pick and one that undoes it. */
  edit: string;
}

/** Null unless the commit is a small edit of source files that hold no secret. */
async function smallFix(site: Site, commit: Commit): Promise<Fix | null> {
  const edited = (await editedFiles(site, commit)).filter(({ path }) => isSource(site, path));
  if (edited.length > SMALL_FIX.files || linesOf(edited) > SMALL_FIX.lines) return null;
  const target = { kind: "commit", ref: commit.hash } as const;
  // A commit past the limits is no small fix.
  const captured = await capture(site.environment, site.repository.root, target, []).catch(nullIfUserError);
  if (captured === null) return null;
  const intent = { task: subjectOf(commit.message), focus: null };
  const snapshot = await takeSnapshot(captured, intent, await site.newMasker());
  const files = snapshot.files.filter(({ path }) => isSource(site, path));
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const changed = lines.filter((line) => !line.startsWith(" "));
  const isFit =
    changed.length > 0 &&
    files.every(({ change, path }) => change === "modified" && !hasMask(path)) &&
    !lines.some((line) => hasMask(line)) &&
    !changed.some((line) => line.startsWith("+") && TELLS.some((tell) => tell.test(line)));
  const paths = files.map(({ path }) => path);
  const edit = JSON.stringify([paths, changed.map((line) => line.slice(1)).sort()]);
  return isFit ? { subject: snapshot.task ?? "", paths, edit } : null;
}

/** Git's own bytes, so that the patch applies whatever the files' encoding and line endings. */
function patchOf(repository: Repository, from: string, to: string, { paths }: Fix): Promise<Buffer> {
  const flags = ["--patch", `--unified=${CONTEXT_LINES}`, "--text", "--no-ext-diff", "--no-textconv"];
  return repository.bytes(["diff-tree", ...flags, from, to, "--", ...paths.map((path) => `:(literal)${path}`)]);
}

function changedPlaces({ path, hunks }: FileDiff): Place[] {
  const changed = hunks.flatMap(rowsOf).filter(({ marker }) => marker !== " ");
  return placesAt(
    path,
    changed.map(({ newLine }) => newLine),
  );
}

/** The newest first. A fix that a later one blames would be no clean control. */
export async function* reversedFixes(site: Site, log: readonly Commit[]): AsyncGenerator<Pair> {
  const edits = new Set<string>();
  for (const commit of log) {
    const { hash, parents, message, blamedBy } = commit;
    if (parents.length !== 1 || blamedBy.length > 0 || !saysItFixes(message)) continue;
    const fix = await smallFix(site, commit);
    if (fix === null || edits.has(fix.edit)) continue;
    const [forth, back] = await Promise.all([
      patchOf(site.repository, `${hash}^`, hash, fix),
      patchOf(site.repository, hash, `${hash}^`, fix),
    ]);
    // UTF-16 has no patch that is text.
    if (back.includes(0)) continue;

    edits.add(fix.edit);
    const [name, places] = [hash.slice(0, 10), (await diffsOf(hash, back)).flatMap(changedPlaces)];
    const cases = [
      { name: `${name}-reversed`, patch: back, label: { source: hash, defects: [{ note: fix.subject, places }] } },
      { name: `${name}-fix`, patch: forth, label: { source: hash, defects: [] } },
    ];
    yield { cases, commits: [commit] };
  }
}
