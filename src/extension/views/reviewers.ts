import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { count, type Engine, oneLine, type PeerState, recordFigures, type TrackRecord } from "../../engine";

type PeerListing = Pick<PeerState, "peer" | "model"> & { seat: PeerState | undefined; record: TrackRecord | undefined };
type Node = PeerListing | [name: string, figure: string];

const SEATS_MS = 1000;

function itemOf({ peer, model, seat, record }: PeerListing): vscode.TreeItem {
  const state = seat === undefined ? "not on the panel" : (seat.problem ?? seat.lastProblem);
  // The side bar is short, so closed rows must be enough to compare peers.
  const tally =
    record && (record.real === 0 ? count(record.findings, "finding") : `${record.real} real of ${record.findings}`);
  const description = oneLine([state, tally, !peer.endsWith(model) && model].filter(Boolean).join(" · "));
  const [icon, colour] = !seat
    ? ["circle-slash", "disabledForeground"]
    : state
      ? ["warning", "editorWarning.foreground"]
      : ["circle-filled", "testing.iconPassed"];
  return {
    id: `${peer} ${model}`,
    label: peer,
    description,
    tooltip: `${peer}: ${state ? "" : "on the panel · "}${description}`,
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    collapsibleState: record ? vscode.TreeItemCollapsibleState.Collapsed : vscode.TreeItemCollapsibleState.None,
  };
}

/** Who is on the panel and in what state, and each one's track record. */
export function reviewersView(engine: Engine, onChange: vscode.Event<void>): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  let seats: PeerState[] = [];
  let seen = "";
  let isReading = false;
  async function reviewers(): Promise<PeerListing[]> {
    const records = await engine.stats();
    const isOf = (a: Pick<PeerState, "peer" | "model">) => (b: typeof a) => a.peer === b.peer && a.model === b.model;
    return [
      ...seats.map((seat) => ({ ...seat, seat, record: records.find(isOf(seat)) })),
      ...records
        .filter((record) => !seats.some(isOf(record)))
        .map((record) => ({ ...record, seat: undefined, record })),
    ];
  }
  const view = vscode.window.createTreeView<Node>("crossReview.reviewers", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) =>
        node === undefined ? reviewers() : Array.isArray(node) || !node.record ? [] : recordFigures(node.record),
      getTreeItem: (node) => (Array.isArray(node) ? { label: node[0], description: node[1] } : itemOf(node)),
    },
  });
  // The track record reads every review, so it is worked out again only when one has ended or been marked.
  async function refresh(): Promise<void> {
    seats = await engine.panel();
    const now = JSON.stringify([
      seats,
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
