import type {
  EditorMessage,
  FromPage,
  PageCommand,
  PanelState,
  Request,
  SavedState,
  ToPage,
} from "../src/extension/panel/messages";

/** Missing in an exported page, which can only be read. */
const editor = typeof acquireVsCodeApi === "undefined" ? undefined : acquireVsCodeApi<SavedState>();

export const isInEditor = editor !== undefined;

const waiting = new Map<string, { hasText: boolean; resolve(refusal: string | null): void }>();

export function send(message: FromPage): void {
  editor?.postMessage(message);
}

export function run(command: PageCommand, target?: string): () => void {
  return () => send({ type: "command", command, target });
}

export function press({ label, target }: NonNullable<EditorMessage["button"]>): () => void {
  return () => send({ type: "press", label, target });
}

/** Runs a command, and resolves to why it was refused, or to null. */
export function request(what: Request): Promise<string | null> {
  // The answer to a request of the page's last life can still arrive, so they are not just counted.
  const ticket = crypto.randomUUID();
  send({ type: "command", ...what, ticket });
  return new Promise((resolve) => waiting.set(ticket, { hasText: what.text !== undefined, resolve }));
}

export function savedState(): SavedState | undefined {
  return editor?.getState();
}

export function saveState(state: SavedState): void {
  editor?.setState(state);
}

export function onState(draw: (state: PanelState) => void): void {
  if (editor === undefined) {
    const report = JSON.parse(document.getElementById("report")?.textContent ?? "null");
    draw({ report, work: null, budget: null, spending: null, author: report.author, error: null });
    return;
  }
  let undrawn: PanelState | undefined;
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
    if (data.type === "state") undrawn = data.state;
    else if (data.type === "answer") {
      waiting.get(data.ticket)?.resolve(data.refusal);
      waiting.delete(data.ticket);
    }
    // A dismissal moves its finding, and then goes on to the next. The reader sees that as one step.
    if (undrawn === undefined || [...waiting.values()].some(({ hasText }) => hasText)) return;
    draw(undrawn);
    undrawn = undefined;
  });
  send({ type: "ready" });
}
