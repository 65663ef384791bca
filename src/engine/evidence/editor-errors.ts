// The errors that an editor's language servers report, as evidence for a change.

import { join } from "node:path";
import { splitLines } from "../base/bytes";
import { count } from "../base/format";
import type { Evidence } from "../model/review";
import type { FileDiff } from "../model/subject";
import type { Capture } from "../subject/capture";
import { pathIn } from "../subject/capture-document";
import { rowsOf, showPath, sideText } from "../subject/file-diff";
import { readWorkingFile } from "../subject/line-of-work";
import { hasMask } from "../subject/secrets/mask";
import type { Masker } from "../subject/secrets/masker";
import { tidyOutput } from "./attachments";
import type { Declined, Found } from "./items";

const MOST_FILES_READ = 50;
const MOST_ERRORS = 20;
const MOST_IN_A_FILE = 5;
/** They go to every peer and shard, in the part of a window that is kept for evidence. */
const MOST_BYTES = 4000;
const LONGEST_MESSAGE = 300;
const LONGEST_LINE = 160;

const NAME_START = "errors in ";
/** An unsaved edit of these causes no error in another file. */
const NO_CODE = /\.(md|txt|log)$|^\.git\//i;
/** A string in a message. One that the compiler has cut short has no closing quote. */
const DOUBLE_QUOTED = /(")((?:[^"\\]|\\.)*)"?/g;
const SINGLE_QUOTED = /(?<=[[ ]b?)(')((?:[^'\\]|\\.)*)'?/g;
/** Python's checkers put types in double quotes, and the strings in them in single ones. */
const QUOTES_TYPES = /^(pylance|(based)?pyright|mypy)\b/i;

export interface EditorError {
  /** The real path. */
  file: string;
  /** From 1. */
  line: number;
  /** Who says so, such as "ts 2304". */
  source: string;
  message: string;
}

/** What an editor holds at one moment. */
export interface EditorState {
  errors: EditorError[];
  /** The text of each open file, by its real path. Its errors are about that, and not about the disk. */
  openTexts: ReadonlyMap<string, string>;
}

interface Reviewed {
  captured: Capture;
  masker: Masker;
  /** The file as peers may see it, masked. */
  wholeFile(path: string): Promise<Found | Declined>;
  treeEqualsSnapshot(): Promise<boolean>;
}

/** One piece for each file whose errors are about the reviewed text. The change's own files come first. */
export async function editorEvidence(editor: EditorState, reviewed: Reviewed): Promise<Found[]> {
  const { captured, masker } = reviewed;
  const { root } = captured.subject;
  const errorsByPath = new Map<string, EditorError[]>();
  for (const error of editor.errors) {
    const path = pathIn(root, error.file);
    if (path !== null) (errorsByPath.get(path) ?? errorsByPath.set(path, []).get(path))?.push(error);
  }
  if (root === null || errorsByPath.size === 0) return [];

  const diffs = new Map(captured.files.map(({ path, diff }) => [path, diff]));
  const reach = await reachOf(root, editor, reviewed);
  const paths = [...errorsByPath.keys()]
    .filter((path) => reach === "all files" || (reach === "changed files" && diffs.has(path)))
    .sort((a, b) => Number(diffs.has(b)) - Number(diffs.has(a)) || (a < b ? -1 : 1));

  const evidence: Found[] = [];
  const left = { errors: MOST_ERRORS, bytes: MOST_BYTES };
  for (const path of paths.slice(0, MOST_FILES_READ)) {
    const diff = diffs.get(path);
    const file = await reviewed.wholeFile(path);
    if ("declined" in file || file.name !== path) continue;
    const seen = editor.openTexts.get(join(root, path)) ?? (await readWorkingFile(root, path));
    if (seen === null || !isSameText(seen, diff ? sideText(diff, "new") : file.text)) continue;

    const all = inOrder(errorsByPath.get(path) ?? [], diff);
    const entries: string[] = [];
    for (const error of all.slice(0, Math.min(MOST_IN_A_FILE, left.errors))) {
      const entry = await entryOf(error, path, file.text, masker);
      if (Buffer.byteLength(entry) > left.bytes) break;
      left.bytes -= Buffer.byteLength(entry);
      entries.push(entry);
    }
    if (entries.length === 0) break;
    left.errors -= entries.length;
    const note = [
      `${entries.length < all.length ? `${entries.length} of ` : ""}${count(all.length, "error")}`,
      !diffs.has(path) && "The change does not touch this file",
      reach !== "all files" && "Other files differ from the reviewed ones, and may be the cause",
      "An error can be wrong, or older than the change: check it, and quote the code",
    ];
    evidence.push({
      ...{ origin: "editor", name: NAME_START + path, note: note.filter(Boolean).join(". ") },
      ...{ text: entries.join(""), excerpts: null },
    });
  }
  return evidence;
}

