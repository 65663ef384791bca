// Adding to and taking from another program's JSON. jsonc-parser's own edits lay the neighbouring lines out anew, and
// these leave every other byte alone.
import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

const treeOf = (text: string): Node => parseTree(text, [], { allowTrailingComma: true }) as Node;
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, put = ""): string => text.slice(0, from) + put + text.slice(to);

export function lineEndOf(text: string): string {
  return /\r\n|\n/.exec(text)?.[0] ?? "\n";
}

export function hasValue(text: string): boolean {
  return parseTree(text) !== undefined;
}

export function hasDoubledKey(text: string, path: JSONPath): boolean {
  const tree = treeOf(text);
  return path.some((key, depth) => {
    const members = findNodeAtLocation(tree, path.slice(0, depth))?.children ?? [];
    return members.filter(({ type, children }) => type === "property" && children?.[0]?.value === key).length > 1;
  });
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

/** Where the comma after this member stands, past any comments. */
function commaAfter(text: string, member: Node): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : null;
}

/** Makes `value` the last member of the object or list at `path`. In a list it has no `key`. */
export function appendTo(text: string, path: JSONPath, key: string | null, value: unknown): string {
  const parent = findNodeAtLocation(treeOf(text), path) as Node;
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const hasLines = text.slice(parent.offset, close).includes("\n");
  const isOneLine = !hasLines && (last !== undefined || (path.length > 0 && !text.trim().includes("\n")));
  const [lineEnd, step] = [lineEndOf(text), /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "];
  const outer = indentAt(text, parent.offset);
  const newLine = isOneLine ? "" : lineEnd + (last ? indentAt(text, last.offset) : outer + step);
  const name = key === null ? "" : `${JSON.stringify(key)}: `;
  const member = newLine + name + JSON.stringify(value, null, isOneLine ? "" : step).replaceAll("\n", newLine);
  if (last === undefined) return splice(text, at, at, member + (hasLines || isOneLine ? "" : lineEnd + outer));
  if (commaAfter(text, last) !== null) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ",");
}

/** The reverse of `appendTo`, wherever the member stands by now. */
export function removeAt(text: string, path: JSONPath): string {
  const node = findNodeAtLocation(treeOf(text), path) as Node;
  const member = node.parent?.type === "property" ? node.parent : node;
  const parent = member.parent as Node;
  const siblings = parent.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const [ownComma, earlierComma] = [commaAfter(text, member), previous ? commaAfter(text, previous) : null];
  const after = (ownComma === null ? text : splice(text, ownComma, ownComma + 1)).slice(endOf(member));
  const lead = text.slice(0, member.offset);
  // The line break before it may end a comment, and stays unless another follows.
  const before = /^[ \t]*\r?\n/.test(after) || !/\/\/.*\r?\n\s*$/.test(lead) ? lead.trimEnd() : lead;
  if (before.length === parent.offset + 1 && /^\s*[\]}]/.test(after)) return before + after.trimStart();
  return (ownComma === null && earlierComma !== null ? splice(before, earlierComma, earlierComma + 1) : before) + after;
}
