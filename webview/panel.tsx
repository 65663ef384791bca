import type { VNode } from "preact";
import { formatCost } from "../src/engine/report/labels";
import type { PanelState, Report } from "../src/extension/panel/messages";
import { isInEditor, run } from "./bridge";
import { Costs } from "./costs";
import { Asks, Checks, Evidence } from "./evidence";
import { useFilters } from "./filters";
import { Findings } from "./findings";
import { Grid } from "./grid";
import { Manifest } from "./manifest";
import { Code, Link, Notice, Section, useIsPainted } from "./parts";
import { Stages } from "./pipeline";
import { Questions } from "./questions";
import { Revisions } from "./revisions";
import { Rounds } from "./rounds";
import { SpendingView } from "./spending";
import { Verdict } from "./verdict";

export function Panel({ state }: { state: PanelState }): VNode {
  const { report, error, spending } = state;
  if (spending) return <SpendingView spending={spending} hasReview={report !== null} />;
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      {report ? (
        // A new review starts with every section in its first state.
        <Review key={report.id} report={report} nextAuthor={state.author} />
      ) : (
        <Welcome />
      )}
      <Footer state={state} />
    </>
  );
}

function Review({ report, nextAuthor }: { report: Report; nextAuthor: string | null }): VNode {
  const [passing, filters] = useFilters(report.findings);
  return (
    <>
      <Verdict report={report} nextAuthor={nextAuthor} />
      <Questions report={report} />
      {filters}
      <Findings report={report} passing={passing} closed={false} />
      {report.opinion?.rawReplies.map((raw) => (
        <Section key={raw} title="Raw reply">
          <Code text={raw} />
        </Section>
      ))}
      <Revisions report={report} />
      <Asks report={report} />
      <Checks report={report} />
      {!report.pipeline && <Grid findings={passing} peers={report.peers} />}
      <Findings report={report} passing={passing} closed />
      {report.pipeline ? <Stages report={report} /> : <Rounds report={report} />}
      <Evidence report={report} />
      {!report.pipeline && !report.drafting && <Manifest report={report} />}
      <Costs report={report} />
    </>
  );
}

function Welcome(): VNode {
  return (
    <header>
      <h1>
        <span>Cross Review</span>
      </h1>
      <p>
        Models of different vendors review your change. They approve only if all agree, on quotes that have been
        checked.
      </p>
      <div class="actions">
        <vscode-button onClick={run("reviewDiff")}>Cross-review current diff</vscode-button>
        <vscode-button secondary onClick={run("manageKeys")}>
          Manage API keys
        </vscode-button>
      </div>
    </header>
  );
}

function Footer({ state: { budget, report } }: { state: PanelState }): VNode | null {
  if (!useIsPainted()) return null;
  return (
    <footer class="facts">
      {budget && (
        <span>
          Today:{" "}
          {formatCost(
            {
              costUsd: budget.spentTodayUsd,
              costEstimated: budget.estimated,
              subscriptionCalls: budget.subscriptionCallsToday,
            },
            budget.dayCeilingUsd,
          )}
        </span>
      )}
      {isInEditor && <Link onClick={run("showSpending")}>Spending</Link>}
      {isInEditor && <Link onClick={run("chooseReviewers")}>Choose reviewers</Link>}
      {isInEditor && <Link onClick={run("checkPeers")}>Check reviewers</Link>}
      {isInEditor && <Link onClick={run("openReview")}>Past reviews</Link>}
      {isInEditor && report && <Link onClick={run("copySummary")}>Copy summary</Link>}
      {isInEditor && report && <Link onClick={run("exportReview")}>Export…</Link>}
      {!isInEditor && report && <span>Cross Review · {new Date(report.createdAt).toLocaleString()}</span>}
      {report && <span>Review {report.id}</span>}
    </footer>
  );
}
