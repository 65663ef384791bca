// Where git's index and the user's files part ways: a review reads one of them, and the user may mean the other.

import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { decodeText, splitLines } from "../../base/bytes";
import { nullIfUserError } from "../../base/errors";
import { listed } from "../../base/format";
import { withFix } from "../../findings/fix";
import type { Review } from "../../model/review";
import type { FindingReport, Report } from "../../report/json";
import { hasFix } from "../../report/labels";
import { stagedDifferences } from "../../subject/capture";
import { realFile } from "../../subject/capture-document";
import { openRepository } from "../../subject/git";
import { readStaged, type StagedFile, stage } from "../../subject/git-index";
import { diffMarkers } from "../../subject/line-diff";
import { readWorkingFile } from "../../subject/line-of-work";
import type { Services } from "../host";

/** A file that a staged review has an open finding in, and that has been edited since it was staged. */
export interface UnstagedFile {
  path: string;
  /** The findings whose fixes the file has. */
  fixes: string[];
  /** It has edits besides those. */
  hasOtherEdits: boolean;
}

interface Unstaged extends UnstagedFile {
  staged: StagedFile;
  /** What is staged, with those fixes. */
  fixed: string;
}

const editsBetween = (a: string, b: string): string[] =>
  diffMarkers(splitLines(a), splitLines(b)).filter((marker) => marker !== " ");

/** Whether the way from `staged` to `working` leads through `fixed`. A line that was rewritten was not simply removed. */
function liesOnTheWay(staged: string, fixed: string, working: string): boolean {
  const [first, rest] = [editsBetween(staged, fixed), editsBetween(fixed, working)];
  if (first.length + rest.length !== editsBetween(staged, working).length) return false;
  if (first.includes("+")) return true;
  const [before, after] = [splitLines(staged), splitLines(fixed)];
  const gap = before.findIndex((line, at) => line !== after[at]);
  return splitLines(working)
    .join("\n")
    .includes(after.slice(Math.max(0, gap - 1), gap + 1).join("\n"));
}

async function readUnstaged({ environment }: Services, report: Report): Promise<Unstaged[]> {
  const { repository: root, target, findings } = report;
  const open = findings.filter(({ state }) => state === "open");
  if (root === null || target.kind !== "staged" || open.length === 0) return [];
  const repository = await openRepository(environment.git, root);
  const found: Unstaged[] = [];
  for (const staged of await readStaged(repository, [...new Set(open.map(({ path }) => path))])) {
    const { path, content } = staged;
    const working = environment.openText(realFile(join(root, path))) ?? (await readWorkingFile(root, path));
    if (working === null || editsBetween(decodeText(content), working).length === 0) continue;
    // Only UTF-8 is written back byte for byte.
    const mendable: FindingReport[] = isUtf8(content) ? open.filter((one) => one.path === path && hasFix(one)) : [];
    const [original, fixes] = [decodeText(content), [] as string[]];
    let fixed = original;
    for (const { id, quote, fix } of mendable) {
      const next = withFix(fixed, original, { path, quote, fix: fix ?? "" });
      if ("refused" in next || !liesOnTheWay(fixed, next.text, working)) continue;
      fixed = next.text;
      fixes.push(id);
    }
    const mark = content.toString().startsWith("\uFEFF") ? "\uFEFF" : "";
    found.push({ path, fixes, hasOtherEdits: editsBetween(fixed, working).length > 0, staged, fixed: mark + fixed });
  }
  return found;
}

/** Empty unless it is a review of the staged changes. */
export async function unstagedFiles(services: Services, report: Report): Promise<UnstagedFile[]> {
  const files = (await readUnstaged(services, report).catch(nullIfUserError)) ?? [];
  return files.map(({ path, fixes, hasOtherEdits }) => ({ path, fixes, hasOtherEdits }));
}

/** Stages the review's fixes that the user's files have, and none of their other edits. */
export async function stageFixes(services: Services, report: Report): Promise<void> {
  const files = (await readUnstaged(services, report)).filter(({ fixes }) => fixes.length > 0);
  if (report.repository === null || files.length === 0) return;
  await stage(
    await openRepository(services.environment.git, report.repository),
    files.map(({ staged, fixed }) => ({ ...staged, text: fixed })),
  );
}

/** The next commit holds what is staged: a review of the files has not seen that, and a review of it has not seen them. */
export async function notesOnIndex(services: Services, { subject }: Review, report: Report): Promise<string[]> {
  const paths = (await stagedDifferences(services.environment, subject).catch(nullIfUserError)) ?? [];
  const edited = (await unstagedFiles(services, report)).map(({ path, fixes }) =>
    fixes.length === 0 ? path : `${path} (the fix for ${listed(fixes)})`,
  );
  return [
    paths.length > 0 &&
      `The index differs from what was reviewed in ${listed(paths)}. Stage those files again before you commit.`,
    edited.length > 0 &&
      `This review reads only what is staged, and your edits to ${listed(edited)} are not. Stage them, then review again.`,
  ].filter((note) => note !== false);
}
