// The calls of a step that reads the document: who is asked, and what they are told. Pure.

import type { PeerId } from "../../model/catalog";
import type { Finding, Review } from "../../model/review";
import { diffOf } from "../../subject/document/changes";
import { withLineFeeds } from "../../subject/document/edits";
import type { DocumentVersion } from "../../subject/document/version";
import type { Assignment, ShownFix } from "./audit-prompt";
import { affectedSlices } from "./audit-scope";
import { findingStatusOf, findingsWith, isBlocker, lastSettlement, openClaimsOf, specStateOf } from "./finding-status";
import { parentFacts } from "./parent-facts";
import { answersOn, openQuestionLines } from "./questions";
import { auditorsFor, auditorsOf } from "./roles";
import { GLOBAL_SLICE, PARENT_SLICE } from "./slices";
import type { Settlement, Slice, Step } from "./state";
import { endedAudits } from "./steps";

export interface Task {
  slice: number;
  /** The next is asked only if the one before turned the request away. */
  peers: PeerId[];
  assignment: Assignment;
}

/** `versionOf` reads the draft of a snapshot. */
export function tasksOf(review: Review, step: Step, versionOf: (snapshot: string) => DocumentVersion): Task[] {
  const { slices, settler } = specStateOf(review);
  const version = versionOf(step.snapshot);
  const [openQuestions, { focus }] = [openQuestionLines(review), review.terms];
  const blank = { slice: null, toJudge: [], nearby: [], changes: "", facts: [], openQuestions, focus };
  if (step.kind === "self_review")
    return [{ slice: GLOBAL_SLICE, peers: [settler as PeerId], assignment: { ...blank, kind: "self_review" } }];
  if (step.kind === "appeal") return appeals(review, { ...blank, kind: "appeal" });

  const { stage, route } = step;
  const audited = endedAudits(review).at(-1)?.snapshot ?? step.snapshot;
  const changes = stage === "2a" || stage === "3c" ? diffOf(version.path, versionOf(audited).text, version.text) : "";
  const accepted = findingsWith(review, "edited", "unresolved", "resolved").filter(
    (finding) => (lastSettlement(review, finding) as Settlement).round < specStateOf(review).steps.length,
  );
  return (route?.slices ?? []).map((number): Task => {
    const isOwn = (finding: Finding): boolean => openClaimsOf(finding).some(({ shard }) => shard === number);
    // A later edit can undo a fix, so the final check looks again at every blocker, and at any fix that was rewritten.
    const isDue = (finding: Finding): boolean =>
      stage === "3c"
        ? isBlocker(review, finding) ||
          findingStatusOf(review, finding) !== "resolved" ||
          isRewritten(review, finding, version)
        : stage === "2a" && isOwn(finding);
    const isNearby = (settlement: Settlement): boolean =>
      number >= GLOBAL_SLICE || affectedSlices(review, settlement).includes(number);
    const settlements = accepted.map((finding) => lastSettlement(review, finding) as Settlement);
    const nearby = stage === "3a" && route?.scope === "narrow" ? settlements.filter(isNearby) : [];
    return {
      slice: number,
      peers: auditorsFor(review, number, stage.startsWith("3")),
      assignment: {
        ...blank,
        kind: stage === "1a" ? "audit" : stage === "2a" ? "verify" : stage === "3a" ? "final_audit" : "final_check",
        slice: stage === "3c" ? null : (slices[number - 1] as Slice),
        toJudge: accepted.filter(isDue).map((finding) => shown(review, finding, stage === "3c" ? null : number)),
        nearby: [...new Set(nearby.flatMap(({ editedSections }) => editedSections))],
        changes,
        facts:
          version.parent && (number === PARENT_SLICE || stage === "3c")
            ? parentFacts(version.parent.text, version.text)
            : [],
      },
    };
  });
}

function isRewritten(review: Review, finding: Finding, { text }: DocumentVersion): boolean {
  const { edits } = lastSettlement(review, finding) as Settlement;
  const has = (words: string): boolean => text.includes(withLineFeeds(words));
  return edits.some(({ quote, replacement }) => !has(replacement) || (has(quote) && !replacement.includes(quote)));
}

function shown(review: Review, finding: Finding, slice: number | null): ShownFix {
  const { criterion, verdict, reason } = lastSettlement(review, finding) as Settlement;
  const claims = openClaimsOf(finding).filter(({ shard }) => slice === null || shard === slice);
  // Whoever verifies a fix does not hear the settler's case for it.
  const rejection = verdict === "reject" ? reason : null;
  return { id: finding.id, claims, criterion, rejection, answers: answersOn(review, finding) };
}

/** Each rejected blocker goes back to whoever raised it, or to its slice's auditor once the raiser audits no more. */
function appeals(review: Review, assignment: Assignment): Task[] {
  const tasks = new Map<string, Task>();
  for (const finding of findingsWith(review, "disputed")) {
    for (const { by, shard } of openClaimsOf(finding)) {
      const peers = auditorsOf(review).includes(by) ? [by] : auditorsFor(review, shard, false).slice(0, 1);
      const key = `${peers} ${shard}`;
      const toJudge = [...(tasks.get(key)?.assignment.toJudge ?? []), shown(review, finding, shard)];
      tasks.set(key, { slice: shard, peers, assignment: { ...assignment, toJudge } });
    }
  }
  return [...tasks.values()];
}
