import * as vscode from "vscode";
import type { Engine } from "../engine";

const LIVE_MS = 100;
/** Other processes, config.json and midnight give no signal. */
const POLL_MS = 1500;

/** Fires whenever what the engine would report may have changed. */
export function watchEngine(engine: Engine): vscode.Disposable & { event: vscode.Event<void> } {
  const changed = new vscode.EventEmitter<void>();
  let pending: NodeJS.Timeout | undefined;
  const fireSoon = (): void => {
    pending ??= setTimeout(() => {
      pending = undefined;
      changed.fire();
    }, LIVE_MS);
  };
  const stopListening = engine.onChange(fireSoon);
  const settings = vscode.workspace.onDidChangeConfiguration(fireSoon);
  const poll = setInterval(fireSoon, POLL_MS);
  return {
    event: changed.event,
    dispose() {
      clearInterval(poll);
      clearTimeout(pending);
      stopListening();
      settings.dispose();
      changed.dispose();
    },
  };
}
