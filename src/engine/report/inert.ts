// Markdown that a forge shows and does not obey: it mentions nobody, links nowhere and gives no command.

import MarkdownIt, { type Token } from "markdown-it";
import { oneLine, plain } from "./plain";

/** With the signs of GitLab's references, and the slash that starts a command. */
const MARKUP = /[\\`*_[\]|~#$!]|%(?=[\w"])|^[-+=/:]|(?<=^\d+)[.)]/g;
/** Forges look for these in the rendered text, where a backslash is gone, so a space of no width parts them. */
const FOUND_LATER = /@(?=\S)|(?:[#!]|&amp;|\bGH-)(?=\d)|:(?=\/\/)|www(?=\.)|[[*][a-z\\_]+:(?=\S)/gi;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** Bots read a comment line by line for commands and for their own marks, and know nothing of fences. */
const READ_BY_BOTS = /^(?:\/\w|<!--)/m;
/** These look for their names in code too. Any other @ there is left, so that the code can be copied. */
const BOT_NAME =
  /@(?=claude|codex|copilot|coderabbit|cursor|devin|gemini|greptile|mergify|sourcery|bors\b|[\w-]*bot\b)/gi;
const COMMIT_HASH = /\b(?=[a-f]*\d)[\da-f]{7,}\b/gi;

function escaped(text: string): string {
  return text
    .replace(MARKUP, "\\$&")
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? "")
    .replace(FOUND_LATER, "$&&#8203;");
}

/** One line in which nothing is markup. */
export function inline(text: string): string {
  return escaped(oneLine(text));
}

export function holdsCommand(code: string): boolean {
  return READ_BY_BOTS.test(code) || code.search(BOT_NAME) !== -1;
}

function withoutBots(code: string): string {
  return code.replace(BOT_NAME, "@\u200b");
}

/** Our own lines keep their hashes whole, for people to copy. */
function prose(text: string): string {
  return escaped(text).replace(COMMIT_HASH, (hash) => hash.replace(/.{6}(?=.)/g, "$&&#8203;"));
}

function backticksAround(code: string, fewest: number): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((count, run) => Math.max(count, run.length + 1), fewest));
}

function fenced(text: string, language = ""): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${withoutBots(plain(text)).trimEnd()}\n${fence}`;
}

function indented(text: string, width: number): string {
  return text.replace(/(?<=^|\n)(?=[^\n])/g, " ".repeat(width));
}

/**
 * Markdown takes a fence's own indentation off its lines, so the code reads as it was.
 * The language is never a model's: some make a forge draw a diagram, run a query or offer a commit.
 */
export function codeBlock(text: string, language = ""): string {
  return indented(fenced(text, language), READ_BY_BOTS.test(plain(text)) ? 1 : 0);
}

function codeSpan(code: string): string {
  const ticks = backticksAround(code, 1);
  const padding = /^[` ]|[` ]$/.test(code) ? " " : "";
  return `${ticks}${padding}${withoutBots(code)}${padding}${ticks}`;
}

/** What is not enabled stays text: links, HTML, and the backslashes and entities of code that was not set apart. */
const parser = new MarkdownIt("zero", { maxNesting: 100 }).enable([
  "list",
  "fence",
  "code",
  "heading",
  "backticks",
  "emphasis",
  "newline",
]);

/** Single asterisks around whole words. In talk of code, __init__, a*b*c and the stars of a glob mean themselves. */
function italicsIn(tokens: readonly Token[]): Set<Token> {
  const kept = new Set<Token>();
  for (const [index, open] of tokens.entries()) {
    if (open.type !== "em_open" || open.markup !== "*" || /[^\s("]$/.test(tokens[index - 1]?.content ?? "")) continue;
    const end = tokens.findIndex(({ type, level }, at) => at > index && type === "em_close" && level === open.level);
    const close = tokens[end];
    if (close && !/^[\w/]/.test(tokens[end + 1]?.content ?? "")) kept.add(open).add(close);
  }
  return kept;
}

function paragraph(tokens: readonly Token[]): string {
  const italics = italicsIn(tokens);
  const lines: string[] = [];
  let [line, text] = ["", ""];
  const add = (markup: string): void => {
    line += prose(line === "" ? text.trimStart() : text) + markup;
    text = "";
  };
  for (const token of tokens) {
    const { type, content, markup } = token;
    if (type === "code_inline") add(codeSpan(content));
    else if (markup === "**" || italics.has(token)) add(markup);
    else if (type.endsWith("break")) {
      add("");
      lines.push(line);
      line = "";
    } else text += content || markup;
  }
  add("");
  return [...lines, line].join("  \n");
}

/** Takes tokens up to the end of the list item that they are in. */
function blocks(tokens: Iterator<Token>, isInList: boolean): string {
  let [written, gap] = ["", ""];
  const add = (block: string, gapAfter = "\n\n"): void => {
    if (block === "") return;
    written += gap + block;
    gap = gapAfter;
  };
  for (let next = tokens.next(); !next.done && next.value.type !== "list_item_close"; next = tokens.next()) {
    const { type, children, content, info } = next.value;
    if (type === "inline") add(paragraph(children ?? []));
    else if (type === "fence" || type === "code_block") add(isInList ? fenced(content) : codeBlock(content));
    else if (type === "list_item_open") {
      const marker = info === "" ? "- " : `${info}. `;
      const item = indented(blocks(tokens, true), marker.length).trimStart();
      add(item && marker + item, "\n");
    } else if (type.endsWith("list_close") && written !== "") gap = "\n\n";
  }
  return written;
}

/** A model's Markdown, written anew from its paragraphs, lists, emphasis and code. All else in it becomes text. */
export function inertMarkdown(text: string): string {
  return blocks(parser.parse(plain(text.replace(/\r\n?/g, "\n")), {}).values(), false);
}
