// Checks what a peer, an agent or the user makes of findings, and turns it into events. Pure but for stored blobs.
import { type Draft, draftId, quotesIn } from "../../document/draft";
import { applyEdits, type Edit, touchesMask, whyNotEdit } from "../../document/edits";
import { sectionAt, sectionsOf } from "../../document/sections";
import { leadClaim } from "../../findings/support";
import type { PeerId } from "../../peers/catalog";
import type { Disposition } from "../../prompts/settle";
import type { ReviewEvent } from "../../review/events";
import type { Finding, Review } from "../../review/model";
import type { PendingEdits, Settlement } from "../../review/pipeline";
import { LIMITS } from "../../subject/limits";
import { type Blobs, draftOf } from "./context";
import { isBlocker, pipelineOf } from "./fates";
import { settlingStage } from "./steps";
import { changeDraft, replayEdits } from "./working-copy";

export interface Settled {
  settlements: Settlement[];
  pending: PendingEdits[];
  /** Why each of the others was refused. */
  refusals: string[];
}

/** `replacing` takes back each finding's earlier edits first, as when the user overrules a peer. */
export function settle(
  blobs: Pick<Blobs, "blob">,
  review: Review,
  by: PeerId,
  given: readonly { finding: Finding; disposition: Disposition; replacing?: boolean }[],
): Settled {
  const { original, steps } = pipelineOf(review);
  const start = draftOf(blobs, review, original.snapshot);
  const result: Settled = { settlements: [], pending: pipelineOf(review).pending, refusals: [] };
  let { text } = draftOf(blobs, review);
  const made: Edit[] = [];
  for (const { finding, disposition, replacing: overrules } of given) {
    const { verdict, reason, criterion, selfReview, alsoAffects } = disposition;
    // No auditor hears of a lesser finding again once it is rejected, so an edit that failed its check cannot stay.
    const replacing = overrules || (verdict === "reject" && !isBlocker(review, finding));
    const kept = replacing ? result.pending.filter((entry) => entry.finding !== finding.id) : result.pending;
    const before = { ...start, text: replacing ? replayEdits(start.text, kept).text : text };
    // One edit can mend two findings.
    const isNew = (edit: Edit): boolean =>
      !made.some(({ quote, replacement }) => quote === edit.quote && replacement === edit.replacement);
    const edits = verdict === "accept" ? disposition.edits.filter(isNew) : [];
    const edited = edit(before, edits);
    if ("refused" in edited) {
      result.refusals.push(`${finding.id}: ${edited.refused}.`);
      continue;
    }
    const snapshot = draftId({ ...before, text: edited.text });
    if (verdict === "reject" && reason.trim() === "")
      result.refusals.push(`${finding.id}: a rejection needs a reason.`);
    else if (verdict === "accept" && snapshot === lastJudged(review, finding))
      result.refusals.push(`${finding.id}: accepting it needs an edit, and the text is as the auditor last saw it.`);
    else {
      text = edited.text;
      made.push(...edits);
      result.pending = edits.length === 0 ? kept : [...kept, { finding: finding.id, edits }];
      result.settlements.push({
        ...{ finding: finding.id, by, stage: settlingStage(review), round: steps.length, verdict, edits, alsoAffects },
        ...{ reason: reason.trim(), criterion: criterion.trim(), selfReview: selfReview.trim() },
        editedSections: edited.sections,
        findingSection: sectionOf(before, finding),
        snapshot,
        lapsed: false,
      });
    }
  }
  return result;
}

export function settlementEvents(blobs: Blobs, review: Review, { settlements, pending }: Settled): ReviewEvent[] {
  const { original, pending: before } = pipelineOf(review);
  const isSame = pending.length === before.length && pending.every((entry, index) => entry === before[index]);
  return [
    { type: "findings_settled", settlements },
    ...(isSame ? [] : [changeDraft(blobs, review, draftOf(blobs, review, original.snapshot), pending)]),
  ];
}

/** The version in which an auditor last found the defect. */
function lastJudged(review: Review, { claims, votes }: Finding): string | undefined {
  const round = votes.findLast(({ vote }) => vote !== "fixed")?.round;
  return round === undefined ? claims[0]?.snapshot : pipelineOf(review).steps[round - 1]?.snapshot;
}

function edit(draft: Draft, edits: readonly Edit[]): { text: string; sections: string[] } | { refused: string } {
  let { text } = draft;
  const sections = new Set<string>();
  for (const one of edits) {
    const refused = touchesMask(text, one) ? "an edit touches a masked secret" : whyNotEdit(one);
    const edited = refused === null ? applyEdits(text, [one]) : { refused };
    if ("refused" in edited) return edited;
    const [first = 1, last = 1] = edited.lines;
    const all = sectionsOf(text);
    for (const { heading } of [sectionAt(all, first), ...all.filter(({ line }) => line > first && line <= last)])
      sections.add(heading);
    text = edited.text;
  }
  if (text.trim() === "") return { refused: "the edits leave nothing of the document" };
  if (Buffer.byteLength(text) > LIMITS.documentBytes) return { refused: "the edits make the document too large" };
  return { text, sections: [...sections] };
}

function sectionOf(draft: Draft, finding: Finding): string | null {
  const { path, quote } = leadClaim(finding).citation;
  const { anchor } = quotesIn([draft]).check(path, quote);
  return anchor && sectionAt(sectionsOf(draft.text), anchor.line).heading;
}
