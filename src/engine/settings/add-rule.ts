// Adding a rule to the text of a policy file. The library's own edit would lay the neighbouring entries out anew.

import { applyEdits, type Edit, type Node, parseTree, stripComments } from "jsonc-parser";
import type { PathRule } from "../model/policy";

/** `text` is a valid policy, or holds no value. All that it has stays as it is. */
export function withRule(text: string, { paths, text: words }: PathRule): string {
  const root = parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  if (root === undefined) return withRule(`${text}${/[^\r\n]$/.test(text) ? eol : ""}{}${eol}`, { paths, text: words });

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const line = (depth: number): string => eol + step.repeat(depth);
  const entry = `{ "paths": [${paths.map((path) => JSON.stringify(path)).join(", ")}], "text": ${JSON.stringify(words)} }`;
  const list = `[${line(2)}${entry}${line(1)}]`;

  const append = (parent: Node, item: string, depth: number): Edit[] => {
    const close = parent.offset + parent.length - 1;
    const end = text.slice(0, close).trimEnd().length;
    const content = line(depth) + item + (/[\r\n]/.test(text.slice(end, close)) ? "" : line(depth - 1));
    const last = parent.children?.at(-1);
    const afterLast = last ? last.offset + last.length : end;
    const comma = last && !stripComments(text.slice(afterLast, close)).includes(",") ? "," : "";
    return [{ offset: afterLast, length: end - afterLast, content: comma + text.slice(afterLast, end) + content }];
  };
  const rules = root.children?.find(({ children }) => /^rules$/i.test(children?.[0]?.value))?.children?.[1];
  if (rules === undefined) return applyEdits(text, append(root, `"rules": ${list}`, 1));
  const inPlaceOfNull = { offset: rules.offset, length: rules.length, content: list };
  return applyEdits(text, rules.type === "array" ? append(rules, entry, 2) : [inPlaceOfNull]);
}
