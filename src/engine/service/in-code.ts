// A review's findings in the user's files as they are now.
import { join } from "node:path";
import { decodeText } from "../bytes";
import { lineMap } from "../document/changes";
import { rewriteFile } from "../document/write";
import { UserError } from "../errors";
import { spanFinder, withFix } from "../findings/place";
import type { FindingReport } from "../report/findings";
import type { Report } from "../report/report";
import { pathIn, realFile } from "../subject/capture-document";
import { LIMITS } from "../subject/limits";
import { readLimited } from "../subject/read-limited";
import { MASK } from "../subject/secrets/masker";
import { hasFix } from "../wording";
import type { Services } from "./host";
import { readReport, reviewedTexts } from "./reading";
import type { Revision, Writer } from "./spec-edits";

export interface PlacedFinding {
  finding: FindingReport;
  /** Null if the file is gone. */
  file: string | null;
  line: number;
  endLine: number;
  /** The quoted code is no longer there. The lines are then those that took its place. */
  gone: boolean;
}

/** A patch can name any path, and a link can lead anywhere. */
async function readOwnFile(
  { surroundings }: Services,
  { repository }: Report,
  path: string,
): Promise<{ file: string; text: string } | null> {
  const file = repository && realFile(join(repository, path));
  const inside = file && pathIn(repository, file);
  if (!file || !inside || inside.toLowerCase().split("/").includes(".git")) return null;
  const text =
    surroundings.openText(file) ?? (await readLimited(path, file, LIMITS.fileBytes).then(decodeText, () => null));
  return text === null ? null : { file, text };
}

function isInCode({ evidence }: Report, finding: FindingReport): boolean {
  const source = evidence.find(({ id }) => id === finding.evidence);
  return finding.state === "open" && (source === undefined || source.origin === "repository");
}

/** The open findings that have a place. One whose quote never checked has none. */
export async function placeFindings(services: Services, id: string): Promise<PlacedFinding[]> {
  const report = readReport(services, id);
  const findings = report.findings.filter((finding) => finding.line !== null && isInCode(report, finding));
  const reviewed = findings.length === 0 ? () => null : reviewedTexts(services, report.id);
  const placed: PlacedFinding[] = [];
  for (const path of new Set(findings.map((finding) => finding.path))) {
    const [own, before] = [await readOwnFile(services, report, path), reviewed(path, "new")];
    const moved = own && before !== null ? lineMap(before, own.text) : (line: number) => line;
    const [spansNow, spansThen] = [spanFinder(own?.text ?? ""), spanFinder(before ?? "")];
    for (const finding of findings.filter((known) => known.path === path)) {
      const line = moved(finding.line ?? 1);
      const quote = finding.quote
        .split(MASK)
        .reduce((longest, part) => (part.trim().length > longest.trim().length ? part : longest));
      const spans = finding.side === "new" ? spansNow(quote) : [];
      // With a copy fewer than there were, another copy is not this finding's code.
      const isMoved = before === null || spans.length >= spansThen(quote).length;
      const span =
        spans.find((candidate) => candidate.line <= line && line <= candidate.endLine) ??
        (isMoved ? spans.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0] : undefined);
      // A quote of removed and added lines together stands in neither version.
      const wasThere = finding.side === "new" && (before === null || spansThen(quote).length > 0);
      placed.push({
        finding,
        file: own?.file ?? null,
        line: span?.line ?? line,
        endLine: span?.endLine ?? line,
        gone: wasThere && !span,
      });
    }
  }
  return placed;
}

/** Only while the quote stands in exactly one place. */
export async function fixRevision(services: Services, id: string, name: string): Promise<Revision> {
  const report = readReport(services, id);
  const finding = report.findings.find((known) => known.id === name.trim().toUpperCase());
  if (finding === undefined)
    throw new UserError(`This review has no finding ${name}. Show the review to see its findings.`);
  if (report.pipeline) throw new UserError(`${finding.id} is about a spec. Accept it with the auditor's fix instead.`);
  if (report.drafting || !hasFix(finding) || !isInCode(report, finding))
    throw new UserError(`${finding.id} has no fix that can be applied.`);
  const own = await readOwnFile(services, report, finding.path);
  const placed = (await placeFindings(services, id)).find((known) => known.finding.id === finding.id);
  const fixed = own && !placed?.gone ? withFix(own.text, finding.quote, finding.fix ?? "") : null;
  // A fix that holds its own quote would apply again and again.
  const isIn =
    own &&
    spanFinder(finding.fix ?? "")(finding.quote).length > 0 &&
    spanFinder(own.text)(finding.fix ?? "").length > 0;
  if (own && fixed && "text" in fixed && !isIn) return { file: own.file, before: own.text, after: fixed.text };
  const why = isIn
    ? "the file has it already"
    : fixed && "refused" in fixed
      ? fixed.refused
      : "the code that it replaces has changed or is gone";
  throw new UserError(`The fix for ${finding.id} does not apply: ${why}. Nothing was changed.`);
}

export async function applyFix(services: Services, id: string, finding: string, write?: Writer): Promise<Revision> {
  const revision = await fixRevision(services, id, finding);
  await (write ? write(revision) : rewriteFile(revision.file, revision.before, revision.after));
  return revision;
}
