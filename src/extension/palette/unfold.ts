import * as vscode from "vscode";
import type { CommandName } from "../names";
import type { Parts } from "../parts";
import { type FOLDED, groupsOf } from "./folded";

export interface Contributions {
  commands: { command: string; title: string }[];
  keybindings: { command: string; key: string; mac: string }[];
}

function itemOf(
  { commands, keybindings }: Contributions,
  name: CommandName,
): vscode.QuickPickItem & { command: string } {
  const command = `crossReview.${name}`;
  const keys = keybindings.find((binding) => binding.command === command);
  // In a remote window, the system that we run on is not the keyboard's.
  const usual = vscode.env.remoteName
    ? `${keys?.key} (Mac: ${keys?.mac})`
    : process.platform === "darwin"
      ? keys?.mac
      : keys?.key;
  return {
    command,
    label: commands.find((known) => known.command === command)?.title ?? name,
    description: keys && usual?.replace(/\b\w/g, (letter) => letter.toUpperCase()),
  };
}

/** Offers those of an entry's commands that make sense now, and runs the one that is picked. */
export function unfold(name: keyof typeof FOLDED): (parts: Parts) => Promise<void> {
  return async ({ facts, contributions, inCode }) => {
    const items = groupsOf(name).flatMap(([label, entries]) => [
      { label, kind: vscode.QuickPickItemKind.Separator, command: "", of: undefined },
      ...entries.flatMap(([command, when, of]) =>
        !when || facts.holds(when) ? { ...itemOf(contributions, command), of } : [],
      ),
    ]);
    const title = itemOf(contributions, name).label.replace("…", "");
    const picked = await vscode.window.showQuickPick(items, { title });
    if (picked) await vscode.commands.executeCommand(picked.command, picked.of && inCode.current);
  };
}
