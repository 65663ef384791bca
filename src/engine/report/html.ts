import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/bytes";
import { forOthers } from "./hand-over";
import type { Report } from "./json";
import { toText } from "./text";

/** Every bundle of ours stands beside the panel's built files. */
const built = (name: string): Buffer => readFileSync(join(__dirname, "webview", name));

const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const dataUrl = (type: string, content: Buffer | string): string =>
  `data:${type};base64,${Buffer.from(content).toString("base64")}`;

/** The panel as one page that loads nothing. */
export function toHtml(report: Report): string {
  const shared = forOthers(report);
  const script = built("main.js").toString();
  const icons = built("codicon.css")
    .toString()
    .replace(/url\("[^"]*codicon\.ttf[^"]*"\)/, `url("${dataUrl("font/ttf", built("codicon.ttf"))}")`);
  const policy = `default-src 'none'; script-src 'sha256-${Buffer.from(sha256(script), "hex").toString("base64")}'; style-src data:; font-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cross Review: ${escaped(report.headline)}</title>
    <link rel="stylesheet" id="vscode-codicon-stylesheet" href="${dataUrl("text/css", icons)}">
    <link rel="stylesheet" href="${dataUrl("text/css", Buffer.concat([built("outside.css"), built("main.css")]))}">
  </head>
  <body>
    <main id="app"></main>
    <noscript><pre>${escaped(toText(shared))}</pre></noscript>
    <script type="application/json" id="report">${JSON.stringify(shared).replaceAll("<", "\\u003c")}</script>
    <script>${script}</script>
  </body>
</html>
`;
}
