// Answers that are paths: what a folder holds, and the files that have a name.

import { splitLines } from "../base/bytes";
import { count } from "../base/format";
import type { Evidence } from "../model/review";
import { showPath } from "../subject/file-diff";
import type { Found } from "./items";

const MOST_PATHS = 200;

export function pathList(name: string, paths: readonly string[]): Found {
  const shown = paths.toSorted().slice(0, MOST_PATHS);
  const note = `${count(paths.length, "path")}${shown.length < paths.length ? `; only ${shown.length} are shown` : ""}`;
  return {
    origin: "repository",
    name,
    note,
    text: shown.map((path) => `${showPath(path)}\n`).join(""),
    excerpts: null,
  };
}

/** Its files and its folders, one level deep. Null if it holds nothing that may be shown. */
export function listingOf(folder: string, paths: Iterable<string>, isShown: (path: string) => boolean): Found | null {
  const prefix = folder === "." ? "" : `${folder}/`;
  const entries = new Set<string>();
  for (const path of paths) {
    const entry = path.slice(0, path.indexOf("/", prefix.length) + 1 || undefined);
    if (path.startsWith(prefix) && !entries.has(entry) && isShown(path)) entries.add(entry);
  }
  return entries.size === 0 ? null : pathList(`folder ${folder}`, [...entries]);
}

/** In any letter case, and with or without the file's extension. */
export function pathsEndingIn(name: string, paths: Iterable<string>): string[] {
  const end = `/${name.toLowerCase()}`;
  const fits = (path: string): boolean => path.endsWith(end) || path.replace(/\.\w+$/, "").endsWith(end);
  return [...paths].filter((path) => fits(`/${path.toLowerCase()}`));
}

/** The paths that an answer names without showing their text. A folder's ends in a slash. */
export function pathsNamedIn({ origin, excerpts, note }: Evidence, readText: () => string): string[] {
  if (origin !== "repository") return [];
  const shown =
    excerpts === null
      ? splitLines(readText())
      : [...note.matchAll(/(?:: |, | and )((?:(?!: |, ).)+?):\d/g)].map(([, path = ""]) => path);
  return shown.filter(Boolean).map((path) => path.replace(/^"(.*)"$/, "$1"));
}
