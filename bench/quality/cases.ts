// Real changes, one to a line of JSON, each with its repository as it was then. Those behind docs/tested.md are from mpv,
// Valkey, uv, Svelte, GoFr, Cline, Browser Use and Gemini CLI, and are not in this project.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { decodeText, splitLines } from "../../src/engine/base/bytes";
import { BARE_ENV } from "../../test/support/repository";

const commit = z.string().regex(/^[0-9a-f]{7,64}$/i);
const caseSchema = z.object({
  repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  base: commit,
  head: commit,
  /** Later commits that name the change as their cause. */
  fixes: z.array(commit).default([]),
});

export interface Case extends z.output<typeof caseSchema> {
  id: string;
  /** A clone with the whole history. */
  source: string;
}

export interface Checkout {
  folder: string;
  base: string;
}

export function git(folder: string, ...args: string[]): string {
  const options = { encoding: "utf8", env: BARE_ENV, maxBuffer: 2 ** 28, stdio: "pipe" } as const;
  return execFileSync("git", ["-C", folder, ...args], options);
}

/** `numbers` count the file's cases from 1. Without them, all are taken. */
export function readCases(file: string, clones: string, numbers: number[] | null): Case[] {
  const lines = splitLines(decodeText(readFileSync(file))).filter((line) => line.trim() !== "");
  return (numbers ?? lines.map((_, index) => index + 1)).map((number) => {
    const line = lines[number - 1];
    if (line === undefined) throw new Error(`${file} has no case ${number}.`);
    const parsed = caseSchema.safeParse(JSON.parse(line));
    if (!parsed.success) throw new Error(`Case ${number} of ${file}: ${z.prettifyError(parsed.error)}`);
    const { repo, head } = parsed.data;
    const source = join(clones, repo);
    if (!existsSync(source)) throw new Error(`Case ${number} needs a clone of ${repo} in ${source}.`);
    return { ...parsed.data, id: `${basename(repo)}-${head.slice(0, 7)}`, source };
  });
}

/** It has one branch, which ends at the change, so that no log shows the later fix. */
export function checkOut(work: string, { id, source, base, head }: Case): Checkout {
  const folder = join(work, "checkouts", id);
  if (!existsSync(folder)) {
    const unfinished = `${folder}.part`;
    rmSync(unfinished, { recursive: true, force: true });
    mkdirSync(dirname(folder), { recursive: true });
    git(work, "clone", "--quiet", "--shared", "--no-checkout", "--no-tags", "--single-branch", source, unfinished);
    const trunk = git(unfinished, "branch", "--show-current").trim();
    git(unfinished, "checkout", "--quiet", "-B", trunk || "main", head);
    git(unfinished, "remote", "remove", "origin");
    git(unfinished, "reflog", "expire", "--expire=all", "--all");
    renameSync(unfinished, folder);
  }
  return { folder, base: git(folder, "merge-base", base, head).trim() };
}
