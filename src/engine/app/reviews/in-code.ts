// A review's findings in the user's files as they are now.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { decodeText, splitLines } from "../../base/bytes";
import { UserError } from "../../base/errors";
import { quotableFiles } from "../../evidence/items";
import { CODE_IS_GONE, withFix } from "../../findings/fix";
import { follower, type Place, type Seen } from "../../findings/place";
import { protocolOf } from "../../protocols";
import type { FindingReport, Report } from "../../report/json";
import { hasFix, MARK_LABELS } from "../../report/labels";
import { pathIn, realFile } from "../../subject/capture-document";
import { rewriteFile } from "../../subject/document/write";
import { rowsOf } from "../../subject/file-diff";
import { isNotebook } from "../../subject/forms/notebook";
import { LIMITS } from "../../subject/limits";
import { readLimited } from "../../subject/read-limited";
import type { Services } from "../host";
import type { Revision, Writer } from "./accept";
import { editAsReviewed, editBetween, type LineEdit, overlap, placeOfEdit, rowsOfEdit, withEdits } from "./fix-edits";
import { loadReview, readReport, reviewedText } from "./reading";

export interface PlacedFinding extends Place {
  finding: FindingReport;
  /** Null if the file is gone. */
  file: string | null;
  /** Null if it has none. With its fix applied, its place is that of the new lines. */
  fix: "applies" | "applied" | "refused" | null;
  /** Why the fix is refused. */
  refusal: string | null;
  /** The fix as the rows of a diff. They go to the panel's page, so they are of the masked text. */
  fixRows: string[];
}

/** The fixes that go together, as one revision for each file. */
export interface Fixes {
  revisions: Revision[];
  fixed: string[];
  leftOut: { finding: string; why: string }[];
}

interface OwnFile {
  file: string;
  text: string;
}

/** A finding with what its fix would write. */
interface Tried extends PlacedFinding {
  change: { own: OwnFile; edit: LineEdit } | null;
}

const NO_FILE = "its file is gone, or is not an ordinary file of the repository";
const IS_IN = "the file has it already";

/** A pull request is reviewed without being checked out, so the user's files are not its files. */
const isElsewhere = ({ target }: Report): boolean => "pull" in target;

/** A patch can name any path, and a link can lead anywhere. */
async function readOwnFile({ environment }: Services, { repository }: Report, path: string): Promise<OwnFile | null> {
  const named = repository && join(repository, path);
  if (!named || !existsSync(named) || !lstatSync(named).isFile()) return null;
  const file = realFile(named);
  const inside = pathIn(repository, file);
  if (!inside || inside.toLowerCase().split("/").includes(".git")) return null;
  const text =
    environment.openText(file) ?? (await readLimited(path, file, LIMITS.fileBytes).then(decodeText, () => null));
  return text === null ? null : { file, text };
}

function isInCode({ evidence }: Report, finding: FindingReport): boolean {
  const source = evidence.find(({ id }) => id === finding.evidence);
  return finding.state === "open" && (source === undefined || source.origin === "repository");
}

/** What the peers saw of each file, in the change and in look-ups. Lines that they did not see are empty. */
function seenBy(services: Services, { id, target }: Report): (path: string) => Seen {
  const { store } = services;
  return (path) => {
    const text = reviewedText(services, id, path, "new");
    if (text !== null && target.kind !== "patch") return { text, isWhole: true };
    const lines = splitLines(text ?? "");
    const lookUps = store.views
      .review(id)
      .evidence.filter(({ excerpts }) => excerpts?.some((part) => part.path === path));
    const files = lookUps.flatMap((item) => quotableFiles(item, store.text(item.sha256), null));
    for (const row of files.filter((file) => file.path === path).flatMap(({ hunks }) => hunks.flatMap(rowsOf)))
      lines[row.newLine - 1] ||= row.text;
    return { text: lines.join("\n"), isWhole: false };
  };
}

function rowsAsReviewed({ quote, fix }: FindingReport, edit: LineEdit | null): string[] {
  return fix === null ? [] : rowsOfEdit(edit ?? { removed: splitLines(quote), added: splitLines(fix) });
}

/** A fix applies only while its quote stands in exactly one place. */
function tryFix(finding: FindingReport, seen: Seen, own: OwnFile | null, place: Place): Tried {
  const placed = { finding, file: own?.file ?? null, ...place, refusal: null, change: null };
  if (!hasFix(finding)) return { ...placed, fix: null, fixRows: [] };
  const wanted = { path: finding.path, quote: finding.quote, fix: finding.fix ?? "" };
  const now = own && !place.gone ? withFix(own.text, seen.text, wanted) : { refused: own ? CODE_IS_GONE : NO_FILE };
  const edit = editAsReviewed(finding, seen.text);
  const fixRows = rowsAsReviewed(finding, edit);
  if (own && "text" in now)
    return { ...placed, fix: "applies", fixRows, change: { own, edit: editBetween(own.text, now.text, place) } };

  // A fix that only drops lines of its quote leaves lines that the file has before it, too.
  const mayBeIn = own && edit && (place.gone || edit.added.length >= edit.removed.length);
  const applied = mayBeIn && placeOfEdit(seen, edit, own.text);
  if (applied) return { ...placed, ...applied, gone: place.gone, fix: "applied", fixRows };
  return { ...placed, fix: "refused", refusal: "refused" in now ? now.refused : null, fixRows };
}

