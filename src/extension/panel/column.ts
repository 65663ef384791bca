import * as vscode from "vscode";
import { PANEL_TYPE } from "../names";

const isPanel = (tab: vscode.Tab | undefined): boolean =>
  tab?.input instanceof vscode.TabInputWebview && tab.input.viewType.endsWith(PANEL_TYPE);

/** Bringing the panel to the front where it is would then cover what the user works in. */
export function sharesActiveGroup(): boolean {
  return vscode.window.tabGroups.activeTabGroup.tabs.some(isPanel);
}

/** Where code opens: in the group that the user works in, but never over the panel. */
export function codeColumn(): vscode.ViewColumn {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  return [activeTabGroup, ...all].find((group) => !isPanel(group.activeTab))?.viewColumn ?? vscode.ViewColumn.Beside;
}
