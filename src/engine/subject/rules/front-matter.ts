// The header of Cursor's and Copilot's rule files. It looks like YAML, but Cursor writes `globs: *.ts,*.tsx`, which is none.

import { parseYaml } from "./yaml";

export interface FrontMatter {
  body: string;
  /** A key's value, as the items of a list or of a text with commas. */
  list(key: string): Promise<string[]>;
}

export function frontMatterOf(text: string): FrontMatter {
  const [whole = "", header = ""] = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const entries = header.split(/^(?=\w+[ \t]*:)/m);
  return {
    body: text.slice(whole.length).trim(),
    async list(key) {
      const entry = entries.find((one) => one.split(":", 1)[0]?.trim().toLowerCase() === key.toLowerCase()) ?? "";
      const written = entry.slice(entry.indexOf(":") + 1);
      const items = [await parseYaml(written)].flat();
      const isYaml = items.every((item) => typeof item === "string");
      return (isYaml ? items : bareItems(written))
        .flatMap((item) => item.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? [])
        .map((item) => item.trim())
        .filter(Boolean);
    },
  };
}

/** Without comments, quotation marks, and the dashes or brackets of a list. */
function bareItems(written: string): string[] {
  const value = written.replace(/(^|\s)#.*|["']/g, "").trim();
  return value
    .replace(/^\[(.*)\]$|^(?:null|~)$/s, "$1")
    .split("\n")
    .map((line) => line.replace(/^\s*- /, ""));
}
