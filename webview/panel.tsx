import type { VNode } from "preact";
import { formatCost } from "../src/engine/report/labels";
import type { PanelState, Report } from "../src/extension/panel/messages";
import { isInEditor, press, run } from "./bridge";
import { Code } from "./code";
import { Costs } from "./costs";
import { Asks, Evidence, takesEvidence, waitsForUser } from "./evidence";
import { Findings, useFollowing } from "./findings";
import { Grid, votedOn } from "./grid";
import { useKeys } from "./keys";
import { Manifest } from "./manifest";
import { Button, Link, Notice, Section } from "./parts";
import { Stages } from "./pipeline";
import { Questions } from "./questions";
import { Revisions } from "./revisions";
import { Rounds, roundsOf } from "./rounds";
import { SpendingView } from "./spending";
import { type Tab, Tabs } from "./tabs";
import { Verdict } from "./verdict";
import { useKeptScroll, view } from "./view";
import { useWorklist, type Worklist } from "./worklist";

export function Panel({ state }: { state: PanelState }): VNode {
  const { report, error, spending } = state;
  if (spending) return <SpendingView spending={spending} hasReview={report !== null} />;
  return (
    <>
      {error && (
        <Notice tone="bad">
          {error.text} {error.button && <Link onClick={press(error.button)}>{error.button.label}</Link>}
        </Notice>
      )}
      {report ? <Review key={report.id} report={report} state={state} /> : <Welcome />}
      <Footer state={state} />
    </>
  );
}

function tabsOf(list: Worklist): Tab[] {
  const { report } = list;
  const { findings, evidence, checks, asks, files, pipeline, drafting } = report;
  const tabs: (Tab | false)[] = [
    findings.length > 0 && {
      name: "Findings",
      count: findings.filter(({ state }) => state === "open").length,
      content: <Findings list={list} />,
    },
    votedOn(report).length > 0 && { name: "Votes", content: <Grid list={list} /> },
    pipeline
      ? { name: "Stages", content: <Stages report={report} /> }
      : roundsOf(report).length > 0 && { name: "Rounds", content: <Rounds report={report} /> },
    (evidence.length + checks.length + asks.length > 0 || takesEvidence(report)) && {
      name: "Evidence",
      count: evidence.length,
      content: <Evidence report={report} />,
    },
    !pipeline &&
      !drafting &&
      files.length > 0 && { name: "Files", count: files.length, content: <Manifest report={report} /> },
    report.rounds > 0 && { name: "Cost", content: <Costs report={report} /> },
  ];
  return tabs.filter((tab) => tab !== false);
}

function Review({ report, state }: { report: Report; state: PanelState }): VNode {
  useKeptScroll();
  const list = useWorklist(report, state.work);
  useKeys(list);
  useFollowing(list);
  // Until the reader picks a tab, the one that shows what stands in the way.
  const needed = [
    report.findings.some(({ state }) => state === "open") && "Findings",
    report.checks.some(({ state }) => state === "failed") && "Evidence",
    report.files.some(({ unread, waived }) => unread && !waived) && report.state !== "running" && "Files",
    (report.state === "running" || report.verdict === "undecided") && "Rounds",
  ];
  return (
    <>
      <Verdict list={list} nextAuthor={state.author} />
      <Questions report={report} />
      <Asks report={report} asks={report.asks.filter((ask) => waitsForUser(report, ask))} />
      {report.opinion?.rawReplies.map((raw) => (
        <Section key={raw} title="Raw reply">
          <Code text={raw} />
        </Section>
      ))}
      <Revisions report={report} />
      <Tabs tabs={tabsOf(list)} wanted={[view().tab, ...needed]} />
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
        <Button primary onClick={run("reviewDiff")}>
          Cross-review current diff
        </Button>
        <Button onClick={run("manageKeys")}>Manage API keys</Button>
      </div>
    </header>
  );
}

function Footer({ state: { budget, report } }: { state: PanelState }): VNode {
  return (
    <footer class="facts small">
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
