// What a model wrote. markdown-it's tokens become elements one by one, so no text is ever read as HTML.
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "./code";

// Links, images and entities stay as they were written, and so do the backslashes of a path or a pattern.
const parser = new MarkdownIt({ html: false }).disable(["link", "image", "autolink", "reference", "entity", "escape"]);
const spanParser = new MarkdownIt("zero").enable("backticks");

function leaf(token: Token): ComponentChildren {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? []);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <Code text={token.content} language={token.info.trim().split(/\s/)[0] ?? ""} />;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return token.content;
  }
}

/** Code that a model left out of backticks, such as __init__, a*b*c or a glob, must not lose characters. */
function isCodeNotStress({ tag, markup }: Token, before: ComponentChildren, first: ComponentChildren): boolean {
  const matches = (pattern: RegExp, text: ComponentChildren): boolean => typeof text === "string" && pattern.test(text);
  return (
    /^(em|strong)$/.test(tag) && (markup.includes("_") || matches(/[\w/.)]$/, before) || matches(/^[/.,)'"]/, first))
  );
}

function branch(token: Token, children: ComponentChildren[], before: ComponentChildren): ComponentChildren {
  if (token.hidden) return children;
  if (isCodeNotStress(token, before, children[0])) return [token.markup, children, token.markup];
  // A model's heading is no part of the page's outline.
  if (token.type === "heading_open") return <p class="heading">{children}</p>;
  return h(token.tag, Object.fromEntries(token.attrs?.filter(([name]) => name === "start") ?? []), children);
}

function draw(tokens: Token[]): ComponentChildren[] {
  const outer: [opening: Token, siblings: ComponentChildren[]][] = [];
  let children: ComponentChildren[] = [];
  for (const token of tokens) {
    const parent = token.nesting === -1 ? outer.pop() : undefined;
    if (parent) {
      parent[1].push(branch(parent[0], children, parent[1].at(-1)));
      children = parent[1];
    } else if (token.nesting === 1) {
      outer.push([token, children]);
      children = [];
    } else children.push(leaf(token));
  }
  return children;
}

export function Markdown({ text }: { text: string }): VNode {
  return useMemo(() => <div class="prose">{draw(parser.parse(text, {}))}</div>, [text]);
}

/** For a title, or a sentence amid our own words. */
export function Inline({ text }: { text: string }): VNode {
  return useMemo(() => <>{draw(parser.parseInline(text, {}))}</>, [text]);
}

/** For a sentence of ours, which can quote both a title and a glob. Only its code spans are drawn. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{draw(spanParser.parseInline(text, {}))}</>;
}
