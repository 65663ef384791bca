import * as vscode from "vscode";
import { UserError } from "../engine";
import { asText, editorMessage } from "./notices";

interface Question extends Pick<vscode.InputBoxOptions, "title" | "prompt" | "value" | "placeHolder"> {
  validateInput?(text: string): string | null | undefined;
}

/** `refusal` is shown until the text is changed. The same text can be sent again, since its obstacle may be gone. */
function ask(
  { title, prompt, placeHolder, value = "", validateInput }: Question,
  refusal?: string,
): Promise<string | undefined> {
  const box = Object.assign(vscode.window.createInputBox(), { title, prompt, value, ignoreFocusOut: true });
  box.placeholder = placeHolder;
  box.validationMessage = refusal;
  if (refusal !== undefined) box.valueSelection = [value.length, value.length];
  const validate = (): void => {
    box.validationMessage = validateInput?.(box.value) ?? undefined;
  };
  return new Promise<string | undefined>((resolve) => {
    box.onDidChangeValue((text) => text !== value && validate());
    box.onDidAccept(() => {
      validate();
      if (box.validationMessage === undefined) resolve(box.value);
    });
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

/**
 * Asks for a line and hands it to `use`. If that refuses it, the box comes back with the text and the reason.
 * Undefined if the user backs out.
 */
export async function askText<T>(
  question: Question,
  use: (text: string) => T | PromiseLike<T>,
): Promise<T | undefined> {
  let text = await ask(question);
  while (text !== undefined) {
    try {
      return await use(text);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      text = await ask({ ...question, value: text }, asText(editorMessage(error).text));
    }
  }
  return undefined;
}
