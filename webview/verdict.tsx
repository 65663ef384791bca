import type { VNode } from "preact";
import { count, formatCost, STALE_NOTICE } from "../src/engine/wording";
import type { NextStep, PageCommand, Report } from "../src/extension/panel/messages";
import { run } from "./bridge";
import { Icon, Link, Notice, type Tone } from "./parts";

const LOOKS: Record<Report["verdict"], [icon: string, tone: Tone]> = {
  approved: ["pass-filled", "good"],
  changes_requested: ["error", "bad"],
  undecided: ["question", "warn"],
};

type Button = [command: PageCommand, label: string];
const AGAIN: Button = ["reviewAgain", "Review again"];
const RESUME: Button = ["resume", "Resume"];
const BUTTONS: Record<NextStep["action"], Button[]> = {
  fix: [AGAIN],
  review_again: [AGAIN],
  resume: [RESUME],
  raise_ceiling: [["setCeiling", "Raise the ceiling"], RESUME],
  add_peer: [["manageKeys", "Manage API keys"]],
  check_peers: [["checkPeers", "Check peers"]],
  none: [],
};

function buttonsFor({ state, stale, nextSteps }: Report): Button[] {
  if (state === "running") return [["cancel", "Cancel"]];
  const offered = nextSteps.flatMap(({ action }) => BUTTONS[action]);
  return [...new Set(stale ? [AGAIN] : [...offered, AGAIN])];
}

export function Verdict({ report, nextAuthor }: { report: Report; nextAuthor: string | null }): VNode {
  const running = report.state === "running";
  const [icon, tone] = running ? (["loading", "quiet"] as const) : LOOKS[report.verdict];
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
        <span>{count(report.rounds, "round")}</span>
        <span>{formatCost(report)}</span>
        <span>
          Author: {report.author ?? "not named"}
          {nextAuthor !== report.author && ` (next review: ${nextAuthor ?? "not named"})`}{" "}
          <Link onClick={run("setAuthor")}>Change</Link>
        </span>
      </p>
      {report.stale && <Notice tone="warn">{STALE_NOTICE}</Notice>}
      {!running && (
        <ul class="reasons">
          {report.reasons.map((reason) => (
            <li key={reason}>{reason}</li>
          ))}
        </ul>
      )}
      {report.nextSteps.length > 0 && (
        <p>
          <strong>Next:</strong> {report.nextSteps.map(({ text }) => text).join(" ")}
        </p>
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