/** The files whose errors a review holds. */
export function filesWithErrors(evidence: readonly Evidence[]): { path: string }[] {
  return evidence.flatMap(({ origin, name }) => (origin === "editor" ? { path: name.slice(NAME_START.length) } : []));
}

/** An unchanged file's error tells of the change only if the servers see all of the reviewed tree. */
async function reachOf(
  root: string,
  { openTexts }: EditorState,
  { captured, treeEqualsSnapshot }: Reviewed,
): Promise<"all files" | "changed files" | "none"> {
  const { kind } = captured.subject.target;
  if (kind !== "current" && !(await treeEqualsSnapshot())) return kind === "staged" ? "changed files" : "none";
  for (const [file, text] of openTexts) {
    const path = pathIn(root, file);
    if (path === null || NO_CODE.test(path)) continue;
    const onDisk = await readWorkingFile(root, path);
    // The tab of a deleted file can stay open.
    if (onDisk !== null && !isSameText(text, onDisk)) return "changed files";
  }
  return "all files";
}

/** But for line endings, and for the lines that are masked in `reviewed`. */
function isSameText(seen: string, reviewed: string): boolean {
  const [these, those] = [splitLines(seen.trimEnd()), splitLines(reviewed.trimEnd())];
  return these.length === those.length && those.every((line, index) => line === these[index] || hasMask(line));
}

/** Those on added lines first, and each once. */
function inOrder(errors: EditorError[], diff: FileDiff | null | undefined): EditorError[] {
  const added = new Set(diff?.hunks.flatMap(rowsOf).flatMap(({ marker, newLine }) => (marker === "+" ? newLine : [])));
  return [...new Map(errors.map((error) => [`${error.line} ${error.message}`, error])).values()].sort(
    (a, b) => Number(added.has(b.line)) - Number(added.has(a.line)) || a.line - b.line,
  );
}

/** The error and its line. It is masked before it is cut, since half a secret would not be recognised. */
async function entryOf(error: EditorError, path: string, maskedFile: string, masker: Masker): Promise<string> {
  const said = tidyOutput(`${error.source && `${error.source}: `}${error.message}`).replace(/\s+/g, " ");
  const message = await masker.maskAtOnce(withoutUnseenValues(said, maskedFile), null);
  const code = splitLines(maskedFile)[error.line - 1]?.trim();
  const place = `${showPath(path)}:${error.line}`;
  return `${place}: ${cut(message, LONGEST_MESSAGE)}\n${code ? `    ${cut(code, LONGEST_LINE)}\n` : ""}`;
}

/** A compiler prints a constant's value, which may be a password, or come from a file that is never sent. */
function withoutUnseenValues(message: string, maskedFile: string): string {
  const quoted = QUOTES_TYPES.test(message) ? SINGLE_QUOTED : DOUBLE_QUOTED;
  return message.replace(quoted, (whole, quote: string, value: string) =>
    maskedFile.includes(value) ? whole : `${quote}…${quote}`,
  );
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
