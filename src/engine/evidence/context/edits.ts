import type { FileDiff } from "../../model/subject";
import { type Definition, definitionsAt, type Outline } from "../syntax/outline";

/** Changed lines that stand together. Lines count from 0. */
export interface Edit {
  /** In the new file: the first added line, or else the line that follows the removed ones. */
  line: number;
  added: string[];
  oldLine: number;
  removed: string[];
}

export function editsOf({ hunks }: FileDiff): Edit[] {
  const edits: Edit[] = [];
  for (const hunk of hunks) {
    let [line, oldLine] = [hunk.newStart - 1, hunk.oldStart - 1];
    let edit: Edit | null = null;
    for (const row of hunk.lines) {
      if (row.startsWith(" ")) edit = null;
      else {
        if (edit === null) {
          edit = { line, oldLine, added: [], removed: [] };
          edits.push(edit);
        }
        (row.startsWith("+") ? edit.added : edit.removed).push(row.slice(1));
      }
      if (!row.startsWith("-")) line++;
      if (!row.startsWith("+")) oldLine++;
    }
  }
  return edits;
}

export function sizeOf({ added, removed }: Edit): number {
  return [...added, ...removed].reduce((sum, line) => sum + line.length + 2, 0);
}

const LARGEST_REPEATED_BYTES = 2000;

/** The words that go and the words that come, which are the same wherever one edit is repeated. */
export function gistOf(edit: Edit): string | null {
  if (sizeOf(edit) > LARGEST_REPEATED_BYTES) return null;
  const wordsIn = (lines: string[]): Set<string> => new Set(lines.join("\n").match(/[\p{L}\d_]+/gu));
  const [was, is] = [wordsIn(edit.removed), wordsIn(edit.added)];
  const only = (own: Set<string>, other: Set<string>): string[] => [...own].filter((word) => !other.has(word)).sort();
  return `${only(was, is)} ${only(is, was)}`;
}

/** The lines of the new file by which to tell what an edit lies in. */
export function anchorsOf({ line, added, removed }: Edit, lines: readonly string[], outline: Outline): number[] {
  const hasText = (text: string): boolean => text.trim() !== "";
  if (added.some(hasText)) return [...new Set([line + added.findIndex(hasText), line + added.findLastIndex(hasText)])];
  // What is taken from the end of a Python function leaves only its indentation to tell by.
  const depth = removed.find(hasText)?.search(/\S/) ?? 0;
  const holds = (definition: Definition): boolean =>
    definition.end >= line || (lines[definition.line] ?? "").search(/\S/) < depth;
  const inner = definitionsAt(outline, line - 1).at(-1);
  return inner === undefined || holds(inner) ? [Math.max(0, line - 1)] : [];
}
