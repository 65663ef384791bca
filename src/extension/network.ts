import { Readable } from "node:stream";
import * as vscode from "vscode";
import type { Network } from "../engine";

/**
 * Requests over Node's http module, to which the editor adds its proxy settings, the system's proxy and the system's
 * certificates. It does the same for the global fetch, but there a model that thinks silently for five minutes is cut off.
 */
export async function editorNetwork(): Promise<Network> {
  const { default: fetch } = await import("node-fetch");
  return {
    async fetch(url, { method, headers, body, signal, redirect } = {}) {
      const response = await fetch(String(url), {
        method,
        headers: [...new Headers(headers)],
        body: body as string,
        signal,
        redirect,
      });
      const stream = Readable.toWeb(response.body as Readable) as ReadableStream;
      return new Response(stream, { status: response.status, headers: [...response.headers] });
    },
    proxy: vscode.workspace.getConfiguration("http").get<string>("proxy") || null,
    close: async () => {},
  };
}
