// Cases from a repository's own bug fixes: a fix reversed brings its defect back, and the fix itself is the clean control.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../errors";
import type { Services } from "../service/host";
import { NO_POLICY } from "../settings/policy";
import { capture, repositoryAt } from "../subject/capture";
import { rowsOf } from "../subject/file-diff";
import { pathMatcher } from "../subject/file-kinds";
import { openRepository } from "../subject/git";
import type { FileDiff } from "../subject/model";
import { renderFile } from "../subject/render";
import { Masker } from "../subject/secrets/masker";
import { takeSnapshot } from "../subject/snapshot";
import type { Label } from "./cases";

const MOST_COMMITS = 5000;
const MOST_FILES = 3;
const MOST_CHANGED_LINES = 60;

const FIX = /\b(fix(e[sd])?|bug(fix)?|regression|crash(es)?)\b/i;
const NO_DEFECT =
  /\b(typos?|spelling|docs?|documentation|readme|comments?|lint(ing|er)?|format(ting)?|style|whitespace|tests?|ci|warnings?|bump|changelog|revert|links?)\b/i;
/** Taking a fix's test away would give the answer away. */
const NOT_SOURCE =
  /(^|\/)(tests?|__tests__|specs?|docs?|examples?|\.github)\/|(^|[/._-])(test|spec)s?[._-][^/]*$|\.(md|mdx|rst|txt|snap|lock)$|(^|\/)(changelog|history|package\.json)[^/]*$/i;

function reversed(file: FileDiff): FileDiff {
  const swap = (line: string): string => ({ "+": "-", "-": "+" })[line.charAt(0)]?.concat(line.slice(1)) ?? line;
  // Within a run of changed lines, the removed ones come first.
  const ordered = (lines: string[]): string[] => {
    const runs = lines.join("\n").split(/(^ .*$)/m);
    return runs.flatMap((run) =>
      run
        .split("\n")
        .filter(Boolean)
        .sort((a, b) => Number(a.startsWith("+")) - Number(b.startsWith("+"))),
    );
  };
  return {
    ...file,
    hunks: file.hunks.map(({ oldStart, newStart, lines }) => ({
      oldStart: newStart,
      newStart: oldStart,
      lines: ordered(lines.map(swap)),
    })),
  };
}

function changedPlaces(file: FileDiff): Label["defects"][number]["places"] {
  const places: { path: string; line: number; endLine: number }[] = [];
  for (const { marker, newLine } of file.hunks.flatMap(rowsOf)) {
    const last = places.at(-1);
    if (marker === " ") continue;
    if (last && newLine <= last.endLine + 1) last.endLine = newLine;
    else places.push({ path: file.path, line: newLine, endLine: newLine });
  }
  return places;
}

/** Writes two cases for each of the newest small fixes, masked. Returns how many fixes it used. No file is overwritten. */
export async function buildCases(services: Services, folder: string, into: string, limit: number): Promise<number> {
  const { surroundings } = services;
  const repository = await openRepository(surroundings.git, resolve(folder));
  const format = [
    "--no-merges",
    "--min-parents=1",
    `--max-count=${MOST_COMMITS}`,
    "--encoding=UTF-8",
    "--format=%s%x00",
  ];
  const records = await repository.fields(["rev-list", ...format, "HEAD", "--"]);
  const { allKeys } = await services.settings();
  const policy = (await repositoryAt(surroundings, repository.root))?.policy ?? NO_POLICY;
  const isExcluded = pathMatcher(policy.exclude);
  let built = 0;
  for (const record of records) {
    const [, commit = "", subject = ""] = /^\s*commit (\w+)\n(.*)$/s.exec(record) ?? [];
    if (built === limit) break;
    if (!FIX.test(subject) || NO_DEFECT.test(subject)) continue;
    const masker = await Masker.create(allKeys, policy.falseSecrets);
    const captured = await capture(surroundings, repository.root, { kind: "commit", ref: commit }, []).catch(
      (error: unknown) => {
        // A commit past the limits is no small fix.
        if (error instanceof UserError) return null;
        throw error;
      },
    );
    const snapshot = captured && (await takeSnapshot(captured, { task: subject, focus: null }, masker));
    const files = snapshot?.files.filter(({ path }) => !NOT_SOURCE.test(path) && !isExcluded(path)) ?? [];
    const changed = files
      .flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))
      .filter((line) => !line.startsWith(" ")).length;
    const isSmallFix =
      changed > 0 &&
      changed <= MOST_CHANGED_LINES &&
      files.length <= MOST_FILES &&
      files.every(({ change }) => change === "modified");
    if (!isSmallFix) continue;

    const write = (kind: string, diffs: FileDiff[], defects: Label["defects"]): void => {
      const stem = join(into, `${commit.slice(0, 10)}-${kind}`);
      if (existsSync(`${stem}.patch`) || existsSync(`${stem}.json`)) return;
      mkdirSync(into, { recursive: true });
      writeFileSync(`${stem}.patch`, `${diffs.map((file) => renderFile({ ...file, header: [] })).join("\n")}\n`);
      writeFileSync(`${stem}.json`, `${JSON.stringify({ source: commit, defects }, null, 2)}\n`);
    };
    const faulty = files.map(reversed);
    write("reversed", faulty, [{ note: snapshot?.task ?? "", places: faulty.flatMap(changedPlaces) }]);
    write("fix", files, []);
    built++;
  }
  return built;
}
