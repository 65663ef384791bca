import * as vscode from "vscode";
import type { SetupQuestion } from "../../engine";
import { asText } from "../notices";

export const BACK = Symbol("back");

/** One question of several, with a Back button. Undefined if the user backs out of them all. */
export function askStep(
  title: string,
  question: SetupQuestion,
  earlier?: string,
): Promise<string | typeof BACK | undefined> {
  const proposal = earlier ?? question.proposal;
  const { input, answer } = question.kind === "pick" ? pickFor(question, proposal) : boxFor(question, proposal);
  Object.assign(input, { title, ignoreFocusOut: true, buttons: [vscode.QuickInputButtons.Back] });
  return new Promise<string | typeof BACK | undefined>((resolve) => {
    input.onDidTriggerButton(() => resolve(BACK));
    input.onDidHide(() => resolve(undefined));
    input.onDidAccept(() => {
      const text = answer();
      if (text !== undefined) resolve(text);
    });
    input.show();
  }).finally(() => input.dispose());
}

interface Step {
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>;
  /** Undefined while there is no valid one. */
  answer(): string | undefined;
}

function pickFor({ prompt, choices }: SetupQuestion, proposal: string | undefined): Step {
  const input = vscode.window.createQuickPick<vscode.QuickPickItem & { value: string }>();
  input.placeholder = prompt;
  input.items = choices.map(({ value, label }) => ({ value, label: asText(label) }));
  const proposed = input.items.find(({ value }) => value === proposal);
  if (proposed) input.activeItems = [proposed];
  return { input, answer: () => input.selectedItems[0]?.value };
}

function boxFor({ prompt, kind, whyInvalid }: SetupQuestion, proposal = ""): Step {
  const input = vscode.window.createInputBox();
  Object.assign(input, { prompt: asText(prompt), value: proposal, password: kind === "secret" });
  input.onDidChangeValue(() => {
    input.validationMessage = undefined;
  });
  const answer = (): string | undefined => {
    input.validationMessage = whyInvalid(input.value.trim()) ?? undefined;
    return input.validationMessage === undefined ? input.value : undefined;
  };
  return { input, answer };
}
