// Which of a peer's fixes can stand in a file. Every view and every writer gets a fix through here. Pure.

import type { Claim } from "../model/review";
import { withLineFeeds } from "../subject/document/edits";
import { isNotebook } from "../subject/forms/notebook";
import { isAdvice } from "./fix-advice";
import { leavesOut } from "./fix-elision";
import { isProseFile } from "./fix-language";
import { isNotation } from "./fix-notation";

/** Models also give an empty fix when they have none, so removing takes a word. */
const DELETE = "[delete]";

export const FIX_RULE = `"fix" is written into the file in place of exactly the quote: give the whole new text, with no advice, no fence around it and nothing left out. Give "${DELETE}" to remove the quote. Give a fix whenever rewriting a few lines in one place mends the defect, and quote all of those lines; else null.`;

const FENCE = /^[ \t]*(?:```|~~~)/;
const HAS_TEMPLATE_LITERALS = /\.([cm]?[jt]sx?|vue|svelte|astro|html?)$/i;

/** The text to put in place of the quote, which is empty to remove it. Null if the peer gave none that can be written. */
export function offeredFix(
  { fix, citation }: Pick<Claim, "fix"> & { citation: { path: string; quote: string } },
  inDocument = false,
): string | null {
  const { path } = citation;
  // Peers see a notebook's cells, which its file holds as JSON.
  if (fix === null || isNotebook(path)) return null;
  const [quote, isProse] = [withLineFeeds(citation.quote), inDocument || isProseFile(path)];
  const given = withLineFeeds(fix);
  const bare = insideFence(given, quote) ?? insideBackticks(given.trim(), quote.trim(), path, isProse) ?? given;
  if (bare.trim().toLowerCase() === DELETE) return "";
  // In Markdown, the fence or the backticks can be the very fix.
  const text = isProse && bare.trim() === quote.trim() ? given : bare;
  const hasStrayFence = !isProse && /^```/m.test(text) && !quote.includes("```");
  const proposal = { path, quote, fix: text, isProse };
  const isNoText = isAdvice(proposal) || leavesOut(proposal) || isNotation(proposal);
  return text.trim() === "" || hasStrayFence || isNoText ? null : text;
}

function insideFence(fix: string, quote: string): string | null {
  const [first = "", ...lines] = fix.trim().split("\n");
  const mark = /^(`{3,}|~{3,})[^`]*$/.exec(first)?.[1];
  const last = lines.pop()?.trimEnd();
  if (mark === undefined || !last?.endsWith(mark) || lines.some((line) => line.startsWith(mark))) return null;
  if (FENCE.test(quote) && !FENCE.test(lines[0] ?? "")) return null;
  return [...lines, last.slice(0, -mark.length)].join("\n").trimEnd();
}

function insideBackticks(fix: string, quote: string, path: string, isProse: boolean): string | null {
  const mark = /^`+/.exec(fix)?.[0];
  if (mark === undefined || !fix.endsWith(mark) || FENCE.test(quote)) return null;
  const inner = fix.slice(mark.length, -mark.length).trim();
  if (mark.length > 1) return inner.includes(mark) || (quote.startsWith(mark) && isProse) ? null : inner;
  // The backticks are those of a string, which takes the place of another.
  if (/^["'`]/.test(quote) && inner[0] !== quote[0]) return null;
  if (/^\w/.test(quote) && !isProse && inner.startsWith(quote.slice(0, 4))) return inner;
  const isTemplate = HAS_TEMPLATE_LITERALS.test(path) && inner.includes("${") && !quote.includes("${");
  return isTemplate || inner.includes("`") ? null : inner;
}
