import * as vscode from "vscode";
import type { Engine } from "../engine";

const LIVE_MS = 100;
/** A large review is drawn less often, so that drawing takes no more than this share of the thread. */
const DRAWING_SHARE = 0.05;
/** Other processes, config.json and midnight give no signal. */
const POLL_MS = 1500;

/** Fires whenever what the engine would report may have changed. */
export function watchEngine(engine: Engine): vscode.Disposable & { event: vscode.Event<void> } {
  const changed = new vscode.EventEmitter<void>();
  let pending: NodeJS.Timeout | undefined;
  let drawingMs = 0;
  const fireSoon = (): void => {
    pending ??= setTimeout(
      () => {
        pending = undefined;
        const start = performance.now();
        changed.fire();
        drawingMs = performance.now() - start;
      },
      Math.min(POLL_MS, Math.max(LIVE_MS, drawingMs / DRAWING_SHARE)),
    );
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
