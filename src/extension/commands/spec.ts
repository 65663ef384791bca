// Starting a review of a spec, or of a change against one.
import * as vscode from "vscode";
import { pipelineCost, type SpecRequest, UserError } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { isSpecFile, requestFor } from "../spec/files";
import { chooseFolder } from "./folder";
import { prepare, review } from "./review";

const MOST_LISTED = 2000;

async function documentAt(address: string | undefined): Promise<vscode.TextDocument> {
  const document = address
    ? await vscode.workspace.openTextDocument(vscode.Uri.parse(address))
    : (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document;
  if (document === undefined) throw new UserError("No document is open. Open the spec or plan first.");
  return document;
}

export async function reviewSpec(parts: Parts, address?: string): Promise<void> {
  await review(parts, requestFor(await documentAt(address)));
}

async function chooseSpec(title: string): Promise<string | undefined> {
  const items = vscode.workspace
    .findFiles("**/*.{[mM][dD],markdown,mdx,txt}", "**/node_modules/**", MOST_LISTED)
    .then((all) => [
      ...all
        .filter(isSpecFile)
        .map((uri) => ({ label: asText(vscode.workspace.asRelativePath(uri)), uri: uri as vscode.Uri | undefined }))
        .sort((a, b) => a.label.localeCompare(b.label)),
      { label: "Another file…", uri: undefined },
    ]);
  const picked = await vscode.window.showQuickPick(items, { title });
  return picked && (picked.uri ?? (await vscode.window.showOpenDialog({ title }))?.[0])?.fsPath;
}

export async function reviewAgainstSpec(parts: Parts): Promise<void> {
  const folder = await chooseFolder();
  const spec = folder && (await chooseSpec("Which spec is the change held to?"));
  if (folder && spec) await review(parts, { folder, target: { kind: "current" }, spec });
}

async function pick(title: string, choices: Record<string, string>): Promise<string | undefined> {
  const items = Object.entries(choices).map(([label, description]) => ({ label, description }));
  return (await vscode.window.showQuickPick(items, { title, ignoreFocusOut: true }))?.label;
}

/** With the choices that the command line has, and the suggestion. */
export async function reviewSpecWith(parts: Parts, address?: string): Promise<void> {
  const request: SpecRequest = requestFor(await documentAt(address));
  for (;;) {
    const { pipeline, files, peers } = (await prepare(parts, { ...request, fresh: true })).plan;
    if (pipeline === null) return;
    const { kind, profile, mode, settler, suggestion } = pipeline;
    const set = (field: "mode" | "profile" | "kind" | "settler", choices: Record<string, string>) => async () => {
      request[field] = (await pick(`The ${field}`, choices)) ?? request[field];
    };
    const items: (vscode.QuickPickItem & { change?(): Promise<unknown> })[] = [
      {
        label: "Start the review",
        description: `about ${pipelineCost(pipeline)} if nothing is found`,
      },
      {
        label: "Use the suggestion",
        description: `${suggestion.profile}, ${suggestion.mode}`,
        detail: `Since ${suggestion.reason}.`,
        change: async () => Object.assign(request, { profile: suggestion.profile, mode: suggestion.mode }),
      },
      {
        label: "Mode…",
        description: mode,
        change: set("mode", { thorough: "every audit has every angle", fast: "later audits may be narrow" }),
      },
      {
        label: "Profile…",
        description: profile ?? "none",
        change: set("profile", {
          patch: "a small change",
          feature: "a feature of existing code",
          greenfield: "something new",
        }),
      },
      {
        label: "Who settles…",
        description: asText(settler ?? "me"),
        change: set("settler", {
          me: "I accept or reject each finding",
          ...Object.fromEntries(peers.map(({ id, model }) => [id, model])),
        }),
      },
      {
        label: "Kind…",
        description: kind,
        change: async () => {
          await set("kind", { spec: "what to build", plan: "how to build it" })();
          if (request.kind === "spec") request.parent = undefined;
        },
      },
      {
        label: "Parent spec…",
        description: asText(files[1]?.path ?? "none"),
        change: async () => {
          const parent = await chooseSpec("Which spec is this a plan for?");
          if (parent) Object.assign(request, { parent, kind: "plan" });
        },
      },
    ];
    const picked = await vscode.window.showQuickPick(items, {
      title: `Cross-review ${asText(files[0]?.path ?? "")}`,
      ignoreFocusOut: true,
    });
    if (picked === undefined) return;
    // The user has seen every choice, so a review that is under way with others gives way.
    if (picked.change === undefined) return review(parts, { ...request, fresh: true });
    await picked.change();
  }
}
