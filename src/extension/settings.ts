import * as vscode from "vscode";

let current: Record<string, unknown> | undefined;

/** The engine reads a hundred settings in a row, and each look into the editor's takes up to a millisecond. */
function userValues(): Record<string, unknown> {
  if (current === undefined)
    queueMicrotask(() => {
      current = undefined;
    });
  current ??= vscode.workspace.getConfiguration().inspect<Record<string, unknown>>("crossReview")?.globalValue ?? {};
  return current;
}

/** Never a workspace's value: nothing in a repository may choose where code goes or what it costs. */
export function userSetting(name: string): unknown {
  const [setting = "", peer] = name.split(".");
  const value = userValues()[setting];
  if (peer !== undefined) return (value as Record<string, unknown> | null | undefined)?.[peer];
  return Array.isArray(value) && value.length === 0 ? undefined : value;
}

export async function saveUserSetting(name: string, value: unknown): Promise<void> {
  const settings = vscode.workspace.getConfiguration("crossReview");
  if (JSON.stringify(settings.inspect(name)?.globalValue) !== JSON.stringify(value))
    await settings.update(name, value, vscode.ConfigurationTarget.Global);
}

/** Of the endpoints in the editor's settings, as the engine spells them. */
export function endpointNames(): string[] {
  const endpoints = userSetting("endpoints");
  return (Array.isArray(endpoints) ? endpoints : []).map((entry) => String(entry?.name).trim().toLowerCase());
}
