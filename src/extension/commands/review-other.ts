// The one way to every kind of review of a change: first what, and then how.
import * as vscode from "vscode";
import { type ChangeRequest, inEditorWords, LIMITS, renderDryRun, UserError } from "../../engine";
import type { Given } from "../invocation";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { chooseAttachments } from "./evidence";
import { chooseFolder } from "./folder";
import { prepare, review } from "./review";
import { chooseSpec } from "./spec";
import { chooseFiles, TARGETS } from "./targets";

/** Returns what it changes in the request; undefined if the user backs out. */
type Step = (request: ChangeRequest, parts: Parts) => Promise<Partial<ChangeRequest> | undefined>;

interface Option {
  label: string;
  shown(request: ChangeRequest): string | undefined;
  ask: Step;
}

function typedOption(
  title: string,
  prompt: string,
  most: number,
  shown: Option["shown"],
  changed: (text: string) => Partial<ChangeRequest>,
): Option {
  const validateInput = (text: string): string | null =>
    text.length > most ? `That is over the limit of ${most} characters.` : null;
  return {
    label: `${title}…`,
    shown,
    async ask(request) {
      const value = shown(request);
      const text = await vscode.window.showInputBox({ title, prompt, value, validateInput, ignoreFocusOut: true });
      return text === undefined ? undefined : changed(text.trim());
    },
  };
}

const FOCUS = typedOption(
  "Focus",
  "What the reviewers should look at hardest",
  LIMITS.focusChars,
  ({ focus }) => focus,
  (focus) => ({ focus }),
);
const FILES: Option = {
  label: "Only these files…",
  shown: ({ paths }) => paths?.join(", "),
  ask: (request, parts) => chooseFiles(parts, request).then((paths) => paths && { paths }),
};
const SPEC: Option = {
  label: "Hold it to a spec…",
  shown: ({ spec }) => spec && vscode.workspace.asRelativePath(spec),
  ask: () => chooseSpec("Which spec is the change held to?").then((spec) => (spec ? { spec } : undefined)),
};
const OPTIONS: Option[] = [
  FOCUS,
  typedOption(
    "Task",
    "What the change is meant to do",
    LIMITS.taskChars,
    ({ task }) => task,
    (task) => ({ task }),
  ),
  FILES,
  typedOption(
    "Only this folder or glob",
    "Such as src/api, or !**/*.test.ts for all but those",
    1000,
    ({ paths }) => (paths?.length === 1 ? paths[0] : undefined),
    (path) => ({ paths: path ? [path] : [] }),
  ),
  SPEC,
  {
    label: "Attach…",
    shown: ({ attachments }) => attachments?.map(({ name }) => name).join(", "),
    ask: async ({ attachments = [] }) => ({ attachments: [...attachments, ...(await chooseAttachments())] }),
  },
];
const CHECKS: Option[] = [
  typedOption(
    "Check",
    "A command to run beside the review, such as npm test",
    1000,
    ({ checks }) => checks?.[0],
    (check) => ({ checks: check ? [check] : [] }),
  ),
  {
    label: "Checks from your settings",
    shown: ({ noChecks }) => (noChecks ? "left out" : "run"),
    ask: async ({ noChecks }) => ({ noChecks: !noChecks }),
  },
];

type Kind = keyof typeof TARGETS;

const KINDS: Record<Kind, string> = {
  "The current diff": "all that is not on the default branch yet",
  "Staged changes": "what the next commit would hold",
  "A pull request": "from GitHub, without checking it out",
  "A branch against a base": "its commits alone",
  "One commit": "",
  "The working tree against a base": "",
  "A patch file": "or an e-mail that holds one",
};

/** Each starts on the current diff after one question at most. */
const SHORTCUTS: { label: string; description?: string; ask: Step }[] = [
  { label: "Chosen files", ask: FILES.ask },
  { label: "With a focus", description: "say what to look at hardest", ask: FOCUS.ask },
  { label: "Against a spec", description: "check that it does what the spec says", ask: SPEC.ask },
  { label: "A second opinion", description: "one reviewer, advisory", ask: async () => ({ protocol: "opinion" }) },
];

const separator = (label: string): vscode.QuickPickItem => ({ label, kind: vscode.QuickPickItemKind.Separator });

/** False if it was refused, and the user has been told why. What they have typed is then offered again. */
function isDone(work: Promise<void>): Promise<boolean> {
  return work.then(
    () => true,
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      showError(error);
      return false;
    },
  );
}

async function reviewCurrent(parts: Parts, folder: string | undefined, ask: Step): Promise<void> {
  if (folder === undefined) return;
  const request: ChangeRequest = { folder, target: { kind: "current" } };
  const changed = await ask(request, parts);
  const asked = { ...request, ...changed };
  if (changed && !(await isDone(review(parts, asked)))) await chooseOptions(parts, "The current diff", asked);
}

export async function reviewWithFocus(parts: Parts): Promise<void> {
  await reviewCurrent(parts, await chooseFolder(), FOCUS.ask);
}

export async function reviewOther(parts: Parts, _target: string | undefined, { uris }: Given): Promise<void> {
  const folder = await chooseFolder(uris[0]);
  if (folder === undefined) return;
  const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { ask?: Step }>(
    [
      ...Object.entries(KINDS).map(([label, description]) => ({ label, description })),
      separator("of the current diff"),
      ...SHORTCUTS,
    ],
    { title: "What should be reviewed?", matchOnDescription: true, ignoreFocusOut: true },
  );
  if (picked?.ask) return reviewCurrent(parts, folder, picked.ask);
  const target = picked && (await TARGETS[picked.label as Kind](folder, parts));
  if (picked && target) await chooseOptions(parts, picked.label, { folder, target });
}

async function chooseOptions(parts: Parts, kind: string, first: ChangeRequest): Promise<void> {
  const { target } = first;
  const pull = "pull" in target ? target.pull : undefined;
  const title = pull ? asText(`Pull request ${pull.project}#${pull.number}`) : kind;
  // A check runs in the working tree, which these are not in.
  const options = pull || target.kind === "patch" ? OPTIONS : [...OPTIONS, ...CHECKS];
  let request = first;
  const showDryRun = async (): Promise<void> =>
    parts.documents.preview(
      "Dry run",
      renderDryRun((await prepare(parts, request)).plan, "markdown", true, (text) => inEditorWords(text).text),
    );
  for (;;) {
    const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { ask?: Step; end?(): Promise<void> }>(
      [
        { label: "Start the review", end: () => review(parts, { ...request, protocol: "panel" }) },
        {
          label: "Get a second opinion",
          description: "one reviewer, advisory",
          end: () => review(parts, { ...request, protocol: "opinion" }),
        },
        { label: "Show what would be sent", description: "a dry run", end: showDryRun },
        separator("options"),
        ...options.map(({ label, shown, ask }) => ({ label, description: asText(shown(request) ?? ""), ask })),
      ],
      { title, ignoreFocusOut: true },
    );
    if (picked === undefined || (picked.end && (await isDone(picked.end())))) return;
    request = { ...request, ...(await picked.ask?.(request, parts)) };
  }
}
