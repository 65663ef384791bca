import * as vscode from "vscode";
import { type Engine, recordFigures, type TrackRecord } from "../engine";

type Node = TrackRecord | [name: string, figure: string];

const REFRESH_MS = 1000;

/** Each peer's track record, in the Source Control side bar. */
export function reviewersView(engine: Engine): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<Node>("crossReview.reviewers", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node === undefined ? engine.stats() : Array.isArray(node) ? [] : recordFigures(node)),
      getTreeItem(node) {
        if (Array.isArray(node)) return { label: node[0], description: node[1] };
        const { peer, model, real, findings } = node;
        // The side bar is short, so closed rows must be enough to compare peers.
        const summary = [
          findings === 0 ? "no findings" : `${real} real of ${findings}`,
          !peer.endsWith(model) && model,
        ];
        return {
          id: `${peer} ${model}`,
          label: peer,
          description: summary.filter(Boolean).join(" · "),
          collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
        };
      },
    },
  });
  // Working it out reads every review, so it waits until a burst of events is over.
  let timer: NodeJS.Timeout | undefined;
  const refreshSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => view.visible && changed.fire(undefined), REFRESH_MS);
  };
  const stopListening = engine.onChange(refreshSoon);
  return vscode.Disposable.from(view, changed, view.onDidChangeVisibility(refreshSoon), {
    dispose() {
      clearTimeout(timer);
      stopListening();
    },
  });
}
