// Starting a review of a spec, or of a change against one.
import * as vscode from "vscode";
import type { Report, SpecRequest } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { documentAt } from "../spec/choose-document";
import { isSpecFile } from "../spec/files";
import { outlineOf, requestFor } from "../spec/request";
import { chooseFolder } from "./folder";
import { review } from "./review";
import { chooseOptions } from "./spec-options";

const MOST_LISTED = 2000;

async function subjectAt(
  { engine }: Parts,
  address: string | undefined,
): Promise<{ request: SpecRequest; last: Report | undefined } | undefined> {
  const document = await documentAt(address);
  if (document === undefined) return undefined;
  const last = (await outlineOf(engine, document))?.report;
  return { request: requestFor(engine, document, last), last };
}

export async function reviewSpec(parts: Parts, address?: string): Promise<void> {
  const subject = await subjectAt(parts, address);
  if (subject) await review(parts, subject.request);
}

export async function reviewSpecWith(parts: Parts, address?: string): Promise<void> {
  const subject = await subjectAt(parts, address);
  if (subject === undefined) return;
  const { request, last } = subject;
  await chooseOptions(parts, request, last, () => chooseSpec("Which spec is this a plan for?", request.file));
}

export async function chooseSpec(title: string, except?: string): Promise<string | undefined> {
  const items = vscode.workspace
    .findFiles("**/*.{[mM][dD],markdown,mdx,txt}", "**/node_modules/**", MOST_LISTED)
    .then((all) => [
      ...all
        .filter((uri) => isSpecFile(uri) && uri.fsPath !== except)
        .map((uri) => ({ label: asText(vscode.workspace.asRelativePath(uri)), uri: uri as vscode.Uri | undefined }))
        .sort((a, b) => a.label.localeCompare(b.label)),
      { label: "Another file…", uri: undefined },
    ]);
  const picked = await vscode.window.showQuickPick(items, { title, ignoreFocusOut: true });
  return picked && (picked.uri ?? (await vscode.window.showOpenDialog({ title }))?.[0])?.fsPath;
}

export async function reviewAgainstSpec(parts: Parts): Promise<void> {
  const folder = await chooseFolder();
  const spec = folder && (await chooseSpec("Which spec is the change held to?"));
  if (folder && spec) await review(parts, { folder, target: { kind: "current" }, spec });
}
