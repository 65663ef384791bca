// The definitions of a file. Lines are counted from 0 in this folder, and a range holds both its ends.

import { outlineByLayout } from "./by-layout";
import { outlineByTree } from "./by-tree";
import { type DefinitionKind, languageOf } from "./languages";

const LARGEST_PARSED_BYTES = 600_000;

export interface Definition {
  /** Empty for a callback and the like. */
  name: string;
  /** The type that it is a member of, or "". */
  owner: string;
  kind: DefinitionKind;
  /** Where its doc comment or its annotations begin. */
  start: number;
  /** The first and the last line of its signature. */
  line: number;
  signatureEnd: number;
  end: number;
  /** A prototype, or an interface's method. */
  isDeclaration: boolean;
  /** No other file can use it. */
  isPrivate: boolean;
}

export interface Outline {
  /** In the order of the file, so each stands before those within it. */
  definitions: Definition[];
  /** The lines, with spaces in place of comments and strings as far as those are known. */
  code: readonly string[];
}

export async function outlineOf(path: string, lines: readonly string[]): Promise<Outline> {
  const language = languageOf(path);
  const text = lines.join("\n");
  const parsed = language && text.length <= LARGEST_PARSED_BYTES && (await outlineByTree(language, path, lines));
  return parsed || outlineByLayout(path, lines);
}

/** Outermost first. */
export function definitionsAt({ definitions }: Outline, line: number): Definition[] {
  return definitions.filter(({ start, end }) => start <= line && line <= end);
}

export function lengthOf({ line, end }: Definition): number {
  return end - line + 1;
}

/** What to read with a line: the outermost function of up to `most` lines, or else the innermost definition. */
export function unitAt(outline: Outline, line: number, most: number): Definition | undefined {
  const around = definitionsAt(outline, line);
  const functions = around.filter(({ kind }) => kind === "function");
  const named = functions.findLastIndex(({ name }) => name !== "");
  const fits = (definition: Definition): boolean => lengthOf(definition) <= most;
  if (functions.length > 0) return functions.find(fits) ?? functions[named] ?? functions.at(-1);
  // A field says little without its type.
  return around.findLast((definition) => definition.kind === "type" && fits(definition)) ?? around.at(-1);
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}

export function signatureOf({ line, signatureEnd }: Definition): number[] {
  return range(line, signatureEnd);
}
