// An outline for a language without a grammar.

import { kindredExtensions } from "./languages";
import type { Definition, Outline } from "./outline";

/** Git's default rule for the line that begins a function. */
const FUNCTION_LINE = /^[A-Za-z_$]/;
const BY_KEYWORD =
  /^[\w\s@]{0,60}?\b(?:function|func?|fn|def[pn]?|sub|proc|procedure|class|struct|object|interface|enum)\s+(?:[\w.]+[.:])?([A-Za-z_]\w*)/i;
/** As in a shell script. */
const BY_BRACKETS = /^([A-Za-z_]\w*)\s*\(.*\)\s*\{?\s*$/;
const CONSTANT = /^(?:[a-z]+\s+){0,3}([A-Z][A-Z\d_]{2,})\s*[:=]/;
export const COMMENT_LINE = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$|#)|--|;)/;
const LONGEST_DEFINING_LINE = 300;

const isBlank = (line: string | undefined): boolean => line?.trim() === "";

function definitionOf(name: string, start: number, line: number, end: number): Definition {
  const place = { start, line, signatureEnd: line, end };
  return { name, owner: "", kind: "function", ...place, isDeclaration: false, isPrivate: false };
}

/** The stretches that `git diff --function-context` shows: from a function's line, with the comment above, to the next. */
export function gitFunctions(lines: readonly string[], nameOf: (line: string) => string): Definition[] {
  const heads = lines.flatMap((line, index) => (FUNCTION_LINE.test(line) ? index : []));
  return heads.map((line, index) => {
    let [start, end] = [line, (heads[index + 1] ?? lines.length) - 1];
    while (start > (heads[index - 1] ?? -1) + 1 && !isBlank(lines[start - 1])) start--;
    while (end > line && isBlank(lines[end])) end--;
    return definitionOf(nameOf((lines[line] as string).slice(0, LONGEST_DEFINING_LINE)), start, line, end);
  });
}

/** A method ends where its indentation does. */
function methodAt(lines: readonly string[], line: number): Definition[] {
  const text = lines[line] as string;
  const name = /^\s/.test(text) && BY_KEYWORD.exec(text.trimStart())?.[1];
  if (!name) return [];
  const isWithin = (next: string): boolean => isBlank(next) || next.search(/\S/) > text.search(/\S/);
  let end = line;
  while (end + 1 < lines.length && (isWithin(lines[end + 1] as string) || /^\s*[){]/.test(lines[end + 1] ?? ""))) end++;
  if (/^\s*(\}|end\b)/.test(lines[end + 1] ?? "")) end++;
  return [definitionOf(name, line, line, end)];
}

export function outlineByLayout(path: string, lines: readonly string[]): Outline {
  if (kindredExtensions(path).length === 0) return { definitions: gitFunctions(lines, () => ""), code: lines };
  const nameOf = (line: string): string =>
    (BY_KEYWORD.exec(line) ?? BY_BRACKETS.exec(line) ?? CONSTANT.exec(line))?.[1] ?? "";
  const definitions: Definition[] = [];
  for (const next of gitFunctions(lines, nameOf)) {
    const last = definitions.at(-1);
    // To git, Lua's "end" begins a function.
    if (last && /^(end|fi|done|esac)\b/.test(lines[next.line] ?? "")) last.end = next.line;
    else definitions.push(next);
  }
  const methods = lines.flatMap((_, line) => methodAt(lines, line));
  return {
    definitions: [...definitions, ...methods].sort((a, b) => a.line - b.line),
    code: lines.map((line) => (COMMENT_LINE.test(line) ? "" : line)),
  };
}
