// Reviews of something other than the current diff.
import { basename, relative } from "node:path";
import * as vscode from "vscode";
import { readPatch, type TargetRequest, UserError } from "../../engine";
import type { Given } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { type GitRepository, gitRepositories } from "../repositories";
import { chooseFolder } from "./folder";
import { prepare, review } from "./review";

const COMMITS = 100;

type RefItem = vscode.QuickPickItem & { ref?: string };

/** From the Git extension's list, or typed. */
async function chooseRef(
  folder: string,
  title: string,
  list: (repository: GitRepository) => Promise<RefItem[]>,
): Promise<string | undefined> {
  const repository = (await gitRepositories()).find(({ rootUri }) => rootUri.fsPath === folder);
  const known = repository ? await list(repository).catch(() => []) : [];
  const picker = Object.assign(vscode.window.createQuickPick<RefItem>(), {
    title,
    placeholder: "Pick one, or type a branch, a tag or a commit",
    items: [...known, { label: "Use what I typed", alwaysShow: true }],
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const ref = picker.selectedItems[0]?.ref ?? picker.value.trim();
      if (ref) resolve(ref);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

const named =
  (first: RegExp) =>
  async (repository: GitRepository): Promise<RefItem[]> => {
    const names = (await repository.getRefs({ sort: "committerdate" })).flatMap(({ name }) => name ?? []);
    return names
      .sort((a, b) => Number(first.test(b)) - Number(first.test(a)))
      .map((ref) => ({ label: asText(ref), ref }));
  };

const commits = async (repository: GitRepository): Promise<RefItem[]> =>
  (await repository.log({ maxEntries: COMMITS })).map(({ hash, message, authorName }) => ({
    label: asText(message.split("\n")[0] ?? ""),
    description: asText(`${hash.slice(0, 7)} ${authorName ?? ""}`),
    ref: hash,
  }));

const chooseBase = (folder: string): Promise<string | undefined> =>
  chooseRef(folder, "The base", named(/(^|\/)(main|master)$/));

export const TARGETS = {
  "The current diff": async () => ({ kind: "current" }),
  "Staged changes": async () => ({ kind: "staged" }),
  async "The working tree against a base"(folder) {
    const base = await chooseBase(folder);
    return base === undefined ? undefined : { kind: "current", base };
  },
  async "A branch against a base"(folder) {
    const head = await chooseRef(folder, "The branch to review", named(/^(?!main$|master$)[^/]*$/));
    const base = head && (await chooseBase(folder));
    return base && head ? { kind: "range", base, head } : undefined;
  },
  async "One commit"(folder) {
    const ref = await chooseRef(folder, "The commit", commits);
    return ref === undefined ? undefined : { kind: "commit", ref };
  },
  async "A patch file"() {
    const [file] = (await vscode.window.showOpenDialog({ title: "A patch, or an e-mail that holds one" })) ?? [];
    return file && { kind: "patch", name: basename(file.fsPath), bytes: await readPatch(file.fsPath) };
  },
} satisfies Record<string, (folder: string) => Promise<TargetRequest | undefined>>;

export function reviewOf(
  kind: keyof typeof TARGETS,
): (parts: Parts, target: string | undefined, given: Given) => Promise<void> {
  return async (parts, _target, { uris }) => {
    const folder = await chooseFolder(uris[0]);
    const target = folder && (await TARGETS[kind](folder));
    if (folder && target) await review(parts, { folder, target });
  };
}

/** The current diff, in the files that a menu was opened on, or else in those that the user ticks. */
export async function reviewFiles(parts: Parts, _target: string | undefined, { uris }: Given): Promise<void> {
  const folder = await chooseFolder(uris[0]);
  if (folder === undefined) return;
  const request = { folder, target: { kind: "current" } as const };
  let paths: string[] | undefined = [
    ...new Set(uris.map(({ fsPath }) => relative(folder, fsPath).replaceAll("\\", "/"))),
  ].filter(Boolean);
  if (paths.length === 0) {
    const { files } = (await prepare(parts, request)).plan;
    if (files.length === 0) throw new UserError("Nothing to review: the diff is empty.");
    const items = files.map(({ path, change }) => ({ path, label: asText(path), description: change }));
    paths = (
      await vscode.window.showQuickPick(items, { title: "Which files?", ignoreFocusOut: true, canPickMany: true })
    )?.map(({ path }) => path);
  }
  // A file's name may start with "!".
  if (paths?.length) await review(parts, { ...request, paths: paths.map((path) => path.replace(/^[!:]/, "./$&")) });
}
