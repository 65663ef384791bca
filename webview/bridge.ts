import type { FromPage, PageCommand, PanelState, SavedState, ToPage } from "../src/extension/panel/messages";

const editor = acquireVsCodeApi<SavedState>();

export function send(message: FromPage): void {
  editor.postMessage(message);
}

export function run(command: PageCommand, target?: string): () => void {
  return () => send({ type: "command", command, target });
}

export function onState(draw: (state: PanelState) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
    if (data.type !== "state") return;
    editor.setState({ reviewId: data.state.report?.id ?? null });
    draw(data.state);
  });
  send({ type: "ready" });
}
