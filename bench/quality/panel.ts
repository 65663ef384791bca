// The command line reviews a case. Loopback vendors hand each prompt over as a file, and wait for the reply.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ApiPeerId, Report } from "../../src/engine";
import { BARE_ENV } from "../../test/support/repository";
import { type Received, Vendors } from "../../test/support/vendors";
import { type Case, checkOut, git } from "./cases";
import { putPrompt, waitForReply, writeText } from "./files";

const SEATS: ApiPeerId[] = ["codex", "claude"];
const DAY_MS = 86_400_000;

export interface PanelResult {
  report: Report;
  calls: number;
  /** `uncached` are those that do not repeat the start of an earlier call of the same seat. */
  bytes: { diff: number; firstPrompt: number; sent: number; uncached: number };
}

const bytesOf = (texts: string[]): number => Buffer.byteLength(texts.join(""));

/** How many of a call's messages an earlier call of its seat began with. Any cache needs that much. */
function repeatedMessages(call: Received, calls: Received[]): number {
  const shared = calls
    .filter(({ peer, nth }) => peer === call.peer && nth < call.nth)
    .map(({ texts }) => [...call.texts, null].findIndex((text, index) => text !== texts[index]));
  return Math.max(0, ...shared);
}

function transcript(texts: string[], replies: ReadonlySet<string>, from = 0): string {
  const roleOf = (text: string, index: number): string =>
    index === 0 ? "SYSTEM" : replies.has(text) ? "ASSISTANT" : "USER";
  const messages = texts.map((text, index) => `===== ${roleOf(text, index)} =====\n${text}\n`);
  return messages.slice(from).join("\n");
}

export async function reviewCase(work: string, run: string, cli: string, one: Case): Promise<void> {
  const { folder, base } = checkOut(work, one);
  const runFolder = join(work, "runs", run);
  const dataDir = join(runFolder, "stores", one.id);
  rmSync(dataDir, { recursive: true, force: true });
  const vendors = await Vendors.start();
  const replies = new Set<string>();
  const failed = new Promise<never>((_, reject) => {
    vendors.scripts.all = async (call) => {
      const stem = join(runFolder, `seat-${SEATS.indexOf(call.peer) + 1}`, one.id, String(call.nth + 1));
      try {
        // For a model that has the conversation so far in its context.
        const lastReply = call.texts.findLastIndex((text) => replies.has(text));
        writeText(`${stem}.new.txt`, transcript(call.texts, replies, lastReply + 1));
        putPrompt(stem, transcript(call.texts, replies));
      } catch (error) {
        reject(error);
        return { status: 400 };
      }
      const reply = (await waitForReply(stem)).trim();
      replies.add(reply);
      return { reply };
    };
  });
  const env = {
    ...{ ...BARE_ENV, ...vendors.env(SEATS), CROSS_REVIEW_DATA_DIR: dataDir, CROSS_REVIEW_TIMEOUT_MS: String(DAY_MS) },
    ...{ CROSS_REVIEW_MAX_SESSION_COST_USD: "100", CROSS_REVIEW_MAX_DAILY_COST_USD: "100" },
  };
  const args = [cli, "diff", "--base", base, "--head", one.head, "--format", "json"];
  const printed = new Promise<string>((resolve, reject) =>
    execFile(process.execPath, args, { cwd: folder, env, maxBuffer: 2 ** 28 }, (_, stdout, stderr) =>
      stdout === "" ? reject(new Error(`${one.id}: ${stderr}`)) : resolve(stdout),
    ),
  );
  const report: Report = JSON.parse(await Promise.race([printed, failed]).finally(() => vendors.close()));

  const { calls } = vendors;
  const bytes = {
    diff: Buffer.byteLength(git(folder, "diff", base, one.head)),
    firstPrompt: bytesOf(calls[0]?.texts ?? []),
    sent: bytesOf(calls.flatMap(({ texts }) => texts)),
    uncached: bytesOf(calls.flatMap((call) => call.texts.slice(repeatedMessages(call, calls)))),
  };
  const result: PanelResult = { report, calls: calls.length, bytes };
  writeText(join(runFolder, "results", `${one.id}.json`), JSON.stringify(result, null, 1));
  console.log(`${one.id}: ${report.verdict}, in ${calls.length} calls`);
}
