import * as vscode from "vscode";
import { type ApiPeerId, type Engine, PEER_IDS, PEERS } from "../../engine";
import type { Keys } from "../keys";

/** Lets the user add, replace and remove keys until they pick `doneLabel` (true) or back out (false). */
export async function manageKeys(keys: Keys, engine: Engine, doneLabel: string): Promise<boolean> {
  for (;;) {
    const [stored, usable] = await Promise.all([keys.all(), engine.peersWithKeys()]);
    const vendors = PEER_IDS.map((peer) => ({
      peer,
      label: PEERS[peer].vendor,
      iconPath: new vscode.ThemeIcon(usable.includes(peer) ? "pass-filled" : "add"),
      description: `${peer} · ${stored[peer] ? "key saved" : usable.includes(peer) ? "key from the environment" : "no key"}`,
    }));
    const done = { peer: null, label: doneLabel, iconPath: new vscode.ThemeIcon("arrow-right") };
    const items = usable.length === 0 ? vendors : usable.length === 1 ? [...vendors, done] : [done, ...vendors];
    const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { peer: ApiPeerId | null }>(items, {
      title: "Cross Review: API keys",
      placeHolder: "Each vendor with a key joins the panel and gets your code. Approval takes two.",
      ignoreFocusOut: true,
    });
    if (!picked?.peer) return picked !== undefined;
    await changeKey(keys, picked.peer, stored[picked.peer] !== undefined);
  }
}

async function changeKey(keys: Keys, peer: ApiPeerId, isStored: boolean): Promise<void> {
  const title = `${PEERS[peer].vendor} API key`;
  const [replace, remove] = ["Replace the key", "Remove the key"];
  const action = isStored
    ? await vscode.window.showQuickPick([replace, remove], { title, ignoreFocusOut: true })
    : replace;
  if (action === remove) await keys.remove(peer);
  if (action !== replace) return;
  const key = await vscode.window.showInputBox({
    title,
    prompt: "It is kept in the editor's secret storage.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[\x21-\x7e]+$/.test(text.trim()) ? null : "Paste the key alone: it has no spaces or special characters.",
  });
  if (key !== undefined) await keys.set(peer, key.trim());
}
