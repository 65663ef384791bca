import type { FromPage, PageCommand, PanelState, SavedState, ToPage } from "../src/extension/panel/messages";

/** Missing in an exported page, which can only be read. */
const editor = typeof acquireVsCodeApi === "undefined" ? undefined : acquireVsCodeApi<SavedState>();

export const isInEditor = editor !== undefined;

export function send(message: FromPage): void {
  editor?.postMessage(message);
}

export function run(command: PageCommand, target?: string): () => void {
  return () => send({ type: "command", command, target });
}

export function onState(draw: (state: PanelState) => void): void {
  if (editor === undefined) {
    const report = JSON.parse(document.getElementById("report")?.textContent ?? "null");
    draw({ report, budget: null, spending: null, author: report.author, error: null });
    return;
  }
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
    if (data.type !== "state") return;
    editor.setState({ reviewId: data.state.report?.id ?? null });
    draw(data.state);
  });
  send({ type: "ready" });
}
