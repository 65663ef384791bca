// Prompts and replies as files, so that any model can answer.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { decodeText } from "../../src/engine/base/bytes";

const POLL_MS = 500;

export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Writes STEM.prompt.txt. A reply that is there already must be to the same words. */
export function putPrompt(stem: string, prompt: string): void {
  const path = `${stem}.prompt.txt`;
  if (replyTo(stem) !== null && (!existsSync(path) || readFileSync(path, "utf8") !== prompt))
    throw new Error(`${stem}.reply.txt answers another prompt. Delete it, or give the run a new name.`);
  writeText(path, prompt);
}

export function replyTo(stem: string): string | null {
  const path = `${stem}.reply.txt`;
  return (existsSync(path) && decodeText(readFileSync(path))) || null;
}

/** A reply counts once it has stopped growing. */
export async function waitForReply(stem: string): Promise<string> {
  for (let last: string | null = null; ; await setTimeout(POLL_MS)) {
    const reply = replyTo(stem);
    if (reply !== null && reply === last) return reply;
    last = reply;
  }
}
