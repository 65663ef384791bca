import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { count, type Engine, formatCost, type ReviewSummary, summaryLabel } from "../../engine";
import { oneAtATime } from "../one-at-a-time";
import { onFilesChanged } from "../panel/file-changes";
import { scopeOf, whatOf, whenOf, whereOf } from "../past-reviews";
import { comparedReviews, reviewsHere } from "../repositories";

const MOST_REVIEWS = 50;

/** `target` is what a menu's command gets. */
type Node = { repository: string | null } | { target: string; review: ReviewSummary };

const LOOKS = {
  approved: ["pass", "testing.iconPassed"],
  changes_requested: ["error", "errorForeground"],
  undecided: ["question", "editorWarning.foreground"],
  running: ["loading~spin", "foreground"],
  interrupted: ["debug-pause", "editorWarning.foreground"],
  opinion: ["comment-discussion", "foreground"],
} as const;

function itemOf(review: ReviewSummary): vscode.TreeItem {
  const { id, state, verdict, opinion, findings, byAgent, stale } = review;
  const [icon, colour] = LOOKS[state === "finished" ? (opinion ? "opinion" : verdict) : state];
  const facts = [
    summaryLabel(review),
    whatOf(review),
    whereOf(review),
    whenOf(review),
    count(findings, "open finding"),
    formatCost(review),
    byAgent && "started by an agent",
  ];
  return {
    id,
    // The side bar is narrow, and the icon has the verdict: what tells two reviews apart comes first.
    label: whatOf(review),
    description: [
      whenOf(review),
      stale && "stale",
      byAgent && "agent",
      summaryLabel({ ...review, stale: false }),
      scopeOf(review),
    ]
      .filter(Boolean)
      .join(" · "),
    tooltip: facts.filter(Boolean).join("\n"),
    accessibilityInformation: { label: facts.filter(Boolean).join(", ") },
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(stale ? "disabledForeground" : colour)),
    contextValue: state,
    command: { title: "Open the review", command: "crossReview.openReview", arguments: [id] },
  };
}

/** This window's reviews, running and past, whichever front end started them. */
export function reviewsView(engine: Engine, onChange: vscode.Event<void>): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let reviews: ReviewSummary[] = [];
  let staleIds = new Set<string>();
  let compared = "";
  const view = vscode.window.createTreeView<Node>("crossReview.reviews", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren(node) {
        const repositories = [...new Set(reviews.map(({ repository }) => repository))];
        if (node === undefined && repositories.length > 1) return repositories.map((repository) => ({ repository }));
        return reviews
          .filter(({ repository }) => node === undefined || ("repository" in node && node.repository === repository))
          .map((review) => ({ target: review.id, review }));
      },
      getTreeItem: (node) =>
        "review" in node
          ? itemOf(node.review)
          : {
              id: node.repository ?? "none",
              label: node.repository === null ? "Outside any repository" : basename(node.repository),
              description: node.repository === null ? undefined : dirname(node.repository),
              iconPath: new vscode.ThemeIcon("repo"),
              collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
            },
    },
  });
  const refresh = (): void => {
    let now: ReviewSummary[] = [];
    try {
      now = reviewsHere(engine, MOST_REVIEWS);
    } catch {
      // The meter reports a store that cannot be read.
    }
    const ended = JSON.stringify(now.map(({ id, state, updatedAt }) => state !== "running" && [id, updatedAt]));
    if (ended !== compared) void checkStale();
    compared = ended;
    now = now.map((review) => ({ ...review, stale: review.state !== "running" && staleIds.has(review.id) }));
    if (JSON.stringify(now.map(itemOf)) === JSON.stringify(reviews.map(itemOf))) return;
    reviews = now;
    const running = reviews.filter(({ state }) => state === "running").length;
    view.badge = running === 0 ? undefined : { value: running, tooltip: `${count(running, "review")} running` };
    changed.fire(undefined);
  };
  // It runs git, so only while the list is in view.
  const checkStale = oneAtATime(async () => {
    if (!view.visible) return;
    const all = await comparedReviews(engine, MOST_REVIEWS).catch(() => []);
    staleIds = new Set(all.filter(({ stale }) => stale).map(({ id }) => id));
    refresh();
  });
  refresh();
  return vscode.Disposable.from(
    view,
    changed,
    onChange(refresh),
    view.onDidChangeVisibility(checkStale),
    onFilesChanged(checkStale, () => reviews.some(({ kind }) => kind === "document")),
  );
}
