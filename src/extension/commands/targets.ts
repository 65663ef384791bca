// Reviews of something other than the current diff.
import { basename, relative } from "node:path";
import * as vscode from "vscode";
import { type ChangeRequest, pullNameIn, readPatch, type TargetRequest, UserError } from "../../engine";
import type { Given } from "../invocation";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { type GitRepository, gitRepositories } from "../repositories";
import { chooseFolder } from "./folder";
import { type Choice, pickOrType } from "./pick-or-type";
import { prepare, review } from "./review";

const COMMITS = 100;

/** From the Git extension's list, or typed. */
async function chooseRef(
  folder: string,
  title: string,
  list: (repository: GitRepository) => Promise<Choice[]>,
): Promise<string | undefined> {
  const repository = (await gitRepositories()).find(({ rootUri }) => rootUri.fsPath === folder);
  const known = repository ? await list(repository).catch(() => []) : [];
  const placeholder = "Pick one, or type a branch, a tag or a commit";
  return pickOrType({ title, placeholder, known, typed: () => "Use what I typed" });
}

const named =
  (first: RegExp) =>
  async (repository: GitRepository): Promise<Choice[]> => {
    const names = (await repository.getRefs({ sort: "committerdate" })).flatMap(({ name }) => name ?? []);
    return names
      .sort((a, b) => Number(first.test(b)) - Number(first.test(a)))
      .map((ref) => ({ label: asText(ref), value: ref }));
  };

const commits = async (repository: GitRepository): Promise<Choice[]> =>
  (await repository.log({ maxEntries: COMMITS })).map(({ hash, message, authorName }) => ({
    label: asText(message.split("\n")[0] ?? ""),
    description: asText(`${hash.slice(0, 7)} ${authorName ?? ""}`),
    value: hash,
  }));

const chooseBase = (folder: string): Promise<string | undefined> =>
  chooseRef(folder, "The base", named(/(^|\/)(main|master)$/));

function waitingFor<T>(title: string, work: Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => work);
}

async function choosePullRequest(folder: string, { engine }: Parts): Promise<TargetRequest | undefined> {
  // Before the picker opens, since a sign-in's own questions would close it. Without a list, an address may still do.
  const pulls = await waitingFor("Listing pull requests", engine.listPullRequests(folder).catch(showError));
  const known = (pulls ?? []).map(({ number, title, user, draft }) => ({
    label: asText(`#${number} ${title}`),
    description: asText([user?.login, draft && "draft"].filter(Boolean).join(" · ")),
    value: String(number),
  }));
  const name = await pickOrType({
    title: "Which pull request?",
    placeholder: `${known.length > 0 ? "Pick an open one, or type" : "Type"} a number or an address`,
    known,
    typed(text) {
      const named = pullNameIn(text);
      return named && asText(`Pull request ${named.project?.name ?? ""}#${named.number}`);
    },
  });
  return name === undefined
    ? undefined
    : waitingFor("Fetching the pull request", engine.pullRequestTarget(folder, name));
}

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
  "A pull request": choosePullRequest,
  async "A patch file"() {
    const [file] = (await vscode.window.showOpenDialog({ title: "A patch, or an e-mail that holds one" })) ?? [];
    return file && { kind: "patch", name: basename(file.fsPath), bytes: await readPatch(file.fsPath) };
  },
} satisfies Record<string, (folder: string, parts: Parts) => Promise<TargetRequest | undefined>>;

export function reviewOf(
  kind: keyof typeof TARGETS,
): (parts: Parts, target: string | undefined, given: Given) => Promise<void> {
  return async (parts, _target, { uris }) => {
    const folder = await chooseFolder(uris[0]);
    const target = folder && (await TARGETS[kind](folder, parts));
    if (folder && target) await review(parts, { folder, target });
  };
}

/** A file's name may start with "!". */
const asPattern = (path: string): string => path.replace(/^[!:]/, "./$&");

/** Those of the change's files that the user ticks. Undefined if none. */
export async function chooseFiles(parts: Parts, { folder, target }: ChangeRequest): Promise<string[] | undefined> {
  const { files } = (await prepare(parts, { folder, target })).plan;
  if (files.length === 0) throw new UserError("Nothing to review: the diff is empty.");
  const items = files.map(({ path, change }) => ({ path, label: asText(path), description: change }));
  const options = { title: "Which files?", ignoreFocusOut: true, canPickMany: true } as const;
  const ticked = await vscode.window.showQuickPick(items, options);
  return ticked?.length ? ticked.map(({ path }) => asPattern(path)) : undefined;
}

/** The current diff, in the files that a menu was opened on, or else in those that the user ticks. */
export async function reviewFiles(parts: Parts, _target: string | undefined, { uris }: Given): Promise<void> {
  const folder = await chooseFolder(uris[0]);
  if (folder === undefined) return;
  const request = { folder, target: { kind: "current" } as const };
  const given = [...new Set(uris.map(({ fsPath }) => relative(folder, fsPath).replaceAll("\\", "/")))].filter(Boolean);
  const paths = given.length > 0 ? given.map(asPattern) : await chooseFiles(parts, request);
  if (paths) await review(parts, { ...request, paths });
}
