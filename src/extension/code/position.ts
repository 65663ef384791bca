import * as vscode from "vscode";
import { splitTarget } from "../invocation";
import { undoLabel, type Worklist } from "./worklist";

/** In the status bar: the finding that the keys act on, which may be out of sight, and what Undo would take back. */
export function showPosition(worklist: Worklist): vscode.Disposable {
  const item = (id: string, name: string, command: string): vscode.StatusBarItem =>
    Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left), { name, command });
  const finding = item("finding", "Cross Review: current finding", "crossReview.thisFinding");
  finding.tooltip = "What you can do with the current finding, and the keys for it";
  const undo = item("undo", "Cross Review: undo", "crossReview.undo");
  const draw = (): void => {
    const [{ item: id }, step] = [splitTarget(worklist.current), worklist.lastStep];
    const left = worklist.placed.filter(({ fix }) => fix !== "applied").length;
    finding.text = `$(comment-discussion) ${id} · ${left} left`;
    finding[id && worklist.placed.length > 0 ? "show" : "hide"]();
    undo.text = step ? `$(discard) ${undoLabel(step)}` : "";
    undo[step ? "show" : "hide"]();
  };
  return vscode.Disposable.from(finding, undo, worklist.onChange(draw));
}
