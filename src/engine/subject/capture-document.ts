import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { decodeText } from "../base/bytes";
import { UserError } from "../base/errors";
import { formatBytes } from "../base/format";
import { NO_POLICY, type Policy } from "../model/policy";
import type { NamedText } from "../model/subject";
import { type Environment, repositoryAt } from "./capture";
import { withLineFeeds } from "./document/edits";
import { exclusionMatcher } from "./exclusion";
import { binaryReason, isSecretFile } from "./file-kinds";
import { LIMITS } from "./limits";
import { readLimited } from "./read-limited";
import { readReviewRules } from "./rules/read";

/** How the editor names a document that has no file yet: "untitled:NAME#TOKEN", since it reuses names. */
const UNTITLED = "untitled:";

/** A document as it was read: not masked yet, and never stored. */
export interface CapturedDocument extends NamedText {
  /** Its real path, or the name of an untitled document. */
  file: string;
}

export interface DocumentSite {
  root: string | null;
  /** The commit that look-ups read. */
  head: string | null;
  policy: Policy;
  rules: NamedText[];
  /** On rules that were left out. */
  notes?: string[];
}

export function isUntitled(file: string): boolean {
  return file.startsWith(UNTITLED);
}

export function realFile(file: string): string {
  return isUntitled(file) || !existsSync(file) ? file : realpathSync.native(file);
}

/** Links are followed as far as the path exists. */
export function realPlace(path: string): string {
  return existsSync(path) || path === dirname(path) ? realFile(path) : join(realPlace(dirname(path)), basename(path));
}

/** What an editor shows of the file, saved or not; else what is on the disk. Line endings are kept. */
export async function readDocument({ openText }: Environment, file: string): Promise<string> {
  const name = nameOf(file);
  const shown = openText(file);
  if (shown === undefined && isUntitled(file)) throw new UserError(`${name} is no longer open. Review the saved file.`);
  if (shown === undefined && existsSync(file) && !statSync(file).isFile())
    throw new UserError(`${name} is not a file. Name a spec or a plan.`);
  // UTF-16 and CRLF take more bytes for the same text.
  const text = shown ?? decodeText(await readLimited(name, file, LIMITS.documentBytes * 4, tooLarge(name)));
  if (Buffer.byteLength(withLineFeeds(text)) > LIMITS.documentBytes) throw new UserError(tooLarge(name));
  if (binaryReason(name, text)) throw new UserError(`${name} is a binary file. Save the document as Markdown or text.`);
  if (text.trim() === "") throw new UserError(`${name} is empty. Write it first.`);
  return text;
}

function tooLarge(name: string): string {
  return `${name} is over the limit of ${formatBytes(LIMITS.documentBytes)}. Split it into smaller documents.`;
}

function nameOf(file: string): string {
  return isUntitled(file) ? file.slice(UNTITLED.length).replace(/#\w+$/, "") : basename(file);
}

/** From the repository's root, or the bare name of a file that lies outside. */
export function pathIn(root: string | null, file: string): string | null {
  const path = root === null || isUntitled(file) ? ".." : relative(root, file).replaceAll("\\", "/");
  return /^(\.\.(\/|$)|[a-z]:)/i.test(path) ? null : path;
}

/** A document needs no repository. Inside one, it is held to the policy in force and the rules at HEAD. */
export async function siteOf(environment: Environment, file: string, folder: string): Promise<DocumentSite> {
  const found =
    (isUntitled(file) ? null : await repositoryAt(environment, dirname(file))) ??
    (await repositoryAt(environment, folder));
  if (found === null) return { root: null, head: null, policy: NO_POLICY, rules: [] };
  const { repository, head, tree, policy } = found;
  const inForce = { excludedRules: policy.exclude, rules: found.rules };
  const { rules, notes } = await readReviewRules(repository, tree, [pathIn(repository.root, file) ?? ""], inForce);
  return { root: repository.root, head, policy, rules, ...(notes.length > 0 && { notes }) };
}

export async function captureDocument(
  environment: Environment,
  named: string,
  { root, policy }: Pick<DocumentSite, "root" | "policy">,
): Promise<CapturedDocument> {
  const file = realFile(named);
  const inside = pathIn(root, file);
  const path = inside ?? nameOf(file);
  if (isSecretFile(named) || isSecretFile(file)) throw new UserError(`${path} is a secret file, which is never sent.`);
  if (inside !== null && exclusionMatcher(policy.exclude)(inside))
    throw new UserError(`This repository's .cross-review.json excludes ${path}, so it is never sent.`);
  return { file, path, text: withLineFeeds(await readDocument(environment, file)).toWellFormed() };
}

export function absolute(file: string): string {
  return isUntitled(file) ? file : resolve(file);
}

export function folderOf(file: string): string {
  return dirname(file);
}
