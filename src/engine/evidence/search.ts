// Look-ups that answer with matching lines: by text, by whole word and by pattern.

import { yieldToEventLoop } from "../base/event-loop";
import { count, listed } from "../base/format";
import { showPath } from "../subject/file-diff";
import type { Grep } from "./base-tree";
import type { Codebase } from "./codebase";
import { Excerpts, foundIn, LONGEST_SHOWN_LINE } from "./excerpts";
import type { Found } from "./items";
import { isForeign, isTest, nearness, type SourceFile } from "./source-file";
import { kindredExtensions } from "./syntax/languages";
import { isImport } from "./syntax/names";
import { linesAround } from "./syntax/passages";

const SEARCH_LIMITS = {
  answerBytes: 6000,
  linesAround: 3,
  /** Of the unchanged files that are read and masked. */
  files: 200,
  readBytes: 4_000_000,
  parsedBytes: 1_000_000,
  namedFiles: 12,
} as const;

export interface Query {
  name: string;
  /** What is searched for, in words that follow "for". */
  description: string;
  /** Finds at least the files that match. Without it, any file may. */
  grep: Grep | null;
  matches(line: string): boolean | Promise<boolean>;
  within?(path: string): boolean;
  /** Files with a higher number are shown first. */
  prefers?(file: SourceFile): number;
}

interface Hits {
  file: SourceFile;
  lines: number[];
}

/** Lower for what a reviewer would open first: the product's code, then tests, prose and foreign code; each nearest first. */
export function readingOrder(codebase: Codebase): (path: string) => number {
  const changed = codebase.changed.slice(0, 20);
  return (path) =>
    (isForeign(path) ? 6 : kindredExtensions(path).length === 0 ? 4 : isTest(path) ? 2 : 0) -
    Math.max(0, ...changed.map((file) => nearness(path, file.path)));
}

export function sortedBy<T>(items: Iterable<T>, key: (item: T) => number): T[] {
  return Array.from(items, (item) => ({ item, key: key(item) }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

/** Says what a search covered, so that no result is taken for more than it is. */
export async function coverageOf(codebase: Codebase): Promise<string> {
  const changed = codebase.changed.length > 0;
  if ((await codebase.base()) === null)
    return changed ? "Only the change was searched, as there is no repository" : "There is no repository to search";
  const what = `Tracked text files of up to 2 MB were searched${changed ? ", as the change leaves them" : ""}`;
  const gaps = codebase.isPartial ? ". Files that this review leaves out were not searched, so there may be more" : "";
  return `${what}, but no dependency or other repository${gaps}`;
}

async function candidatesFor(codebase: Codebase, query: Query): Promise<{ paths: string[]; isCut: boolean }> {
  const base = await codebase.base();
  if (base === null) return { paths: [], isCut: false };
  const { files, isCut } = query.grep ? await codebase.grep(query.grep) : { files: null, isCut: false };
  const paths: string[] = [];
  let seen = 0;
  for (const path of (files ?? base.entries).keys()) {
    if (++seen % 500 === 0) await yieldToEventLoop();
    if (query.within?.(path) === false) continue;
    const lines = files?.get(path);
    if (lines ? await someMatch(lines, query) : codebase.isUnchanged(base, path)) paths.push(path);
  }
  return { paths: sortedBy(paths, readingOrder(codebase)), isCut };
}

async function someMatch(lines: readonly string[], { matches }: Query): Promise<boolean> {
  for (const line of lines) if (await matches(line)) return true;
  return false;
}

/** Matching is done on masked text, so that a search cannot feel its way along a secret. */
export async function search(codebase: Codebase, query: Query): Promise<Found> {
  const { paths, isCut } = await candidatesFor(codebase, query);
  const fetched = await codebase.fetch(paths.slice(0, SEARCH_LIMITS.files), SEARCH_LIMITS.readBytes);
  const changed = codebase.changed.filter(({ path }) => query.within?.(path) !== false);
  const all: Hits[] = [];
  for (const open of [...fetched.open.values(), ...changed.map((diff) => () => codebase.sourceOf(diff))]) {
    await yieldToEventLoop();
    const [file, lines] = [await open(), [] as number[]];
    for (const [index, line] of file.lines.entries()) if (await query.matches(line)) lines.push(index);
    if (lines.length > 0) all.push({ file, lines });
  }
  const hits = sortedBy(all, ({ file }) => -(query.prefers?.(file) ?? 0));
  const excerpts = await excerptsOf(hits);

  const total = hits.reduce((sum, { lines }) => sum + lines.length, 0);
  const unshown = hits
    .map(({ file, lines }) => ({ file, lines: lines.filter((line) => !excerpts.has(file, line)) }))
    .filter(({ lines }) => lines.length > 0);
  const places = unshown.map(
    ({ file, lines }) =>
      `${showPath(file.path)}:${(lines[0] ?? 0) + 1}${lines.length > 1 ? ` (+${lines.length - 1})` : ""}`,
  );
  const isUnfinished = isCut || fetched.isCut || paths.length > SEARCH_LIMITS.files;
  const note = [
    `${count(total, "matching line")}${total > 0 ? ` in ${count(hits.length, "file")}` : ""} for ${query.description}`,
    places.length > 0 && `Not shown: ${listed(places, SEARCH_LIMITS.namedFiles)}`,
    isUnfinished && "There were too many files to search all, so there may be more. Search for something rarer",
    !isUnfinished && (total === 0 || codebase.isPartial) && (await coverageOf(codebase)),
  ];
  return foundIn(excerpts.runs(), query.name, note.filter(Boolean).join(". "));
}

/** Each file's first hit, then each file's second, and so on. Imports come last. */
async function excerptsOf(hits: readonly Hits[]): Promise<Excerpts> {
  const excerpts = new Excerpts(SEARCH_LIMITS.answerBytes);
  const turns = hits.flatMap(({ file, lines }) => {
    const readable = lines.filter((line) => (file.lines[line] as string).length <= LONGEST_SHOWN_LINE).slice(0, 50);
    const isImportAt = (line: number): boolean => isImport(file.lines[line] as string);
    return sortedBy(readable, (line) => Number(isImportAt(line))).map((line, turn) => ({
      ...{ file, line, isImport: isImportAt(line) },
      turn: turn + (file.isChanged ? 2.5 : 0) + (isImportAt(line) ? 100 : 0),
    }));
  });
  let room: number = SEARCH_LIMITS.parsedBytes;
  const parsed = new Set<SourceFile>();
  for (const { file, line, isImport } of sortedBy(turns, ({ turn }) => turn)) {
    if (!parsed.has(file) && !isImport && file.bytesOf() <= room) {
      room -= file.bytesOf();
      parsed.add(file);
    }
    const outline = parsed.has(file) ? await file.outline() : { definitions: [], code: [] };
    const lines = isImport ? [line] : linesAround(outline, line, SEARCH_LIMITS.linesAround);
    if (!excerpts.has(file, line) && !excerpts.add(file, lines)) break;
  }
  return excerpts;
}
