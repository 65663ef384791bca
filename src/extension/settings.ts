import * as vscode from "vscode";

/** Never a workspace's value: nothing in a repository may choose where code goes or what it costs. */
export function userSetting(name: string): unknown {
  const [setting = "", peer] = name.split(".");
  const value = vscode.workspace.getConfiguration("crossReview").inspect(setting)?.globalValue;
  if (peer !== undefined) return (value as Record<string, unknown> | null | undefined)?.[peer];
  return Array.isArray(value) && value.length === 0 ? undefined : value;
}
