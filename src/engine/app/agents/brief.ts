// A review as an agent needs it: what is open, and the one thing to do next.

import { ASK_THE_USER } from "../../base/errors";
import { listed } from "../../base/format";
import type { NextStep, Severity, Verdict } from "../../model/review";
import { letteredOptions, lineageLabel, openQuestionsOf, questionIds } from "../../protocols/spec/labels";
import type { FindingReport, Report } from "../../report/json";
import { isChangeable, leftToFix, ruleLabel, STALE_NOTICE, voteLabel } from "../../report/labels";

const MOST_FINDINGS = 10;
const MOST_REASONS = 8;
const LONGEST = { title: 200, detail: 700, quote: 400, fix: 800, diff: 4000, output: 1500 };
/** After a peer has failed this many runs, trying again is for the user to decide. */
const MOST_FAILED_RUNS = 2;
/** Models give in to being told the same often enough. */
export const MOST_REBUTTALS = 2;

export interface BriefFinding {
  id: string;
  severity: Severity;
  blocking: boolean;
  title: string;
  detail: string;
  path: string;
  /** Left out if the quote does not check. */
  line?: number;
  quote: string;
  /** Left out if it or the quote would have to be cut. */
  fix?: string;
  note?: string;
}

export interface Brief {
  id: string;
  /** A stale approval is "undecided", and a second opinion always is. */
  verdict: Verdict | "running";
  summary: string;
  findings: BriefFinding[];
  /** Open findings after these. */
  more: number;
  next: string;
  needsPerson: boolean;
  costUsd: number;
}

const ONLY_FOR_A_PERSON: readonly NextStep["action"][] = [
  "raise_ceiling",
  "add_peer",
  "check_peers",
  "more_rounds",
  "waive",
];

function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

function briefFinding(finding: FindingReport): BriefFinding {
  const { id, severity, blocking, title, detail, path, line, quote, fix, labels, votes, lineage, raisedBy } = finding;
  const answer = votes.findLast(({ peer }) => raisedBy.includes(peer));
  const last = lineage?.findLast(({ event }) => event !== "raised");
  const words = answer
    ? `${voteLabel(finding, answer)}: ${answer.reason}`
    : last && `${lineageLabel(last)}: ${last.reason}`;
  const note = cut(
    [...labels, finding.whyItStands, finding.rule && ruleLabel(finding.rule), words].filter(Boolean).join("; "),
    LONGEST.detail,
  );
  return {
    ...{ id, severity, blocking, title: cut(title, LONGEST.title), detail: cut(detail, LONGEST.detail) },
    ...{ path: cut(path, LONGEST.quote), line: line ?? undefined, quote: cut(quote, LONGEST.quote) },
    ...(fix !== null && fix.length <= LONGEST.fix && quote.length <= LONGEST.quote && { fix }),
    ...(note && { note }),
  };
}

/** What the agent can do about it; null if that is nothing. */
function agentsMove(report: Report): string | null {
  const { state, stale, verdict, pipeline, opinion, nextSteps, asks, continuedBy, files, peers } = report;
  const offers = (...actions: NextStep["action"][]): boolean =>
    nextSteps.some(({ action }) => actions.includes(action));
  if (state === "running") return "Call get_review with this id until it ends. Do not edit the files meanwhile.";
  if (continuedBy !== null) return `Review ${continuedBy} has taken this one over. Use that id.`;
  if (stale) return "The files have changed since. Call answer with fixed: true.";
  if (state === "interrupted") return "It was interrupted. Call answer with this id alone: paid replies are kept.";
  if (state === "cancelled") return "It was cancelled. Do not go on unless the user asks you to.";
  const left = leftToFix(report).map(({ id }) => id);
  if (left.length > 0)
    return `It is approved, but the reviewers agree on ${listed(left)}. Fix that, then call answer with fixed: true.`;
  if (verdict === "approved") return "Nothing. Any further edit makes this approval stale.";
  if (opinion && files.length > 0) {
    if (offers(...ONLY_FOR_A_PERSON)) return null;
    return opinion.status === "absent"
      ? "The reviewer gave no opinion. Go on without one, and tell the user so."
      : "This is advice, and approves nothing. Weigh it yourself.";
  }
  // Its fixes would only be stopped by the same ceiling.
  if (offers("raise_ceiling")) return null;
  if (pipeline?.status === "edits_to_accept")
    return "The edits are verified. Call answer with write: true to put them into the file.";
  if (pipeline?.status === "blockers_stand")
    return "The auditor stands by a blocker that was rejected. Accept it with an edit in answer's settle, or leave it to the user.";
  if (pipeline?.status === "awaiting_settlement")
    return "Call answer with settle: accept each finding with edits, or reject it with a reason. Where only the user can decide, ask with a question, and do not guess. Leave the file itself alone.";
  if (report.findings.some(({ blocking, labels }) => blocking && labels.includes("outside this review's scope")))
    return "A blocking finding lies outside this scope. Fix it, then call review_diff with no refs and no paths.";
  if (!pipeline && offers("fix", "dismiss", "review_again"))
    return `Fix the blocking findings and any failed check, then call answer with fixed: true. If a finding is wrong, send a rebuttal; after ${MOST_REBUTTALS}, leave it to the user.`;
  if (files.length === 0) return "There is nothing to review. Make a change, or name another base.";
  if (offers(...ONLY_FOR_A_PERSON)) return null;
  if (asks.some((ask) => ask.state === "open"))
    return "Call answer with the ask's id and evidence, or leave it to the user.";
  const mayRetry = offers("resume") && peers.every(({ failedRuns }) => failedRuns < MOST_FAILED_RUNS);
  return mayRetry ? "Call answer with this id alone, to make the calls that are missing." : null;
}

