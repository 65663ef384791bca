// Markdown that fits into a comment.
import { codeBlock, inertMarkdown, oneLine } from "../engine";

/** GitHub refuses a body of more than 65,536 characters. The rest is room for the words that say what was left out. */
export const LONGEST_BODY = 65_000;

export type Block = string | false | null | undefined;

export function joined(blocks: readonly Block[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

/** A text is cut before it is made Markdown, since a cut through a fence would let the rest out. Escapes lengthen it. */
function within(most: number, text: string, render: (text: string) => string): string {
  for (let length = most; ; length >>= 1) {
    const markdown = render(text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text);
    if (markdown.length <= 2 * most) return markdown;
  }
}

/** Its code spans are kept. A word goes before it, so that it starts no list or fence. */
const phrase = (text: string): string =>
  inertMarkdown(`x ${oneLine(text)}`)
    .slice(2)
    .replace(/^\//, "\\/");

export const line = (text: string, most = 200): string => within(most, text, phrase);
export const prose = (text: string, most: number): string => within(most, text, inertMarkdown);
export const code = (text: string, most = 1500): string => within(most, text, codeBlock);

/** `title` is HTML. */
export function folded(title: string, content: string): string {
  return content && `<details><summary>${title}</summary>\n\n${content}\n\n</details>`;
}

/** As many as there is room for, and a word on the rest. */
export function fitted(items: readonly string[], room: number, gap = "\n"): string {
  let used = 0;
  const kept = items.filter((item) => {
    used += item.length + gap.length;
    return used <= room;
  });
  const left = items.length - kept.length;
  return joined([kept.join(gap), left > 0 && `The job's summary, behind the status, has ${left} more.`]);
}
