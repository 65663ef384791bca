import * as vscode from "vscode";
import { type KeySlot, PEER_IDS } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { addReviewer, OTHER_ROUTES } from "./add-reviewer";
import { offerToSeat, unseatRemoved } from "./seating";

const SOURCES = { stored: "key saved", variable: "key from the environment", command: "token from its command" };

function describe({ name, source }: KeySlot): string {
  const what = (PEER_IDS as readonly string[]).includes(name)
    ? name
    : name === "openrouter"
      ? "three vendors on one key"
      : "endpoint";
  return `${what} · ${source === null ? "no key" : SOURCES[source]}`;
}

/** Lets the user add, replace and remove keys until they pick `doneLabel` (true) or back out (false). */
export async function manageKeys(parts: Parts, doneLabel: string): Promise<boolean> {
  const { engine } = parts;
  for (;;) {
    const [slots, panel] = await Promise.all([engine.keySlots(), engine.panel()]);
    const rows = [
      ...slots.map((slot) => ({
        label: asText(slot.label),
        iconPath: new vscode.ThemeIcon(slot.source ? "pass-filled" : "add"),
        description: describe(slot),
        run: () => changeKey(parts, slot),
      })),
      {
        label: "Add a reviewer…",
        iconPath: new vscode.ThemeIcon("cloud"),
        description: OTHER_ROUTES,
        run: () => addReviewer(engine),
      },
    ];
    const done = { label: doneLabel, iconPath: new vscode.ThemeIcon("arrow-right"), run: null };
    const hasAny = panel.length > 0 || slots.some(({ source }) => source !== null);
    const items = !hasAny ? rows : panel.length < 2 ? [...rows, done] : [done, ...rows];
    const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { run: (() => Promise<unknown>) | null }>(
      items,
      {
        title: "Cross Review: API keys",
        placeHolder: "Approval takes models of two vendors. Pick one to enter its key.",
        ignoreFocusOut: true,
      },
    );
    if (!picked?.run) return picked !== undefined;
    await picked.run();
  }
}

async function changeKey(parts: Parts, slot: KeySlot): Promise<void> {
  const { engine, keys } = parts;
  const [replace, remove] = ["Replace the key", "Remove the key"];
  const action =
    slot.source === "stored"
      ? await vscode.window.showQuickPick([replace, remove], { title: `${slot.label} API key`, ignoreFocusOut: true })
      : replace;
  if (action === remove) {
    await keys.remove(slot.name);
    await unseatRemoved(engine);
  }
  if (action !== replace) return;
  // A first key of OpenRouter's is of no use until its list has given a panel.
  if (slot.name === "openrouter" && slot.source !== "stored") return void (await addReviewer(engine, slot.name));
  if (!(await enterKey(parts, slot)) || slot.source !== null) return;
  const spare = (await engine.spare()).find(({ peer }) => peer === slot.name || peer === slot.label);
  if (spare) await offerToSeat(engine, [spare.peer], `Its key is saved. It would review with ${spare.model}.`);
}

/** False if the user backs out. */
export async function enterKey({ keys }: Parts, { name, label, source }: KeySlot): Promise<boolean> {
  if (source === "command") {
    void vscode.window.showInformationMessage(
      asText(`${label} gets its token from its "key_command", and takes no key.`),
    );
    return false;
  }
  const key = await vscode.window.showInputBox({
    title: `${label} API key`,
    prompt: "It is kept in the editor's secret storage.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[\x21-\x7e]+$/.test(text.trim()) ? null : "Paste the key alone: it has no spaces or special characters.",
  });
  if (key !== undefined) await keys.set(name, key.trim());
  return key !== undefined;
}
