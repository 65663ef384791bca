// Cases from a repository's own bug fixes: a fix reversed brings its defect back, and the fix itself is the clean control.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { codeOf, nullIfUserError, UserError } from "../../base/errors";
import { NO_POLICY, type Policy } from "../../model/policy";
import type { FileDiff } from "../../model/subject";
import { capture, repositoryAt } from "../../subject/capture";
import { exclusionMatcher } from "../../subject/exclusion";
import { rowsOf } from "../../subject/file-diff";
import { openRepository, type Repository } from "../../subject/git";
import { CONTEXT_LINES } from "../../subject/render";
import { hasMask } from "../../subject/secrets/mask";
import { Masker } from "../../subject/secrets/masker";
import { takeSnapshot } from "../../subject/snapshot";
import type { Services } from "../host";
import { diffsOf, type Label, type Place } from "./cases";

const MOST_COMMITS = 5000;
const MOST_FILES = 3;
const MOST_CHANGED_LINES = 60;

const FIX = /\b(fix(e[sd]|ing)?|bug(fix)?|regression|crash(es)?)\b/i;
const NO_DEFECT =
  /\b(typos?|spelling|docs?|documentation|readme|comments?|lint(ing|er)?|format(ting)?|style|cosmetics?|indent(ation)?|whitespace|tests?|ci|warnings?|bump|changelog|revert|links?)\b/i;
/** Taking a fix's test away would give the answer away. */
const NOT_SOURCE = [
  /(^|\/)(tests?|__tests__|testdata|specs?|docs?|examples?|\.github)\/|(^|[/._-])(test|spec)s?[._-][^/]*$/i,
  /[a-z](Tests?|Spec)\.\w+$/,
  /\.(mdx?|rst|adoc|txt|snap|lock)$|(^|\/)(changelog|changes|history|news|package\.json)$/i,
];
/** So would taking away a comment that explains the fix, or a line that speaks of it. */
const TELLS = [/(^\+|\s)(\/\/|\/\*|#\s|--\s|<!--|""")|^\+\s*\*\s/, FIX];

interface Fix {
  subject: string;
  paths: string[];
  /** Equal for a commit, its cherry-pick and one that undoes it. */
  edit: string;
}

/** Null unless the commit is a small edit of source files that hold no secret. */
async function smallFix(services: Services, root: string, commit: string, subject: string, policy: Policy) {
  // A commit past the limits is no small fix.
  const captured = await capture(services.environment, root, { kind: "commit", ref: commit }, []).catch(
    nullIfUserError,
  );
  if (captured === null) return null;
  const masker = await Masker.create((await services.settings()).allKeys, policy.falseSecrets);
  const snapshot = await takeSnapshot(captured, { task: subject, focus: null }, masker);
  const isExcluded = exclusionMatcher(policy.exclude);
  const files = snapshot.files.filter(({ path }) => !NOT_SOURCE.some((name) => name.test(path)) && !isExcluded(path));
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const changed = lines.filter((line) => !line.startsWith(" "));
  const isFit =
    changed.length > 0 &&
    changed.length <= MOST_CHANGED_LINES &&
    files.length <= MOST_FILES &&
    files.every(({ change, path }) => change === "modified" && !hasMask(path)) &&
    !lines.some((line) => hasMask(line)) &&
    !changed.some((line) => line.startsWith("+") && TELLS.some((tell) => tell.test(line)));
  const paths = files.map(({ path }) => path);
  const edit = JSON.stringify([paths, changed.map((line) => line.slice(1)).sort()]);
  return isFit ? ({ subject: snapshot.task ?? "", paths, edit } satisfies Fix) : null;
}

/** Git's own bytes, so that the patch applies whatever the files' encoding and line endings. */
function patchOf(repository: Repository, from: string, to: string, { paths }: Fix): Promise<Buffer> {
  const flags = ["--patch", `--unified=${CONTEXT_LINES}`, "--text", "--no-ext-diff", "--no-textconv"];
  return repository.bytes(["diff-tree", ...flags, from, to, "--", ...paths.map((path) => `:(literal)${path}`)]);
}

function changedPlaces(file: FileDiff): Place[] {
  const places: Required<Place>[] = [];
  for (const { marker, newLine } of file.hunks.flatMap(rowsOf)) {
    const last = places.at(-1);
    if (marker === " ") continue;
    if (last && newLine <= last.endLine + 1) last.endLine = newLine;
    else places.push({ path: file.path, line: newLine, endLine: newLine });
  }
  return places;
}

function writeCase(into: string, name: string, patch: Buffer, label: Label): void {
  const stem = join(into, name);
  if (existsSync(`${stem}.patch`) || existsSync(`${stem}.json`)) return;
  try {
    mkdirSync(into, { recursive: true });
    writeFileSync(`${stem}.patch`, patch);
    writeFileSync(`${stem}.json`, `${JSON.stringify(label, null, 2)}\n`);
  } catch (error) {
    throw new UserError(`${into} cannot be written to (${codeOf(error)}). Name another folder.`);
  }
}

/** Writes two cases for each of the newest small fixes. Returns how many fixes it used. No file is overwritten. */
export async function buildCases(services: Services, folder: string, into: string, limit: number): Promise<number> {
  const repository = await openRepository(services.environment.git, resolve(folder));
  const { head = null, policy = NO_POLICY } = (await repositoryAt(services.environment, repository.root)) ?? {};
  const flags = ["--no-merges", "--min-parents=1", `--max-count=${MOST_COMMITS}`, "--encoding=UTF-8"];
  const records = head === null ? [] : await repository.fields(["rev-list", ...flags, "--format=%s%x00", head, "--"]);
  const built = new Set<string>();
  for (const record of records) {
    const [, commit = "", subject = ""] = /^\s*commit (\w+)\n(.*)$/s.exec(record) ?? [];
    if (built.size === limit) break;
    if (!FIX.test(subject) || NO_DEFECT.test(subject)) continue;
    const fix = await smallFix(services, repository.root, commit, subject, policy);
    if (fix === null || built.has(fix.edit)) continue;
    const [forth, back] = await Promise.all([
      patchOf(repository, `${commit}^`, commit, fix),
      patchOf(repository, commit, `${commit}^`, fix),
    ]);
    // UTF-16 has no patch that is text.
    if (back.includes(0)) continue;

    const [name, places] = [commit.slice(0, 10), (await diffsOf(commit, back)).flatMap(changedPlaces)];
    writeCase(into, `${name}-reversed`, back, { source: commit, defects: [{ note: fix.subject, places }] });
    writeCase(into, `${name}-fix`, forth, { source: commit, defects: [] });
    built.add(fix.edit);
  }
  if (built.size === 0)
    throw new UserError(
      "No small commit says that it fixes a bug, so there are no cases. Fetch more history, or write some by hand.",
    );
  return built.size;
}
