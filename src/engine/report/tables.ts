import { inline } from "./inert";
import { markdownTable } from "./markdown";
import { columns, oneLine } from "./plain";

/** The formats for people. */
export type ProseFormat = "text" | "markdown";

export function table(format: ProseFormat, headings: string[], rows: string[][]): string {
  return format === "markdown" ? markdownTable(headings, rows) : columns([headings, ...rows]).join("\n");
}

export function sentence(format: ProseFormat, text: string): string {
  return format === "markdown" ? inline(text) : oneLine(text);
}
