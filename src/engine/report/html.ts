import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/bytes";
import { forOthers } from "./hand-over";
import type { Report } from "./json";
import { toText } from "./text";

/** Every bundle of ours stands beside the panel's built files. */
const built = (name: string): Buffer => readFileSync(join(__dirname, "webview", name));

const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const allowing = (text: string): string => `'sha256-${Buffer.from(sha256(text), "hex").toString("base64")}'`;

/** The panel as one page that loads nothing. */
export function toHtml(report: Report): string {
  const shared = forOthers(report);
  // After "<!--" and "<script" in its strings, a browser would read past the script's closing tag.
  const script = built("main.js")
    .toString()
    .replace(/<(?=script|!--)/gi, "\\x3C");
  const font = `url("data:font/ttf;base64,${built("codicon.ttf").toString("base64")}")`;
  const style = ["codicon.css", "outside.css", "main.css"]
    .map(built)
    .join("")
    .replace(/url\("[^"]*codicon\.ttf[^"]*"\)/, font);
  const policy = `default-src 'none'; script-src ${allowing(script)}; style-src ${allowing(style)}; font-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cross Review: ${escaped(report.headline)}</title>
    <style>${style}</style>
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
