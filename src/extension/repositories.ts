import { sep } from "node:path";
import * as vscode from "vscode";
import { type Engine, type ReviewSummary, realFile } from "../engine";

export function holds(outer: string, inner: string): boolean {
  return (inner + sep).startsWith(outer + sep);
}

/** A repository belongs to the window if it lies in one of its folders, or one of them lies in it. */
export function isInWorkspace(root: string | null): boolean {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realFile(uri.fsPath));
  return root !== null && folders.some((folder) => holds(folder, root) || holds(root, folder));
}

/** The little that we use of the built-in Git extension. */
export interface GitRepository {
  rootUri: vscode.Uri;
  getRefs(query: { sort: "committerdate" }): Promise<{ name?: string; type: number }[]>;
  log(options: { maxEntries: number }): Promise<{ hash: string; message: string; authorName?: string }[]>;
}

/** Empty where that extension is off, or has not found any yet. */
export async function gitRepositories(): Promise<GitRepository[]> {
  try {
    const git = vscode.extensions.getExtension<{ getAPI(version: 1): { repositories: GitRepository[] } }>("vscode.git");
    return (await git?.activate())?.getAPI(1).repositories ?? [];
  } catch {
    return [];
  }
}

/** This window's repositories that have reviews. */
function reviewedRepositories(engine: Engine): string[] {
  return engine.repositories().filter(isInWorkspace);
}

/** Their reviews, newest first, without a look at the files. */
export function reviewsHere(engine: Engine, limit: number): ReviewSummary[] {
  const all = reviewedRepositories(engine).flatMap((root) => engine.recent(limit, root));
  // A spec or a patch can be reviewed outside any repository.
  const loose = engine.recent(limit).filter(({ repository }) => repository === null);
  return [...all, ...loose].sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

/** The reviews of this window's repositories, newest first. It reads the files, to say which are stale. */
export async function comparedReviews(engine: Engine, limit: number): Promise<ReviewSummary[]> {
  const lists = reviewedRepositories(engine).map((folder) => engine.list({ limit, folder }).catch(() => []));
  return (await Promise.all(lists)).flat().sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}
