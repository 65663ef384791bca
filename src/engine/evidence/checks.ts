import { formatBytes } from "../base/format";
import type { Check } from "../model/review";
import { hasMask } from "../subject/secrets/mask";
import type { Masker } from "../subject/secrets/masker";
import { tidyOutput } from "./attachments";
import { type CommandOptions, runCommand } from "./command";
import type { Found } from "./items";

const SHOWN_CHARACTERS = 20_000;

export interface CheckSite extends Omit<CommandOptions, "signal"> {
  /** The commands as the user gave them. The store has them masked. */
  commands: readonly string[];
  masker: Masker;
  treeEqualsSnapshot(): Promise<boolean>;
  inputs(): Promise<string>;
}

export interface CheckOutcome extends Pick<Check, "state" | "detail"> {
  output: Found | null;
  /** Of the files outside git, as the check left them. */
  inputs?: string;
}

/** Runs a listed check. It counts only if the working tree is the snapshot, before it and after it. */
export async function runCheck(
  site: CheckSite,
  { command: shown }: Check,
  index: number,
  signal: AbortSignal,
): Promise<CheckOutcome> {
  const unfinished = (detail: string, output: Found | null = null): CheckOutcome => ({
    state: "unfinished",
    detail,
    output,
  });
  const command = site.commands[index] ?? (hasMask(shown) ? null : shown);
  if (command === null) return unfinished("its command holds a secret, and so was not stored");
  if (!(await site.treeEqualsSnapshot())) return unfinished("the working tree differs from what is reviewed");

  const { exitCode, cause, output } = await runCommand(command, { ...site, signal });
  const masked = await site.masker.maskAtOnce(tidyOutput(output), null);
  const text = masked.slice(-SHOWN_CHARACTERS).toWellFormed();
  const detail = exitCode === null ? cause : `exit code ${exitCode}`;
  if (exitCode !== null && !(await site.treeEqualsSnapshot()))
    return unfinished("the working tree changed while it ran");

  const note =
    text.length < masked.length ? `${detail}; the last ${formatBytes(SHOWN_CHARACTERS)} of its output` : detail;
  const found: Found = { origin: "engine", name: `check: ${shown}`, note, text, excerpts: null };
  return exitCode === null
    ? unfinished(cause, found)
    : { state: exitCode === 0 ? "passed" : "failed", detail, output: found, inputs: await site.inputs() };
}
