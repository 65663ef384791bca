import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { count, type Engine, oneLine, type PeerState, recordFigures, type TrackRecord } from "../../engine";

interface Row extends Pick<PeerState, "peer" | "model"> {
  /** Unset for one that has only a track record. */
  state?: PeerState;
  isSeated: boolean;
  record: TrackRecord | undefined;
}
type Node = Row | vscode.TreeItem;

const SEATS_MS = 1000;

function itemOf({ peer, model, state, isSeated, record }: Row): vscode.TreeItem {
  const problem = state?.problem ?? state?.lastProblem;
  const words = problem ?? (isSeated ? null : "not on the panel");
  // The side bar is short, so closed rows must be enough to compare peers.
  const tally =
    record && (record.real === 0 ? count(record.findings, "finding") : `${record.real} real of ${record.findings}`);
  const description = oneLine(
    [words, tally, peer.endsWith(model) ? peer.startsWith("openrouter:") && "OpenRouter" : model]
      .filter(Boolean)
      .join(" · "),
  );
  const [icon, colour] = problem
    ? ["warning", "editorWarning.foreground"]
    : isSeated
      ? ["circle-filled", "testing.iconPassed"]
      : ["circle-slash", "disabledForeground"];
  const { Expanded, Collapsed, None } = vscode.TreeItemCollapsibleState;
  return {
    // The editor keeps a row closed for as long as its id stays.
    id: `${peer} ${model} ${state?.mend?.action}`,
    label: peer.replace(/^openrouter:.*\//, ""),
    description,
    tooltip: `${peer}: ${words ? "" : "on the panel · "}${description}`,
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    collapsibleState: state?.mend ? Expanded : record ? Collapsed : None,
  };
}

function childrenOf({ peer, state, record }: Row): vscode.TreeItem[] {
  const figures = (record ? recordFigures(record) : []).map(([label, description]) => ({ label, description }));
  if (!state?.mend) return figures;
  const { button, advice, action } = state.mend;
  const mend = {
    label: button,
    description: advice,
    tooltip: advice,
    iconPath: new vscode.ThemeIcon(action === "seat" ? "add" : "wrench", new vscode.ThemeColor("textLink.foreground")),
    command: { command: "crossReview.mendReviewer", title: button, arguments: [peer] },
  };
  return [mend, ...figures];
}

/** Who is on the panel and in what state, and each one's track record. */
export function reviewersView(engine: Engine, onChange: vscode.Event<void>): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let seats: PeerState[] = [];
  let spare: PeerState[] = [];
  let seen = "";
  let isReading = false;
  async function reviewers(): Promise<Row[]> {
    const records = await engine.stats();
    const isOf = (a: Pick<PeerState, "peer" | "model">) => (b: typeof a) => a.peer === b.peer && a.model === b.model;
    const states = [...seats, ...spare];
    return [
      ...states.map((state) => ({
        ...state,
        state,
        isSeated: seats.includes(state),
        record: records.find(isOf(state)),
      })),
      ...records
        .filter((record) => !states.some(isOf(record)))
        .map((record) => ({ ...record, isSeated: false, record })),
    ];
  }
  const view = vscode.window.createTreeView<Node>("crossReview.reviewers", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node === undefined ? reviewers() : "peer" in node ? childrenOf(node) : []),
      getTreeItem: (node) => ("peer" in node ? itemOf(node) : node),
    },
  });
  // The track record reads every review, so it is worked out again only when one has ended or been marked.
  async function refresh(): Promise<void> {
    [seats, spare] = await Promise.all([engine.panel(), engine.spare()]);
    const now = JSON.stringify([
      seats,
      spare,
      engine.recent(20).map(({ id, state, updatedAt }) => state !== "running" && [id, updatedAt]),
    ]);
    if (now !== seen) changed.fire(undefined);
    seen = now;
    await vscode.commands.executeCommand("setContext", "crossReview.hasPanel", seats.length > 0);
  }
  const refreshSoon = (): void => {
    if (isReading || !view.visible) return;
    isReading = true;
    void refresh()
      .catch(() => {})
      .then(() => setTimeout(SEATS_MS))
      .then(() => {
        isReading = false;
      });
  };
  refreshSoon();
  return vscode.Disposable.from(view, changed, view.onDidChangeVisibility(refreshSoon), onChange(refreshSoon));
}
