import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import * as z from "zod";
import { type FromPage, PAGE_COMMANDS } from "./messages";

export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extensionUri, "dist", "webview");
  const address = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const nonce = randomBytes(16).toString("base64");
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Cross Review</title>
    <link rel="stylesheet" id="vscode-codicon-stylesheet" href="${address("codicon.css")}">
    <link rel="stylesheet" href="${address("main.css")}">
  </head>
  <body>
    <main id="app"></main>
    <script nonce="${nonce}" src="${address("main.js")}"></script>
  </body>
</html>`;
}

const line = z.int().min(1).nullable();
const fromPage: z.ZodType<FromPage> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({
    type: z.literal("command"),
    command: z.enum(PAGE_COMMANDS),
    target: z.string().optional(),
    text: z.string().optional(),
    keepFocus: z.boolean().optional(),
    ticket: z.string().optional(),
  }),
  z.object({ type: z.literal("order"), review: z.string(), findings: z.array(z.string()) }),
  z.object({ type: z.literal("select"), review: z.string(), finding: z.string().nullable() }),
  z.object({ type: z.literal("press"), label: z.string(), target: z.string().optional() }),
  z.object({ type: z.literal("showReview"), id: z.string() }),
  z.object({ type: z.literal("openEvidence"), id: z.string() }),
  z.object({
    type: z.literal("open"),
    place: z.object({ path: z.string(), line, endLine: line, oldLine: line, evidence: z.string().nullable() }),
  }),
]);

export function readMessage(message: unknown): FromPage {
  return fromPage.parse(message);
}
