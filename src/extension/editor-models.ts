import * as vscode from "vscode";
import type { EditorModel } from "../engine";

const JUSTIFICATION = "Cross Review sends your change to this model for review.";

/** The chat models that the editor offers now. Listing them asks nobody and sends nothing. */
export async function editorModels(): Promise<EditorModel[]> {
  // Some forks lack this API.
  const models = (await vscode.lm?.selectChatModels?.()) ?? [];
  return models.map((model) => ({
    provider: model.vendor,
    id: model.id,
    family: model.family,
    maxInputTokens: model.maxInputTokens,
    countTokens: async (text) => model.countTokens(text),
    async *stream(messages, signal) {
      const cancellation = new vscode.CancellationTokenSource();
      const cancelled = new Promise<never>((_, reject) =>
        signal.addEventListener("abort", () => reject(signal.reason)),
      );
      cancelled.catch(() => cancellation.cancel());
      signal.throwIfAborted();
      const { User, Assistant } = vscode.LanguageModelChatMessage;
      const chat = messages.map(({ role, text }) => (role === "user" ? User(text) : Assistant(text)));
      // A provider that ignores the cancel, or a consent dialog that is left open, must not hold the review.
      const response = await Promise.race([
        model.sendRequest(chat, { justification: JUSTIFICATION }, cancellation.token),
        cancelled,
      ]);
      const pieces = response.text[Symbol.asyncIterator]();
      for (;;) {
        const { done, value } = await Promise.race([pieces.next(), cancelled]);
        if (done) return;
        yield value;
      }
    },
  }));
}
