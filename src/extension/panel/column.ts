import * as vscode from "vscode";
import { PANEL_TYPE } from "../names";

const showsPanel = ({ activeTab }: vscode.TabGroup): boolean =>
  activeTab?.input instanceof vscode.TabInputWebview && activeTab.input.viewType.endsWith(PANEL_TYPE);

/** Where code opens: in the group that the user works in, but never over the panel. */
export function codeColumn(): vscode.ViewColumn {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  return [activeTabGroup, ...all].find((group) => !showsPanel(group))?.viewColumn ?? vscode.ViewColumn.Beside;
}
