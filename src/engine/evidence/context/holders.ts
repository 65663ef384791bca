import { yieldToEventLoop } from "../../base/event-loop";
import type { Codebase } from "../codebase";
import { LONGEST_SHOWN_LINE } from "../excerpts";
import { definitionLikeness, escaped } from "../syntax/names";
import { isCommon, NAME } from "./mentions";

/** For each name, the lines that hold it, by their files. Those of unchanged files are not masked. */
export type Holders = Map<string, Map<string, string[]>>;

export interface Reach {
  /** Of the unchanged files to search. With none, git is not started. */
  extensions: string[];
  isInScope(path: string): boolean;
}

export async function holdersOf(codebase: Codebase, names: readonly string[], reach: Reach): Promise<Holders> {
  const holders: Holders = new Map(names.map((name) => [name, new Map()]));
  if (names.length === 0) return holders;
  const anyName = new RegExp(names.map(escaped).join("|"));
  let seen = 0;
  const index = async (path: string, lines: readonly string[]): Promise<void> => {
    for (const line of lines) {
      if (++seen % 5000 === 0) await yieldToEventLoop();
      if (line.length > LONGEST_SHOWN_LINE || !anyName.test(line)) continue;
      for (const word of line.match(NAME) ?? []) {
        const files = holders.get(word);
        if (files && !files.get(path)?.push(line)) files.set(path, [line]);
      }
    }
  };
  const texts = names.filter((name) => !isCommon(name));
  const { extensions, isInScope } = reach;
  if (texts.length > 0 && extensions.length > 0) {
    const { files } = await codebase.grep({ texts, extensions, isWord: true });
    for (const [path, lines] of files) if (isInScope(path)) await index(path, lines);
  }
  for (const diff of codebase.changed)
    if (diff.form === undefined) await index(diff.path, codebase.sourceOf(diff).lines);
  return holders;
}

export interface Definer {
  path: string;
  likeness: number;
}

/** Of all the lines that hold one name. */
const MOST_WEIGHED_LINES = 10_000;
const definers = new WeakMap<object, Definer[]>();

/** The files with a line that looks like the name's definition. Many changed files can ask for the same name. */
export function definersOf(name: string, holders: Holders): Definer[] {
  const files = holders.get(name) ?? new Map<string, string[]>();
  if (!definers.has(files)) {
    const [likenessOf, most] = [definitionLikeness(name), Math.ceil(MOST_WEIGHED_LINES / files.size)];
    const weighed = [...files].map(([path, lines]) => ({
      path,
      likeness: Math.max(...lines.slice(0, most).map(likenessOf)),
    }));
    definers.set(
      files,
      weighed.filter(({ likeness }) => likeness > 0),
    );
  }
  return definers.get(files) as Definer[];
}
