// Look-ups by a name: its definition, and its uses.

import { yieldToEventLoop } from "../base/event-loop";
import { count, listed } from "../base/format";
import { showPath } from "../subject/file-diff";
import { insidePath } from "./base-tree";
import type { Codebase } from "./codebase";
import { Excerpts, foundIn } from "./excerpts";
import type { Declined, Found } from "./items";
import { pathsEndingIn } from "./listings";
import { coverageOf, type Query, readingOrder, search, sortedBy } from "./search";
import type { SourceFile } from "./source-file";
import { definitionLikeness, wordPattern } from "./syntax/names";
import { type Definition, lengthOf } from "./syntax/outline";
import { definitionLines } from "./syntax/passages";

const DEFINITION_LIMITS = {
  /** The best match may take more than all namesakes together. */
  firstBytes: 16_000,
  answerBytes: 6000,
  functionLines: 300,
  typeLines: 120,
  files: 30,
  /** In which no line looks like the definition. */
  unlikelyFiles: 5,
  parsedBytes: 2_000_000,
} as const;

export interface SymbolName {
  name: string;
  /** The type or module before it, or "". */
  owner: string;
  /** The file or folder to look in, or "". */
  place: string;
}

/** Reads `name`, `name()`, `Type.name`, `Type::name`, `(*Type).name`, `struct name` and `name in path`. */
export function symbolName(target: string): SymbolName | Declined {
  const [symbol = "", place = ""] = target.replace(/[`"']/g, "").split(/\s+in\s+/);
  const bare = symbol.length > 300 ? "" : symbol.replace(/(?<=[\p{L}\d_>!?])\(.*$|<.*>/gu, "");
  const parts = (bare.trim().split(/\s+/).at(-1) ?? "").match(/[\p{L}_][\p{L}\d_]*(?:[?!]$)?/gu) ?? [];
  const [name, owner = ""] = parts.toReversed();
  if (name === undefined || /\p{Cc}/u.test(target))
    return { declined: 'that takes one name, such as "total", "Cart.total" or "total in src/cart.ts"' };
  return { name, owner: /^(this|self)$/.test(owner) ? "" : owner, place: place.trim().replace(/:\d+(-\d+)?$/, "") };
}

function isIn(place: string): (path: string) => boolean {
  const wanted = insidePath(place) ?? place;
  const fits = (path: string, end: string): boolean =>
    `/${path}`.includes(`/${end}/`) || pathsEndingIn(end, [path]).length > 0;
  return (path) => wanted === "." || fits(path, wanted) || fits(path, wanted.replace(/^[ab]\//, ""));
}

/** Rust's macros are called with a "!" that is no part of their names. */
const wordOf = (name: string): string => name.replace(/[?!]$/, "");

function labelOf({ name, owner, place }: SymbolName): string {
  return `${owner && `${owner}.`}${name}${place && ` in ${place}`}`;
}

export function usesOf(codebase: Codebase, symbol: SymbolName): Promise<Found> {
  const { name, owner, place } = symbol;
  const [word, ownerWord] = [wordPattern([wordOf(name)]), wordPattern([owner])];
  const query: Query = {
    name: `uses: ${labelOf(symbol)}`,
    description: `the whole word ${wordOf(name)}, in its letter case, whatever it belongs to`,
    grep: { texts: [wordOf(name)], isWord: true },
    matches: (line) => word.test(line),
    ...(place && { within: isIn(place), description: `the whole word ${wordOf(name)} in ${showPath(place)} alone` }),
    prefers: ({ lines }) => Number(owner !== "" && lines.some((line) => ownerWord.test(line))),
  };
  return search(codebase, query);
}

interface Candidate {
  file: SourceFile;
  definition: Definition;
}

async function candidatesFor(codebase: Codebase, symbol: SymbolName): Promise<{ all: Candidate[]; isCut: boolean }> {
  const { name, owner, place } = symbol;
  const [word, likenessOf, within] = [wordOf(name), definitionLikeness(wordOf(name)), isIn(place)];
  const order = readingOrder(codebase);
  const { files } = await codebase.grep({ texts: [word], isWord: true });
  const changed = codebase.changed.map((diff) => codebase.sourceOf(diff));
  const holders: { path: string; likeness: number; rank: number }[] = [];
  for (const [path, all] of [...files, ...changed.map(({ path, lines }) => [path, lines] as const)]) {
    const lines = within(path) ? all.filter((line) => line.includes(word)) : [];
    if (lines.length === 0) continue;
    const likeness = lines.reduce((most, line) => Math.max(most, likenessOf(line.slice(0, 300))), 0);
    const namesOwner =
      owner !== "" && [path, ...lines].some((text) => text.toLowerCase().includes(owner.toLowerCase()));
    holders.push({ path, likeness, rank: order(path) - 10 * likeness - (namesOwner ? 9 : 0) });
    if (holders.length % 200 === 0) await yieldToEventLoop();
  }
  const likely = holders.filter(({ likeness }) => likeness > 0).length;
  const paths = sortedBy(holders, ({ rank }) => rank)
    .slice(0, Math.min(DEFINITION_LIMITS.files, likely + DEFINITION_LIMITS.unlikelyFiles))
    .map(({ path }) => path);
  const unchanged = paths.filter((path) => files.has(path));
  const { open, isCut } = await codebase.fetch(unchanged, DEFINITION_LIMITS.parsedBytes);
  const all: Candidate[] = [];
  for (const path of paths) {
    const file = changed.find((source) => source.path === path) ?? (await open.get(path)?.());
    if (!file) continue;
    for (const definition of (await file.outline()).definitions)
      if (definition.name === name || definition.name === word) all.push({ file, definition });
  }
  return { all, isCut: isCut || likely > paths.length };
}

export async function definitionOf(codebase: Codebase, symbol: SymbolName): Promise<Found> {
  const { all, isCut } = await candidatesFor(codebase, symbol);
  const title = `definition: ${labelOf(symbol)}`;
  if (all.length === 0) {
    const mentions = await usesOf(codebase, symbol);
    const why = "No definition was recognised. It may be generated, or come from a dependency";
    return { ...mentions, name: title, note: `${why}. ${mentions.note}` };
  }
  const owner = symbol.owner.toLowerCase();
  const owned = [
    all.filter(({ definition }) => owner !== "" && definition.owner.toLowerCase() === owner),
    all.filter(
      ({ file, definition }) => owner !== "" && definition.owner === "" && isIn(owner)(file.path.toLowerCase()),
    ),
  ].find(({ length }) => length > 0);
  const order = readingOrder(codebase);
  // A class is shown with its constructor, and a struct says more than each of its impl blocks.
  const ranked = sortedBy(
    owned ?? all,
    ({ file, definition }) =>
      order(file.path) + (definition.isDeclaration ? 1.5 : 0) + (definition.kind === "value" ? 1.2 : 0),
  );

  const excerpts = new Excerpts(DEFINITION_LIMITS.answerBytes);
  const [inPart, unshown]: [string[], string[]] = [[], []];
  for (const { file, definition } of ranked) {
    const outline = await file.outline();
    const most = definition.kind === "type" ? DEFINITION_LIMITS.typeLines : DEFINITION_LIMITS.functionLines;
    const room = excerpts.isEmpty ? DEFINITION_LIMITS.firstBytes : DEFINITION_LIMITS.answerBytes;
    const shown = (excerpts.isEmpty ? [most, most / 4, 2] : [most]).find((lines) =>
      excerpts.add(file, definitionLines(outline, definition, lines), room),
    );
    const where = `${showPath(file.path)}:${definition.line + 1}-${definition.end + 1}`;
    if (shown === undefined) unshown.push(where);
    else if (shown < lengthOf(definition)) inPart.push(where);
  }
  const note = [
    count(ranked.length, "definition"),
    owner !== "" && !owned && `None is known to belong to ${symbol.owner}, so these may be namesakes`,
    inPart.length > 0 && `Too long to show whole: ${listed(inPart)}`,
    unshown.length > 0 && `Not shown: ${listed(unshown, 12)}`,
    isCut && 'Only the likeliest files were read. Name one, as in "total in src/cart.ts"',
    codebase.isPartial && (await coverageOf(codebase)),
  ];
  return foundIn(excerpts.runs(), title, note.filter(Boolean).join(". "));
}
