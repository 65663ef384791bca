import type { VNode } from "preact";
import { count } from "../src/engine/base/format";
import { mayTakeChanges, openQuestionsOf } from "../src/engine/protocols/spec/labels";
import { formatCost, raiseLabel, STALE_NOTICE } from "../src/engine/report/labels";
import type { NextStep, PageCommand, Report } from "../src/extension/panel/messages";
import { isInEditor, run, send } from "./bridge";
import { Icon, Link, Notice, type Tone } from "./parts";
import { StageStrip } from "./pipeline";

const LOOKS: Record<Report["verdict"], [icon: string, tone: Tone]> = {
  approved: ["pass-filled", "good"],
  changes_requested: ["error", "bad"],
  undecided: ["question", "warn"],
};

const OPINION: [icon: string, tone: Tone] = ["comment-discussion", "quiet"];

type Button = [command: PageCommand, label: string];
const AGAIN: Button = ["reviewAgain", "Review again"];
const ANSWER: Button = ["answerQuestion", "Answer the questions"];
const ATTACH: Button = ["attach", "Attach a file"];
const RESUME: Button = ["resume", "Resume"];
const SHOW_EDITS: Button = ["showEdits", "Show the edits"];
const TAKE_CHANGES: Button = ["takeChanges", "Go on with my changes"];
const BUTTONS: Record<NextStep["action"], Button[]> = {
  fix: [AGAIN],
  review_again: [AGAIN],
  resume: [RESUME],
  raise_ceiling: [["setCeiling", "Raise the ceiling"], RESUME],
  add_peer: [["chooseReviewers", "Choose reviewers"]],
  check_peers: [["checkPeers", "Check reviewers"]],
  more_rounds: [["resume", "Go on for more rounds"]],
  accept_edits: [["acceptEdits", "Accept the edits"], SHOW_EDITS],
  take_changes: [TAKE_CHANGES],
  waive: [["waiveAsk", "Waive…"]],
  // These stand beside the finding, ask or peer that they are about.
  settle: [],
  dismiss: [],
  answer: [],
  excuse: [],
  none: [],
};

function buttonsFor({
  state,
  verdict,
  stale,
  nextSteps,
  continuedBy,
  opinion,
  pipeline,
  raise,
  findings,
  drafting,
  target,
}: Report): Button[] {
  if (continuedBy !== null || !isInEditor) return [];
  if (state === "running") return [["cancel", "Cancel"]];
  const offered = nextSteps.flatMap(({ action }) => (action === "raise_ceiling" && raise ? [] : BUTTONS[action]));
  if (raise) offered.unshift(["raiseCeiling", raiseLabel(raise)]);
  if (drafting?.closed) return [];
  if (drafting)
    return [...new Set([...offered, ...(drafting.diff ? [SHOW_EDITS] : []), ...(stale ? [AGAIN] : [])])].filter(
      (button) => target.kind !== "text" || button !== AGAIN,
    );
  const handOver: Button[] = findings.some(({ state }) => state === "open") ? [["fixWithAgent", "Fix with agent"]] : [];
  if (pipeline) {
    const usable = stale ? (mayTakeChanges({ stale, pipeline }) ? [TAKE_CHANGES, AGAIN] : [AGAIN]) : offered;
    const asks = !stale && openQuestionsOf({ pipeline }).length > 0;
    return [...new Set([...(asks ? [ANSWER] : []), ...usable, ...(pipeline.diff ? [SHOW_EDITS] : [])])];
  }
  const takesEvidence = !opinion && !raise && verdict !== "approved";
  return [
    ...new Set(stale ? [AGAIN, ...handOver] : [...offered, ...handOver, AGAIN, ...(takesEvidence ? [ATTACH] : [])]),
  ];
}

/** A spec's own next steps are about the text that was reviewed. */
function adviceFor(report: Report): string[] {
  const goesOn = mayTakeChanges(report) && report.state !== "running" && report.continuedBy === null;
  return goesOn
    ? ["Go on with your changes, which keeps the findings and edits, or review it again from the start."]
    : report.nextSteps.map(({ text }) => text);
}

export function Verdict({ report, nextAuthor }: { report: Report; nextAuthor: string | null }): VNode {
  const { continuedBy } = report;
  const advice = adviceFor(report);
  const running = report.state === "running";
  const [icon, tone] = running ? (["loading", "quiet"] as const) : report.opinion ? OPINION : LOOKS[report.verdict];
  return (
    <header>
      <h1 aria-live="polite">
        <Icon name={report.stale && !running ? "history" : icon} tone={report.stale ? "quiet" : tone} size={22} />
        <span>
          {report.headline}
          {report.stale && " (stale)"}
        </span>
      </h1>
      <p class="facts">
        <span>{report.scope}</span>
        {!report.pipeline && <span>{count(report.rounds, "round")}</span>}
        <span>{formatCost(report)}</span>
        <span>
          Author: {report.author ?? "not named"}
          {nextAuthor !== report.author &&
            !(report.byAgent && report.author) &&
            ` (next review: ${nextAuthor ?? "not named"})`}{" "}
          {isInEditor && <Link onClick={run("setAuthor")}>Change</Link>}
        </span>
      </p>
      {report.overview && <p class="overview">{report.overview}</p>}
      {report.pipeline && <StageStrip stages={report.pipeline.stages} />}
      {report.opinion?.selfReview && <Notice tone="warn">This reviewer is of the author's own vendor.</Notice>}
      {report.focus && <p class="facts">Focus: {report.focus}</p>}
      {continuedBy !== null && (
        <Notice tone="warn">
          A later review has taken over this one's findings.{" "}
          <Link onClick={() => send({ type: "showReview", id: continuedBy })}>Show it</Link>
        </Notice>
      )}
      {report.stale && <Notice tone="warn">{STALE_NOTICE}</Notice>}
      {!running && (
        <ul class="reasons">
          {report.reasons.map((reason) => (
            <li key={reason}>{reason}</li>
          ))}
        </ul>
      )}
      {advice.length > 0 && (
        <div class="next">
          <strong>Next</strong>
          <div>
            {advice.map((text) => (
              <div key={text}>{text}</div>
            ))}
          </div>
        </div>
      )}
      <div class="actions">
        {buttonsFor(report).map(([command, label], index) => (
          <vscode-button
            key={command}
            secondary={index > 0 || running || (report.verdict === "approved" && !report.stale)}
            onClick={run(command)}
          >
            {label}
          </vscode-button>
        ))}
      </div>
    </header>
  );
}
