// Checks what a peer, an agent or the user makes of findings, and turns it into events. Pure but for stored blobs.

import { quotesIn } from "../../evidence/quotes";
import { leadClaim } from "../../findings/support";
import type { Blobs } from "../../model/blobs";
import type { PeerId } from "../../model/catalog";
import type { Finding, Review } from "../../model/review";
import { applyEdits, type Edit, touchesMask, whyNotEdit } from "../../subject/document/edits";
import { sectionAt, sectionsOf } from "../../subject/document/sections";
import { type DocumentVersion, versionId } from "../../subject/document/version";
import { LIMITS } from "../../subject/limits";
import { documentVersionOf } from "./context";
import { isBlocker, specStateOf } from "./finding-status";
import { answersOn, MOST_OPTIONS } from "./questions";
import type { Disposition } from "./settle-prompt";
import { type PendingEdits, type Settlement, type SpecEvent, USER } from "./state";
import { settlingStage } from "./steps";
import { changeWorkingCopy, replayEdits } from "./working-copy";

export interface Settled {
  settlements: Settlement[];
  pending: PendingEdits[];
  /** Why each of the others was refused. */
  refusals: string[];
}

export interface Given {
  finding: Finding;
  disposition: Omit<Disposition, "verdict"> & Pick<Settlement, "verdict">;
  replacing?: boolean;
}

/** `replacing` takes back each finding's earlier edits first, as when the user overrules a peer. */
export function settle(blobs: Pick<Blobs, "blob">, review: Review, by: PeerId, given: readonly Given[]): Settled {
  const { original, steps } = specStateOf(review);
  const start = documentVersionOf(blobs, review, original.snapshot);
  const result: Settled = { settlements: [], pending: specStateOf(review).pending, refusals: [] };
  let { text } = documentVersionOf(blobs, review);
  const made: Edit[] = [];
  for (const { finding, disposition, replacing: overrules } of given) {
    const { verdict, reason, criterion, selfReview, alsoAffects } = disposition;
    // No auditor hears again of a question, or of a rejected lesser finding, so an edit that failed its check cannot stay.
    const replacing = overrules || verdict === "ask" || (verdict === "reject" && !isBlocker(review, finding));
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
    const snapshot = versionId({ ...before, text: edited.text });
    const flaw = flawOf(review, by, { finding, disposition });
    if (flaw !== null) result.refusals.push(`${finding.id}: ${flaw}.`);
    else if (verdict === "accept" && snapshot === lastJudged(review, finding))
      result.refusals.push(`${finding.id}: accepting it needs an edit, and the text is as the auditor last saw it.`);
    else {
      text = edited.text;
      made.push(...edits);
      result.pending = edits.length === 0 ? kept : [...kept, { finding: finding.id, edits }];
      result.settlements.push({
        ...{ finding: finding.id, by, stage: settlingStage(review), round: steps.length, verdict, edits, alsoAffects },
        ...{ reason: reason.trim(), criterion: criterion.trim(), selfReview: selfReview.trim() },
        ...(verdict === "ask" && { question: disposition.question.trim(), options: optionsOf(disposition) }),
        editedSections: edited.sections,
        findingSection: sectionOf(before, finding),
        snapshot,
        lapsed: false,
      });
    }
  }
  return result;
}

function flawOf(review: Review, by: PeerId, { finding, disposition }: Given): string | null {
  const { verdict, reason, question } = disposition;
  if (verdict === "ask") {
    if (question.trim() === "") return 'asking needs a "question"';
    return optionsOf(disposition).length > MOST_OPTIONS ? `a question takes ${MOST_OPTIONS} options at most` : null;
  }
  if (verdict === "accept") return null;
  if (reason.trim() === "") return verdict === "answer" ? "the answer is empty" : "a rejection needs a reason";
  return verdict === "reject" && by !== USER && answersOn(review, finding).length > 0
    ? "the author has answered it, so write that answer into the document"
    : null;
}

function optionsOf({ options }: Given["disposition"]): string[] {
  return [...new Set(options.map((option) => option.trim()))].filter((option) => option !== "");
}

export function settlementEvents(blobs: Blobs, review: Review, { settlements, pending }: Settled): SpecEvent[] {
  const { original, pending: before } = specStateOf(review);
  const isSame = pending.length === before.length && pending.every((entry, index) => entry === before[index]);
  return [
    { type: "findings_settled", settlements },
    ...(isSame ? [] : [changeWorkingCopy(blobs, review, documentVersionOf(blobs, review, original.snapshot), pending)]),
  ];
}

/** The version in which an auditor last found the defect. */
function lastJudged(review: Review, { claims, votes }: Finding): string | undefined {
  const round = votes.findLast(({ vote }) => vote !== "fixed")?.round;
  return round === undefined ? claims[0]?.snapshot : specStateOf(review).steps[round - 1]?.snapshot;
}

function edit(
  version: DocumentVersion,
  edits: readonly Edit[],
): { text: string; sections: string[] } | { refused: string } {
  let { text } = version;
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

function sectionOf(version: DocumentVersion, finding: Finding): string | null {
  const { path, quote } = leadClaim(finding).citation;
  const { anchor } = quotesIn([version]).check(path, quote);
  return anchor && sectionAt(sectionsOf(version.text), anchor.line).heading;
}
