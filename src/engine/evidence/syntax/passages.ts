// The lines that are worth reading of a definition, and around one line.

import { type Definition, definitionsAt, lengthOf, type Outline, range, signatureOf } from "./outline";

/** A function of no more lines is never shown in part. */
const SHORT_FUNCTION_LINES = 14;
const MOST_DOC_LINES = 15;
const MOST_SIGNATURE_LINES = 4;

/** With its doc comment. Of one that has over `most` lines: the start of a function, or the signatures in a type. */
export function definitionLines(outline: Outline, definition: Definition, most: number): number[] {
  const { start, line, signatureEnd, end, kind } = definition;
  const head = range(Math.max(start, line - MOST_DOC_LINES), signatureEnd);
  if (lengthOf(definition) <= most) return [...head, ...range(signatureEnd + 1, end)];
  if (kind !== "type") return [...head, ...range(signatureEnd + 1, line + Math.floor(most / 2))];
  const members = outline.definitions.filter(
    (member) => member.owner === definition.name && member.line > line && member.end <= end && !member.isPrivate,
  );
  return [...head, ...members.flatMap(signatureOf).slice(0, most / 2)];
}

/** A line with `reach` lines on each side and the signature of its function, or all of a short function. */
export function linesAround(outline: Outline, line: number, reach: number): number[] {
  const around = definitionsAt(outline, line);
  const functions = around.filter(({ kind }) => kind === "function");
  const named = functions.findLast(({ name }) => name !== "") ?? functions.at(-1) ?? around.at(-1);
  if (named === undefined) return range(Math.max(0, line - reach), line + reach);
  if (lengthOf(named) <= SHORT_FUNCTION_LINES) return range(Math.min(line, named.line), named.end);
  const near = range(Math.max(Math.min(line, named.line), line - reach), Math.min(named.end, line + reach));
  return [...signatureOf(named).slice(0, MOST_SIGNATURE_LINES), ...near];
}
