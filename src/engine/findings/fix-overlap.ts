// Peers quote a part of what they rewrite, so a fix can repeat what stands before or after its quote. Pure.
import { type Edit, withLineFeeds } from "../subject/document/edits";

const MOST_TOKENS = 2000;
const MOST_CANDIDATES = 12;
/** So many words in a row are a repetition wherever the lines break. */
const SURE_WORDS = 4;
const WORD = /[\p{L}\p{N}_]/u;

interface Token {
  text: string;
  start: number;
  end: number;
  /** A line ends between it and the token that is read before it. */
  followsBreak: boolean;
}

export interface Setting {
  before: string;
  quote: string;
  after: string;
}

export interface Overlap {
  /** How many characters at the end of `before` the fix begins with. */
  repeatedBefore: number;
  /** Where the fix has done with those, and where it begins to repeat `after`. */
  from: number;
  to: number;
}

function tokensOf(text: string, backwards = false): Token[] {
  const found = [...text.matchAll(/[\p{L}\p{N}_]+|\S/gu)].map(({ 0: token, index }) => ({
    text: token,
    start: index,
    end: index + token.length,
  }));
  if (backwards) found.reverse();
  return found.map((token, index) => {
    const last = found[index - 1];
    const gap = backwards ? text.slice(token.end, last?.start) : text.slice(last?.end ?? 0, token.start);
    return { ...token, followsBreak: gap.includes("\n") };
  });
}

/** How many of `own`'s last tokens can be the first of `beside`, longest first. Both are read towards the same side. */
function repeats(own: Token[], beside: Token[], quoted: Token[]): number[] {
  const endsWith = (tokens: Token[], count: number): boolean => {
    for (let at = 0; at < count; at++) if (tokens[tokens.length - count + at]?.text !== beside[at]?.text) return false;
    return true;
  };
  const counts: number[] = [];
  for (let count = Math.min(own.length, beside.length, MOST_TOKENS); count > 0; count--) {
    if (counts.length === MOST_CANDIDATES || !endsWith(own, count) || endsWith(quoted, count)) continue;
    const repeated = beside.slice(0, count);
    const beginsAlike = !beside[0]?.followsBreak || count === own.length || own.at(-count)?.followsBreak;
    const isWhole = !repeated.some(({ followsBreak }) => followsBreak) || (beside[count]?.followsBreak ?? true);
    if ((beginsAlike && isWhole) || repeated.filter(({ text }) => WORD.test(text)).length >= SURE_WORDS)
      counts.push(count);
  }
  return [...counts, 0];
}

/** What opens and what closes a block. */
const BLOCKS: [RegExp, RegExp][] = [
  [/[([{]/g, /[)\]}]/g],
  [/<[a-z][^<>]*(?<!\/)>/gi, /<\/[a-z]/gi],
  [
    /^[ \t]*(?:if|unless|while|until|for|def|case|begin|class|module|(?:local )?function)\b|^(?![ \t]*(?:while|until|for)\b).*\bdo(?: \|.*\|)?$/gm,
    /^[ \t]*(?:end|fi|done|esac)\b(?! *[=(.])/gm,
  ],
];

/**
 * A closing bracket like the next line's is the fix's own if the fix opens it, so the blocks decide first.
 * `isElsewhere` tells that the fix's lines from an offset on are indented otherwise than their likes in the file.
 */
export function overlapOf(
  { before, quote, after }: Setting,
  fix: string,
  isElsewhere: (offset: number) => boolean = () => false,
): Overlap {
  const reach = 4 * fix.length + 200;
  const near = before.slice(-reach);
  const [forwards, backwards, preceding] = [tokensOf(fix), tokensOf(fix, true), tokensOf(near, true)];
  const tails = repeats(forwards, tokensOf(after.slice(0, reach)), tokensOf(quote));
  const candidates = repeats(backwards, preceding, tokensOf(quote, true))
    .flatMap((head) =>
      tails.map((tail) => ({
        repeatedBefore: head === 0 ? 0 : near.length - (preceding[head - 1] as Token).start,
        from: forwards[head - 1]?.end ?? 0,
        to: tail === 0 ? fix.length : (forwards.at(-tail) as Token).start,
      })),
    )
    .filter(({ from, to }) => from <= to)
    .sort((a, b) => a.to - a.from - (b.to - b.from));

  const blocks = BLOCKS.filter(([, closes], index) => index === 0 || fix.match(closes));
  const depthOf = (text: string): string =>
    blocks.map(([opens, closes]) => (text.match(opens)?.length ?? 0) - (text.match(closes)?.length ?? 0)).join();
  const depth = depthOf(quote);
  const balanced = candidates.filter(({ from, to }) => depthOf(fix.slice(from, to)) === depth);
  const isPlain = ({ from, to }: Overlap): boolean =>
    from > 0
      ? WORD.test(fix.slice(0, from))
      : to === fix.length || (/[\p{L}\p{N}{;:,.]/u.test(fix.slice(to)) && !isElsewhere(to));
  if (balanced.length > 0 && depthOf(fix) !== depth) return balanced[0] as Overlap;
  return (balanced.length > 0 ? balanced : candidates).find(isPlain) as Overlap;
}

/** A fix as an edit of a document, without what it repeats. */
export function editOfFix(document: string, quote: string, fix: string): Edit {
  const [text, quoted] = [withLineFeeds(document), withLineFeeds(quote)];
  const at = text.indexOf(quoted);
  if (at === -1) return { quote, replacement: fix };
  const { from, to } = overlapOf(
    { before: text.slice(0, at), quote: quoted, after: text.slice(at + quoted.length) },
    fix,
  );
  const own = fix.slice(from, to);
  if (own === fix) return { quote, replacement: fix };
  // With nothing of its own, it is an edit that changes nothing, which is refused.
  return { quote: quoted, replacement: own.trim() === "" ? quoted : quoted.replace(quoted.trim(), () => own.trim()) };
}
