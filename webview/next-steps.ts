// What to do about a verdict. The first button is the one that most readers want.
import { mayTakeChanges, openQuestionsOf } from "../src/engine/protocols/spec/labels";
import { raiseLabel } from "../src/engine/report/labels";
import type { NextStep, PageCommand, Report } from "../src/extension/panel/messages";
import { canApply, isOwnCode } from "./actions";
import { isInEditor, press, run } from "./bridge";
import { takesEvidence } from "./evidence";
import { findingsOf } from "./order";
import type { Worklist } from "./worklist";

export interface Offer {
  label: string;
  run(): void;
}

const offer = (command: PageCommand, label: string, target?: string): Offer => ({ label, run: run(command, target) });

const AGAIN = offer("reviewAgain", "Review again");
const ANSWER = offer("answerQuestion", "Answer the questions");
const ATTACH = offer("attach", "Attach a file");
const CHECK_PEERS = offer("checkPeers", "Check reviewers");
const RESUME = offer("resume", "Resume");
const SHOW_EDITS = offer("showEdits", "Show the edits");
const TAKE_CHANGES = offer("takeChanges", "Go on with my changes");

function offersOfStep(
  { action, button }: Report["nextSteps"][number],
  { report, groups, open, show }: Worklist,
): Offer[] {
  const first = [open, ...findingsOf(...groups)].find((finding) => finding?.state === "open");
  const read = first ? [{ label: "Go through the findings", run: () => show(first) }] : [];
  const offers: Record<NextStep["action"], Offer[]> = {
    fix: report.drafting ? [AGAIN] : read,
    dismiss: read,
    settle: read,
    review_again: [AGAIN],
    resume: [RESUME],
    raise_ceiling: report.raise ? [] : [offer("setCeiling", "Raise the ceiling"), RESUME],
    add_peer: [offer("chooseReviewers", "Choose reviewers")],
    check_peers: [CHECK_PEERS],
    more_rounds: [offer("resume", "Go on for more rounds")],
    accept_edits: [offer("acceptEdits", "Accept the edits"), SHOW_EDITS],
    take_changes: [TAKE_CHANGES],
    waive: [offer("waiveAsk", "Waive…")],
    excuse: report.peers.flatMap(({ id, mayBeExcused }) =>
      mayBeExcused ? offer("excusePeer", `Excuse ${id}`, id) : [],
    ),
    // The ask itself stands right below, with its own buttons.
    answer: takesEvidence(report) ? [ATTACH] : [],
    none: [],
  };
  return button ? [{ label: button.label, run: press(button) }] : offers[action];
}

function allOffers(list: Worklist): (Offer | false)[] {
  const { report, work } = list;
  const { id, stale, raise, findings, pipeline, drafting } = report;
  const steps = report.nextSteps.flatMap((step) => offersOfStep(step, list));
  if (raise) steps.unshift(offer("raiseCeiling", raiseLabel(raise)));
  if (drafting) {
    const offers = drafting.closed ? [] : [...steps, drafting.diff !== "" && SHOW_EDITS, stale && AGAIN];
    return offers.filter((one) => report.target.kind !== "text" || one !== AGAIN);
  }
  if (pipeline) {
    const usable = stale
      ? [mayTakeChanges(report) && TAKE_CHANGES, AGAIN]
      : [openQuestionsOf(report).length > 0 && ANSWER, ...steps];
    return [...usable, pipeline.diff !== "" && SHOW_EDITS];
  }
  const isMended = findings.some((finding) => work?.places[finding.id]?.fix === "applied");
  return [
    (stale || isMended) && AGAIN,
    ...(stale ? [] : steps),
    findings.filter((finding) => canApply(report, work, finding)).length > 1 &&
      offer("applyAllFixes", "Apply all fixes…", id),
    isOwnCode(report) && findings.some(({ state }) => state === "open") && offer("fixWithAgent", "Fix with agent"),
    AGAIN,
    !raise && report.peers.some(({ status }) => status === "ABSENT") && CHECK_PEERS,
  ];
}

export function offersFor(list: Worklist): Offer[] {
  const { continuedBy, state } = list.report;
  if (continuedBy !== null || !isInEditor) return [];
  if (state === "running") return [offer("cancel", "Cancel")];
  return [...new Map(allOffers(list).flatMap((one) => (one ? [[one.label, one]] : []))).values()];
}

/** A review's own next steps are about the text that was reviewed, and are of no use once that has changed. */
export function adviceFor(report: Report): string[] {
  if (report.state === "running" || report.continuedBy !== null) return [];
  if (mayTakeChanges(report))
    return ["Go on with your changes, which keeps the findings and edits, or review it again from the start."];
  return report.stale && !report.drafting ? [] : report.nextSteps.map(({ text }) => text);
}
