import { toPrompt, toSummary } from "./hand-over";
import { toHtml } from "./html";
import type { Report } from "./json";
import { toMarkdown } from "./markdown";
import { toJson } from "./plain";
import { type FixedLines, toRdjsonl } from "./rdjsonl";
import { toSarif } from "./sarif";
import { toText } from "./text";

const RENDERERS = {
  text: toText,
  markdown: toMarkdown,
  json: toJson,
  sarif: toSarif,
  rdjsonl: toRdjsonl,
  html: toHtml,
  summary: toSummary,
  prompt: toPrompt,
};

export type Format = keyof typeof RENDERERS;
export const FORMATS = Object.keys(RENDERERS) as Format[];

export function renderReport(report: Report, format: Format, fixedLines: FixedLines = () => null): string {
  return RENDERERS[format](report, fixedLines);
}
