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
import { hasFix } from "../../report/labels";
import { pathIn, realFile } from "../../subject/capture-document";
import { rewriteFile } from "../../subject/document/write";
import { rowsOf } from "../../subject/file-diff";
import { isNotebook } from "../../subject/forms/notebook";
import { LIMITS } from "../../subject/limits";
import { readLimited } from "../../subject/read-limited";
import type { Services } from "../host";
import type { Revision, Writer } from "./accept";
import { loadReview, readReport, reviewedText } from "./reading";

export interface PlacedFinding extends Place {
  finding: FindingReport;
  /** Null if the file is gone. */
  file: string | null;
}

/** A patch can name any path, and a link can lead anywhere. */
async function readOwnFile(
  { environment }: Services,
  { repository }: Report,
  path: string,
): Promise<{ file: string; text: string } | null> {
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

/** The open findings that have a place. One whose quote never checked has none. */
export async function placeFindings(services: Services, id: string): Promise<PlacedFinding[]> {
  const report = readReport(services, id);
  const findings = report.findings.filter((finding) => finding.line !== null && isInCode(report, finding));
  if (findings.length === 0) return [];
  const seen = seenBy(services, report);
  const placed: PlacedFinding[] = [];
  for (const path of new Set(findings.map((finding) => finding.path))) {
    const own = await readOwnFile(services, report, path);
    const follow = own && follower(seen(path), own.text);
    for (const finding of findings.filter((known) => known.path === path)) {
      // A notebook's file does not hold a cell's text as it is quoted.
      const [line, quote] = [finding.line ?? 1, finding.side === "new" && !isNotebook(path) ? finding.quote : null];
      const place = follow?.(line, quote) ?? { line, endLine: finding.endLine ?? line, gone: quote !== null };
      placed.push({ finding, file: own?.file ?? null, ...place });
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
  const refused = protocolOf(loadReview(services, report.id)).refuses?.applyFix;
  if (refused) throw new UserError(`${finding.id} ${refused}`);
  if (!hasFix(finding) || !isInCode(report, finding))
    throw new UserError(`${finding.id} has no fix that can be applied.`);
  const refusal = (why: string): UserError =>
    new UserError(`The fix for ${finding.id} does not apply: ${why}. Nothing was changed.`);

  const own = await readOwnFile(services, report, finding.path);
  if (own === null) throw refusal("its file is gone, or is not an ordinary file of the repository");
  const seen = seenBy(services, report)(finding.path);
  if (follower(seen, own.text)(finding.line ?? 1, finding.quote).gone) throw refusal(CODE_IS_GONE);
  const fixed = withFix(own.text, seen.text, { path: finding.path, quote: finding.quote, fix: finding.fix ?? "" });
  if ("refused" in fixed) throw refusal(fixed.refused);
  return { file: own.file, before: own.text, after: fixed.text };
}

/** Without `write`, the fix goes into the file on the disk. */
export async function applyFix(services: Services, id: string, finding: string, write?: Writer): Promise<Revision> {
  const revision = await fixRevision(services, id, finding);
  await (write ? write(revision) : rewriteFile(revision.file, revision.before, revision.after));
  return revision;
}
