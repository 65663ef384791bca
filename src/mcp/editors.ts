// How a server on stdio finds an open editor, and has it make a call with its keys and models.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { hostname } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import { createInterface } from "node:readline";
import type { Waiting } from "../engine";
import type { Call, Outcome } from "./tool";

/** What a listening editor leaves in the data folder, for this user's eyes only. */
export interface Editor {
  machine: string;
  pid: number;
  port: number;
  token: string;
  folders: string[];
}

/** The lines of an answer to POST /calls/ID. */
export type Relayed = { progress: string } | { outcome: Outcome };

export const RELAYED_TYPE = "application/x-ndjson";

/** An editor that has no reviewers answers so, unless the call insists. */
export const NO_PANEL = 409;

const folderIn = (dataDir: string): string => join(dataDir, "editors");

/** Returns the way to take it back. */
export function announce(dataDir: string, editor: Pick<Editor, "port" | "token" | "folders">): () => void {
  const file = join(folderIn(dataDir), `${process.pid}-${editor.port}.json`);
  mkdirSync(folderIn(dataDir), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.tmp`, JSON.stringify({ ...editor, machine: hostname(), pid: process.pid }), { mode: 0o600 });
  renameSync(`${file}.tmp`, file);
  return () => rmSync(file, { force: true });
}

function read(file: string): Editor[] {
  try {
    const editor = JSON.parse(readFileSync(file, "utf8")) as Editor;
    if (editor.machine !== hostname()) return [];
    // The port of an editor that has died may be anyone's by now.
    process.kill(editor.pid, 0);
    return [editor];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") rmSync(file, { force: true });
    return [];
  }
}

/** On Windows the editor writes a drive's letter small, and a shell writes it as a capital. */
function holds(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** Those that have one of these folders open come first. */
export function openEditors(dataDir: string, folders: readonly string[]): Editor[] {
  let names: string[];
  try {
    names = readdirSync(folderIn(dataDir));
  } catch {
    return [];
  }
  const overlap = (a: string, b: string): boolean => holds(a, b) || holds(b, a);
  const isNear = (editor: Editor): number =>
    Number(editor.folders.some((own) => folders.some((folder) => overlap(own, folder))));
  return names
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => read(join(folderIn(dataDir), name)))
    .sort((a, b) => isNear(b) - isNear(a));
}

async function send({ port, token }: Editor, method: string, path: string, body = ""): Promise<IncomingMessage> {
  const sent = request({
    host: "127.0.0.1",
    port,
    method,
    path,
    agent: false,
    headers: { authorization: `Bearer ${token}` },
  });
  return (await once(sent.end(body), "response"))[0];
}

/** Null if the editor did not take the call. */
export async function relay(editor: Editor, call: Call, waiting: Waiting, insists: boolean): Promise<Outcome | null> {
  const path = `/calls/${randomUUID()}`;
  const response = await send(editor, "POST", `${path}${insists ? "?insists" : ""}`, JSON.stringify(call)).catch(
    () => null,
  );
  if (response?.headers["content-type"] !== RELAYED_TYPE) {
    response?.resume();
    return response?.statusCode === 413 ? { text: "The arguments are too large. Send less.", isError: true } : null;
  }
  // A cancel is said aloud: if this process merely dies, the editor finishes what has been paid for.
  const cancel = (): void =>
    void send(editor, "DELETE", path).then(
      (answer) => answer.resume(),
      () => {},
    );
  if (waiting.signal.aborted) cancel();
  waiting.signal.addEventListener("abort", cancel);
  try {
    const lines = createInterface({ input: response });
    response.on("error", () => lines.close());
    for await (const line of lines) {
      const message = JSON.parse(line) as Relayed;
      if ("outcome" in message) return message.outcome;
      waiting.onProgress(message.progress);
    }
  } catch {
    // The answer below covers a broken line too.
  } finally {
    waiting.signal.removeEventListener("abort", cancel);
  }
  return {
    text: "The editor closed during the call. Make the same call again: replies that were paid for are kept.",
    isError: true,
  };
}