const PUT_TO_USER =
  'Put each question in the summary to the user, and answer none yourself. Then call answer with settle: the verdict "answer", their words, and the edits that say so.';

function nextFor(report: Report, move: string | null): string {
  const next = move ?? [ASK_THE_USER, "The user can:", ...report.nextSteps.map(({ text }) => text)].join(" ");
  if (openQuestionsOf(report).length === 0 || report.stale || !isChangeable(report)) return next;
  return move === null && report.pipeline?.status === "questions_open"
    ? PUT_TO_USER
    : `${PUT_TO_USER} Otherwise: ${next}`;
}

/** An answer is not cut, since the agent is to write all of it. */
function questionLines({ pipeline }: Report): string[] {
  const questions = pipeline?.questions ?? [];
  const lines = questions.slice(0, MOST_FINDINGS).map((asked) => {
    const question = cut([asked.question, ...letteredOptions(asked.options)].join(" "), LONGEST.output);
    return asked.answer === null
      ? `Question for the user, on ${questionIds(asked)}${asked.blocking ? " (blocks)" : ""}: ${question}`
      : `The user has decided ${questionIds(asked)}. Question: ${question} Answer: ${asked.answer}`;
  });
  return questions.length > lines.length ? [...lines, "More questions follow once these are edits."] : lines;
}

export function needsPerson(report: Report): boolean {
  return agentsMove(report) === null;
}

/** `outputOf` reads a piece of evidence. */
export function briefOf(report: Report, skip: number, outputOf: (evidence: string) => string): Brief {
  const { id, state, stale, verdict, headline, scope, reasons, pipeline, checks, asks, costUsd } = report;
  const open = report.findings.filter((finding) => finding.state === "open");
  const move = agentsMove(report);
  const unread = report.files.filter((file) => file.unread && !file.waived).map(({ path }) => path);
  const summary = [
    `${headline}${stale ? " (stale)" : ""}. Scope: ${scope}.`,
    ...questionLines(report),
    ...(stale ? [STALE_NOTICE] : []),
    ...(report.reused
      ? ["Nothing in that scope has changed, so this is the stored verdict. Asking again repeats it."]
      : []),
    ...(state === "running" ? [] : reasons.slice(0, MOST_REASONS).map((reason) => cut(reason, LONGEST.detail))),
    ...(unread.length > 0
      ? [cut(`Unread, until the user waives them: ${listed(unread, MOST_FINDINGS)}.`, LONGEST.diff)]
      : []),
    ...asks
      .filter((ask) => ask.state === "open" && ask.kind === "other")
      .slice(0, MOST_REASONS)
      .map((ask) => cut(`${ask.id} is wanted because: ${ask.reason}`, LONGEST.quote)),
    ...checks.flatMap(({ command, state, evidence }) =>
      state === "failed" && evidence
        ? [`The end of "${command}":\n${outputOf(evidence).slice(-LONGEST.output).toWellFormed()}`]
        : [],
    ),
    ...(pipeline?.status === "edits_to_accept" ? [cut(pipeline.diff, LONGEST.diff)] : []),
  ];
  return {
    id,
    verdict: state === "running" ? state : stale && verdict === "approved" ? "undecided" : verdict,
    summary: summary.join("\n"),
    findings: open.slice(skip, skip + MOST_FINDINGS).map(briefFinding),
    more: Math.max(0, open.length - skip - MOST_FINDINGS),
    next: nextFor(report, move),
    needsPerson: move === null,
    costUsd,
  };
}
