// Edits of a document, each a quote and what replaces it. Pure.
import { hasMask, overlapsMask } from "../secrets/mask";
import { standInsIn } from "./placeholders";

export interface Edit {
  quote: string;
  replacement: string;
}

export type Edited = { text: string; lines: number[] } | { refused: string };

export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Applies all or none. `text` keeps its own line endings; `lines` are where each edit began and ended, from 1. */
export function applyEdits(text: string, edits: readonly Edit[]): Edited {
  let edited = { text, lines: [] as number[] };
  for (const edit of edits) {
    const next = applyEdit(edited.text, edit);
    if ("refused" in next) return next;
    edited = { text: next.text, lines: [...edited.lines, ...next.lines] };
  }
  return edited;
}

function applyEdit(text: string, edit: Edit): Edited {
  const [plain, quote] = [withLineFeeds(text), withLineFeeds(edit.quote)];
  const at = plain.indexOf(quote);
  const shown = JSON.stringify(quote.slice(0, 80));
  if (quote.trim() === "") return { refused: "an edit needs a quote of the text that it replaces" };
  if (at === -1) return { refused: `${shown} is not in the document, character for character` };
  if (plain.includes(quote, at + 1)) return { refused: `${shown} stands more than once. Quote more of it` };

  const wanted = withLineFeeds(edit.replacement);
  // An addition repeats its quote, which is still there once it has been made.
  const inset = wanted.indexOf(quote);
  if (inset !== -1 && inset <= at && wanted.trim() !== quote.trim() && plain.startsWith(wanted, at - inset))
    return { refused: `the text at ${shown} has that edit already` };

  // What the edit only repeats keeps its own line endings.
  let [head, tail] = [0, 0];
  const shared = Math.min(quote.length, wanted.length);
  while (head < shared && quote[head] === wanted[head]) head++;
  while (head + tail < shared && quote.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  const [start, end] = [offsetIn(text, at + head), offsetIn(text, at + quote.length - tail)];
  const lineBreak = (/\r\n?|\n/.exec(text.slice(start)) ?? /\r\n?|\n/.exec(text))?.[0] ?? "\n";
  const replacement = wanted.slice(head, wanted.length - tail).replaceAll("\n", lineBreak);
  const lineAt = (offset: number): number => plain.slice(0, offset).split("\n").length;
  return {
    text: text.slice(0, start) + replacement + text.slice(end),
    lines: [lineAt(at), lineAt(at + quote.trimEnd().length)],
  };
}

/** From an offset in the text with line feeds to one in the text itself. */
function offsetIn(text: string, plainOffset: number): number {
  let offset = plainOffset;
  for (let at = text.indexOf("\r\n"); at !== -1 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** Why an edit must not be made, wherever it would apply. */
export function whyNotEdit({ quote, replacement }: Edit): string | null {
  if (withLineFeeds(quote) === withLineFeeds(replacement)) return "an edit changes nothing";
  if (!quote.isWellFormed() || !replacement.isWellFormed()) return "an edit holds half a character";
  if (/(?![\t\n\r])\p{Cc}/u.test(replacement)) return "an edit holds a control character";
  const before = new Map<string, number>();
  for (const standIn of standInsIn(quote)) before.set(standIn, (before.get(standIn) ?? 0) + 1);
  const added = standInsIn(replacement).find((standIn) => {
    const left = before.get(standIn) ?? 0;
    before.set(standIn, left - 1);
    return left === 0;
  });
  return added === undefined ? null : `an edit puts the placeholder ${JSON.stringify(added)} where content belongs`;
}

/** A part of a mask counts too: what stands there in the user's file is a secret. */
export function touchesMask(text: string, { quote, replacement }: Edit): boolean {
  const wanted = withLineFeeds(quote);
  const at = text.indexOf(wanted);
  return hasMask(replacement) || (at !== -1 && overlapsMask(text, at, at + wanted.length));
}
