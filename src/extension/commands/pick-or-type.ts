import * as vscode from "vscode";

export type Choice = vscode.QuickPickItem & { value: string };

interface Question {
  title: string;
  placeholder: string;
  known: Choice[];
  /** The row for what was typed; null if that cannot be meant. */
  typed(text: string): string | null;
}

export function pickOrType({ title, placeholder, known, typed }: Question): Promise<string | undefined> {
  const picker = Object.assign(vscode.window.createQuickPick<Choice>(), {
    ...{ title, placeholder, items: known },
    ...{ matchOnDescription: true, ignoreFocusOut: true },
  });
  const draw = (): void => {
    const value = picker.value.trim();
    const label = value === "" ? null : typed(value);
    const same = known.find((choice) => choice.value === value.replace(/^#/, ""));
    const own = label === null ? [] : [{ label, value, alwaysShow: true }];
    picker.items = same ? [{ ...same, alwaysShow: true }] : [...known, ...own];
  };
  /** A row that stands for the typed text can be a key behind it. */
  const accepted = (): string | undefined => {
    const [row, value] = [picker.selectedItems[0], picker.value.trim()];
    if (row && !row.alwaysShow) return row.value;
    return value !== "" && typed(value) !== null ? value : undefined;
  };
  return new Promise<string | undefined>((resolve) => {
    picker.onDidChangeValue(draw);
    picker.onDidAccept(() => accepted() && resolve(accepted()));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
