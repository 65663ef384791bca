// Menus, lenses, threads and the panel each call a command with other arguments. This reads them all.
import * as vscode from "vscode";

export interface Given {
  /** What was typed into a comment thread, or into the panel. */
  text: string | undefined;
  isFromThread: boolean;
  /** What the command opens does not take the keyboard. */
  keepFocus: boolean;
  /** The files or the repository that a menu was opened on. */
  uris: vscode.Uri[];
}

/** What a command resolves to. Whoever passed it a text keeps that after a refusal. */
export type Outcome = { refused: string } | undefined;

/** A file, a repository or a group of files. */
type InSourceControl = Partial<
  vscode.SourceControlResourceState & vscode.SourceControl & vscode.SourceControlResourceGroup
>;

/** A review's id, "id/F1", the id of a finding, ask or peer of the panel's review, or a document's address. */
export function targetIn([first]: unknown[]): string | undefined {
  if (typeof first === "string" || first instanceof vscode.Uri) return first.toString();
  const { target, thread } = (first ?? {}) as { target?: string; thread?: { target?: string } };
  return target ?? thread?.target;
}

export function givenIn(args: unknown[]): Given {
  const uris = args.flat().flatMap((item) => {
    const { resourceUri, rootUri, resourceStates } = (item ?? {}) as InSourceControl;
    return item instanceof vscode.Uri ? [item] : (resourceUri ?? rootUri ?? resourceStates?.[0]?.resourceUri ?? []);
  });
  const { text, thread, keepFocus } = (args[0] ?? {}) as { text?: string; thread?: object; keepFocus?: boolean };
  return { text: text?.trim() || undefined, isFromThread: thread !== undefined, keepFocus: keepFocus === true, uris };
}

export function findingTarget(review: string, finding: string): string {
  return `${review}/${finding}`;
}

/** The two parts of a target. A peer's id can hold a slash too, and is no review's. */
export function splitTarget(target: string | undefined): { review: string | undefined; item: string | undefined } {
  const [, review, item] = /^([0-9a-f]{12}|[0-9a-f-]{36})(?:\/(.+))?$/.exec(target ?? "") ?? [
    undefined,
    undefined,
    target,
  ];
  return { review, item };
}