/** Those that have a place, by file. One whose quote never checked has none. */
async function tryFixes(services: Services, report: Report, among: FindingReport[]): Promise<Tried[]> {
  const findings = among.filter((finding) => finding.line !== null && isInCode(report, finding));
  const seenOf = seenBy(services, report);
  const tried: Tried[] = [];
  for (const path of new Set(findings.map((finding) => finding.path))) {
    const [own, seen] = [await readOwnFile(services, report, path), seenOf(path)];
    const follow = own && follower(seen, own.text);
    for (const finding of findings.filter((known) => known.path === path)) {
      // A notebook's file does not hold a cell's text as it is quoted.
      const [line, quote] = [finding.line ?? 1, finding.side === "new" && !isNotebook(path) ? finding.quote : null];
      const place = follow?.(line, quote) ?? { line, endLine: finding.endLine ?? line, gone: quote !== null };
      tried.push(tryFix(finding, seen, own, place));
    }
  }
  return tried;
}

function placeAsReviewed(services: Services, report: Report): PlacedFinding[] {
  return report.findings.flatMap((finding) => {
    const { path, line, endLine, side } = finding;
    const text =
      line !== null && isInCode(report, finding)
        ? reviewedText(services, report.id, path, side === "old" ? side : "new")
        : null;
    if (line === null || text === null) return [];
    const fixRows = rowsAsReviewed(finding, editAsReviewed(finding, text));
    return { finding, file: null, line, endLine: endLine ?? line, gone: false, fix: null, refusal: null, fixRows };
  });
}

/** The open findings that have a place, each with what has become of its fix. */
export async function placeFindings(services: Services, id: string): Promise<PlacedFinding[]> {
  const report = readReport(services, id);
  if (isElsewhere(report)) return placeAsReviewed(services, report);
  return (await tryFixes(services, report, report.findings)).map(({ change: _change, ...placed }) => placed);
}

function requireOwnCode(services: Services, report: Report, subject: string): void {
  if (isElsewhere(report))
    throw new UserError("That review is of a pull request, which is not checked out here, so no fix is applied.");
  const refused = protocolOf(loadReview(services, report.id)).refuses?.applyFix;
  if (refused) throw new UserError(`${subject} ${refused}`);
}

export async function fixRevision(services: Services, id: string, name: string): Promise<Revision> {
  const report = readReport(services, id);
  const finding = report.findings.find((known) => known.id === name.trim().toUpperCase());
  if (finding === undefined)
    throw new UserError(`This review has no finding ${name}. Show the review to see its findings.`);
  requireOwnCode(services, report, finding.id);
  const [tried] = await tryFixes(services, report, [finding]);
  if (!tried?.fix) throw new UserError(`${finding.id} has no fix that can be applied.`);
  if (tried.change === null)
    throw new UserError(`The fix for ${finding.id} does not apply: ${tried.refusal ?? IS_IN}. Nothing was changed.`);
  const { own, edit } = tried.change;
  return { file: own.file, before: own.text, after: withEdits(own.text, [edit]) };
}

/** Without `write`, the fix goes into the file on the disk. */
export async function applyFix(services: Services, id: string, finding: string, write?: Writer): Promise<Revision> {
  const revision = await fixRevision(services, id, finding);
  await (write ? write(revision) : rewriteFile(revision.file, revision.before, revision.after));
  return revision;
}

/** Of two fixes for the same lines, that of the weightier finding is taken. One that is applied already goes unmentioned. */
export async function allFixes(services: Services, id: string): Promise<Fixes> {
  const report = readReport(services, id);
  requireOwnCode(services, report, "A finding of this review");
  const files = new Map<OwnFile, (LineEdit & { finding: string })[]>();
  const leftOut: Fixes["leftOut"] = [];
  for (const { finding, change, refusal } of await tryFixes(services, report, report.findings.filter(hasFix))) {
    const leave = (why: string): number => leftOut.push({ finding: finding.id, why });
    if (refusal !== null) leave(refusal);
    if (change === null) continue;
    const taken = files.get(change.own) ?? [];
    const rival = taken.find((edit) => overlap(edit, change.edit));
    if (finding.mark !== null && finding.mark !== "real")
      leave(`it is marked ${MARK_LABELS[finding.mark].toLowerCase()}`);
    else if (rival) leave(`it overlaps the fix for ${rival.finding}`);
    else files.set(change.own, [...taken, { ...change.edit, finding: finding.id }]);
  }
  const sorted = [...files].sort(([a], [b]) => a.file.localeCompare(b.file));
  return {
    revisions: sorted.map(([{ file, text }, edits]) => ({ file, before: text, after: withEdits(text, edits) })),
    fixed: sorted.flatMap(([, edits]) => edits.map(({ finding }) => finding)),
    leftOut,
  };
}

/** Into the files on the disk: all of them, or none. */
export async function applyAllFixes(services: Services, id: string): Promise<Fixes> {
  const fixes = await allFixes(services, id);
  const written: Revision[] = [];
  try {
    for (const revision of fixes.revisions) {
      rewriteFile(revision.file, revision.before, revision.after);
      written.push(revision);
    }
  } catch (error) {
    for (const { file, before, after } of written) rewriteFile(file, after, before);
    throw error;
  }
  return fixes;
}
