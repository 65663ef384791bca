// What a forge needs of a finding beside its report.

import { splitLines } from "../../base/bytes";
import { hasFix } from "../../report/labels";
import { hasMask } from "../../subject/secrets/mask";
import type { Services } from "../host";
import { editAsReviewed } from "./fix-edits";
import { loadReview, readReport, reviewedText } from "./reading";

/** `lines` take the place of `replaced`, which are the reviewed file's from `line` to `endLine`. None has a line break. */
export interface Suggestion {
  line: number;
  endLine: number;
  replaced: string[];
  lines: string[];
}

/** A finding's fix as whole lines, its quoted ones among them. Null if it does not apply, or would commit a mask. */
export function suggestionFor(services: Services, id: string, findingId: string): Suggestion | null {
  const finding = readReport(services, id).findings.find((known) => known.id === findingId);
  if (!finding || !hasFix(finding) || finding.line === null || finding.evidence !== null) return null;
  const text = reviewedText(services, id, finding.path, "new");
  const edit = text === null ? null : editAsReviewed(finding, text);
  if (edit === null) return null;

  const { start, removed, added } = edit;
  const [replaced, lines] = [splitLines(removed.join("")), splitLines(added.join(""))];
  if ([...replaced, ...lines].some(hasMask)) return null;
  return { line: start + 1, endLine: start + replaced.length, replaced, lines };
}

/** By id, the name that each finding keeps in later reviews, whatever becomes of its id. */
export function findingOrigins(services: Services, id: string): Map<string, string> {
  return new Map(loadReview(services, id).findings.map((finding) => [finding.id, finding.origin]));
}
