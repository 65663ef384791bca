import * as vscode from "vscode";
import { type Attachment, type ChangeRequest, LIMITS, renderDryRun } from "../../engine";
import type { Given } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseAttachments } from "./evidence";
import { chooseFolder } from "./folder";
import { prepare, review } from "./review";
import { TARGETS } from "./targets";

const OPTIONS = {
  focus: { label: "Focus", prompt: "What the reviewers should look at hardest", most: LIMITS.focusChars },
  task: { label: "Task", prompt: "What the change is meant to do", most: LIMITS.taskChars },
  path: { label: "Only these files", prompt: "A file, a folder or a glob", most: 1000 },
  check: { label: "Check", prompt: "A command to run beside the review, such as npm test", most: 1000 },
};
type Option = keyof typeof OPTIONS;

async function askOption(option: Option, value: string | undefined): Promise<string | undefined> {
  const { label: title, prompt, most } = OPTIONS[option];
  const validateInput = (text: string): string | null =>
    text.length > most ? `That is over the limit of ${most} characters.` : null;
  return (await vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true }))?.trim();
}

export async function reviewWithFocus(parts: Parts): Promise<void> {
  const folder = await chooseFolder();
  const focus = folder && (await askOption("focus", undefined));
  if (folder && focus !== undefined) await review(parts, { folder, target: { kind: "current" }, focus });
}

/** Any target, with the options that the command line has. */
export async function reviewOther(parts: Parts, _target: string | undefined, { uris }: Given): Promise<void> {
  const folder = await chooseFolder(uris[0]);
  const kind =
    folder && (await vscode.window.showQuickPick(Object.keys(TARGETS), { title: "What should be reviewed?" }));
  const target = kind ? await TARGETS[kind as keyof typeof TARGETS](folder as string) : undefined;
  if (!folder || !target) return;

  const given: Partial<Record<Option, string>> = {};
  const attachments: Attachment[] = [];
  let noChecks = false;
  for (;;) {
    const items: (vscode.QuickPickItem & {
      choice: Option | "start" | "opinion" | "preview" | "attach" | "noChecks";
    })[] = [
      { choice: "start", label: "Start the review" },
      { choice: "opinion", label: "Get a second opinion", description: "one reviewer, advisory" },
      { choice: "preview", label: "Show what would be sent", description: "a dry run" },
      ...(Object.keys(OPTIONS) as Option[]).map((choice) => ({
        choice,
        label: `${OPTIONS[choice].label}…`,
        description: asText(given[choice] ?? ""),
      })),
      { choice: "attach", label: "Attach…", description: asText(attachments.map(({ name }) => name).join(", ")) },
      { choice: "noChecks", label: "Checks from your settings", description: noChecks ? "left out" : "run" },
    ];
    const choice = (await vscode.window.showQuickPick(items, { title: kind, ignoreFocusOut: true }))?.choice;
    const { focus, task, path, check } = given;
    const request: ChangeRequest = {
      folder,
      target,
      focus,
      task,
      paths: path ? [path] : [],
      checks: check ? [check] : [],
      noChecks,
      attachments,
    };
    if (choice === undefined) return;
    if (choice === "start" || choice === "opinion")
      return review(parts, { ...request, protocol: choice === "opinion" ? choice : "panel" });
    if (choice === "preview")
      return parts.documents.preview("Dry run", renderDryRun((await prepare(parts, request)).plan, "markdown", true));
    if (choice === "attach") attachments.push(...(await chooseAttachments()));
    else if (choice === "noChecks") noChecks = !noChecks;
    else given[choice] = (await askOption(choice, given[choice])) ?? given[choice];
  }
}
