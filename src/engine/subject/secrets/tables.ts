// Passwords in a table, such as a Markdown or CSV one, known by the heading of their column.
import type { SecretSpan } from "./span";
import { shapeOf } from "./values";

const HEADING = /^(?:pass(?:word|wd|phrase)|pwd|secret|api[ _-]?key|token)$/i;
const TABLE_START = /^[\w |,;\t"*`-]{0,300}(?:pass(?:word|wd|phrase)|pwd|secret|key|token)[\w |,;\t"*`-]{0,300}\r?$/gim;

const bare = (cell: string): string => cell.trim().replace(/^(\*\*|["`])(.*)\1$/, "$2");

export function findInTables(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  let readTo = 0;
  for (const { 0: heading, index } of text.matchAll(TABLE_START)) {
    const [separator] = /[|,;\t]/.exec(heading) ?? [];
    if (separator === undefined || index < readTo) continue;
    const isSecret = heading.split(separator).map((cell) => HEADING.test(bare(cell)));
    if (!isSecret.includes(true)) continue;
    for (readTo = index + heading.length + 1; readTo < text.length; ) {
      const end = text.indexOf("\n", readTo) + 1 || text.length;
      const cells = text.slice(readTo, end).split(separator);
      if (cells.length !== isSecret.length) break;
      for (const [column, cell] of cells.entries()) {
        const value = bare(cell);
        const start = readTo + cell.indexOf(value);
        if (isSecret[column] && (shapeOf(value) ?? "words") !== "words")
          spans.push({ start, end: start + value.length, kind: "password", evidence: "possible" });
        readTo += cell.length + 1;
      }
      readTo = end;
    }
  }
  return spans;
}
