// Models retype a quote: a line wrap or an alignment becomes one space, and a curly apostrophe a straight one.

const retyped = (text: string): string => text.replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The passage of `text` that differs from the quote only in those ways; null if there is none. */
export function asWritten(quote: string, text: string): string | null {
  const wanted = retyped(quote);
  const at = retyped(text).indexOf(wanted);
  return at === -1 ? null : text.slice(offsetIn(text, at), offsetIn(text, at + wanted.length));
}

/** Where an offset into the retyped text lies in the text itself. */
function offsetIn(text: string, offset: number): number {
  let own = offset;
  for (const { 0: spaces, index } of text.matchAll(/\s{2,}/g)) {
    if (index >= own) break;
    own += spaces.length - 1;
  }
  return own;
}
