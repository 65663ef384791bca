import * as vscode from "vscode";
import { UserError } from "../engine";
import { asText, editorMessage } from "./notices";

/**
 * Asks for a line and hands it to `use`. If that refuses it, the box comes back with the text and the reason.
 * Undefined if the user backs out.
 */
export async function askText<T>(
  options: vscode.InputBoxOptions,
  use: (text: string) => T | PromiseLike<T>,
): Promise<T | undefined> {
  let refusal: { text: string; why: string } | undefined;
  for (;;) {
    const refused = refusal;
    const text = await vscode.window.showInputBox({
      ...options,
      ...(refused && { value: refused.text, valueSelection: [refused.text.length, refused.text.length] }),
      ignoreFocusOut: true,
      // Only a warning lets the same text be sent again, once what stood in its way is gone.
      validateInput: (typed) =>
        typed === refused?.text
          ? { message: refused.why, severity: vscode.InputBoxValidationSeverity.Warning }
          : options.validateInput?.(typed),
    });
    if (text === undefined) return undefined;
    try {
      return await use(text);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refusal = { text, why: asText(editorMessage(error).text) };
    }
  }
}
