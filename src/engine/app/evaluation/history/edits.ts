// What a commit does to a repository's source files.

import type { Policy } from "../../../model/policy";
import type { Environment } from "../../../subject/capture";
import type { Repository } from "../../../subject/git";
import type { Masker } from "../../../subject/secrets/masker";
import type { Label, Place } from "../cases";
import type { Commit } from "./log";

/** A fix must be small for its place to be narrow. */
export const SMALL_FIX = { files: 3, lines: 60 } as const;

const NOT_SOURCE = [
  /(^|\/)(tests?|__tests__|testdata|specs?|docs?|examples?|\.github)\/|(^|[/._-])(test|spec)s?[._-][^/]*$/i,
  /[a-z](Tests?|Spec)\.\w+$/,
  /\.(mdx?|rst|adoc|txt|snap|lock)$|(^|\/)(changelog|changes|history|news|package\.json)$/i,
];

/** The repository that cases are built from. */
export interface Site {
  environment: Environment;
  repository: Repository;
  policy: Policy;
  isExcluded(path: string): boolean;
  newMasker(): Promise<Masker>;
}

/** A case with a defect and, if one was found, its clean control. */
export interface Pair {
  cases: { name: string; label: Label; patch?: Buffer }[];
  /** All that they are made from. */
  commits: Commit[];
}

export interface EditedFile {
  path: string;
  oldPath: string;
  /** Added and removed. */
  lines: number;
}

export function isSource({ isExcluded }: Site, path: string): boolean {
  return !NOT_SOURCE.some((name) => name.test(path)) && !isExcluded(path);
}

/** Against the first parent. Binary files have no lines. */
export async function editedFiles({ repository }: Site, { hash, parents }: Commit): Promise<EditedFile[]> {
  const flags = ["-r", "-z", "-M", "--numstat", "--root", "--no-commit-id", "--no-ext-diff", "--no-textconv"];
  const output = await repository.bytes(["diff-tree", ...flags, ...parents.slice(0, 1), hash, "--"]);
  const rows = output.toString().matchAll(/([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return Array.from(rows, ([, added, removed, oldPath, path = ""]) => ({
    ...{ path, oldPath: oldPath ?? path },
    lines: Number(added) + Number(removed) || 0,
  }));
}

export function linesOf(files: readonly EditedFile[]): number {
  return files.reduce((sum, { lines }) => sum + lines, 0);
}

/** Neighbouring lines are one place. */
export function placesAt(path: string, lines: readonly number[]): Required<Place>[] {
  const places: Required<Place>[] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = places.at(-1);
    if (last && line <= last.endLine + 1) last.endLine = line;
    else places.push({ path, line, endLine: line });
  }
  return places;
}
