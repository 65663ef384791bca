import type { AsideReason, FileDiff } from "../model/subject";
import { diffTexts, gitHeader, type Names } from "./file-diff";
import { binaryReason, isLockFile } from "./file-kinds";
import { lockDigest } from "./forms/lock-digest";
import { isNotebook, notebookDiff, notebookLines, withoutPictureData } from "./forms/notebook";
import type { Repository } from "./git";
import type { Attributes } from "./git-attributes";
import { LINK_MODE } from "./git-objects";
import { arePointerLines, LfsStore, pointerIn } from "./lfs";
import { LIMITS, LineCount } from "./limits";
import {
  bytesOfLine,
  decodeAs,
  decodeSource,
  type Encodings,
  escapeUndecoded,
  hasByteOrderMark,
  hasUndecoded,
} from "./source-text";

/** One version of a file: its bytes, or why there are none. */
export interface Version {
  mode: string;
  content: Buffer | AsideReason;
  /** Tells versions apart. */
  stamp: string;
  /** Where the content is, if the bytes are an LFS pointer to a working file. */
  checkedOut?: string;
}

/** What there is to show of a file, or why there is nothing. */
export type Reading = FileDiff | AsideReason;

type Text = { text: string } | { reason: AsideReason };

/** Turns the files of one change into diffs, each in the form for its kind. */
export class Reader {
  readonly lines = new LineCount();
  private readonly lfs: LfsStore;
  private lfsRoom: number = LIMITS.changeBytes;

  constructor(
    repository: Repository | null,
    private readonly attributes: ReadonlyMap<string, Attributes>,
    private readonly encoding: string | null = null,
  ) {
    this.lfs = new LfsStore(repository);
  }

  async versions(names: Names, before: Version | null, after: Version | null): Promise<Reading> {
    const header = gitHeader(names, before?.mode, after?.mode);
    const isSame = before !== null && before.stamp === after?.stamp;
    const is = await this.text(names.path, after);
    // A new name or mode is all there is to read.
    if ("reason" in is)
      return isSame && !["binary", "submodule"].includes(is.reason) ? { ...names, header, hunks: [] } : is.reason;
    const was = await this.text(names.oldPath ?? names.path, before);
    if ("reason" in was && after === null) return was.reason;
    if ("reason" in was) header.push(`the old version is not shown (${was.reason})`);
    const oldText = "text" in was ? was.text : "";

    const isLink = [before?.mode, after?.mode].includes(LINK_MODE);
    if (isNotebook(names.path) && !isLink) {
      const [oldLines, newLines] = [oldText, is.text].map((text) => (text === "" ? [] : notebookLines(text)));
      if (oldLines && newLines) return notebookDiff({ ...names, header }, oldLines, newLines);
    }
    const diff = diffTexts({ ...names, header }, oldText, is.text, before !== null && after !== null && !isSame);
    return hasLockName(names) && !isLink ? lockDigest(diff) : diff;
  }

  /** A patch's hunks, which may be only parts of the file. */
  async hunks(diff: FileDiff, modes: { before?: string; after?: string }): Promise<Reading> {
    const { path, oldPath, change } = diff;
    const lines = diff.hunks.flatMap((hunk) => hunk.lines);
    const [was, is] = ["+", "-"].map((leftOut) =>
      lines.flatMap((line) => (line.startsWith(leftOut) ? [] : line.slice(1))),
    ) as [string[], string[]];
    const bytesOf = (side: string[]): Buffer => Buffer.concat(side.map((line) => bytesOfLine(`${line}\n`)));
    const isWhole = change === "added" || change === "deleted";
    if (arePointerLines(is) || (isWhole && lines.length > 0 && (isNotebook(path) || arePointerLines(was)))) {
      const versionOf = (side: string[], mode = "100644"): Version | null =>
        side.length === 0 ? null : { mode, content: bytesOf(side), stamp: side.join("\n") };
      return this.versions({ path, oldPath, change }, versionOf(was, modes.before), versionOf(is, modes.after));
    }

    const binary = binaryReason(path, bytesOf(is.length > 0 ? is : was));
    if (binary) return binary;
    const decoded = lines.some(hasUndecoded) ? this.decodeHunks(diff) : diff;
    if (isNotebook(path)) return withoutPictureData(decoded);
    return hasLockName(diff) ? lockDigest(decoded) : decoded;
  }

  /** A file that the change leaves alone, as a look-up shows it. */
  async unchanged(path: string, mode: string, content: Buffer): Promise<Text> {
    const found = await this.text(path, { mode, content, stamp: "" });
    if ("reason" in found) return found;
    const cells = isNotebook(path) ? notebookLines(found.text) : null;
    if (cells === null) return { text: escapeUndecoded(found.text) };
    const lines: string[] = [];
    for (const { number, text } of cells) lines[number - 1] = text;
    return { text: lines.join("\n") };
  }

  private async text(path: string, version: Version | null): Promise<Text> {
    if (version === null) return { text: "" };
    let { content } = version;
    const pointer = typeof content === "string" || version.mode === LINK_MODE ? null : pointerIn(content);
    if (pointer) content = await this.lfs.read(path, pointer, this.lfsRoom, version.checkedOut);
    if (typeof content === "string") return { reason: content };
    if (pointer) {
      this.lfsRoom -= content.length;
      this.lines.add(path, content);
    }
    const encodings = this.encodingsOf(path);
    const binary = binaryReason(path, content);
    if (binary === null) return { text: decodeSource(content, encodings) };
    // UTF-16 is full of NULs until it is decoded.
    const wide = hasByteOrderMark(content) ? decodeSource(content) : null;
    const text = wide ?? (/^utf-?16/i.test(encodings.declared ?? "") ? decodeAs(content, encodings.declared) : null);
    return text === null || text.includes("\0") ? { reason: binary } : { text };
  }

  private encodingsOf(path: string): Encodings {
    const { encoding, "working-tree-encoding": onDisk } = this.attributes.get(path) ?? {};
    // With a working-tree-encoding, git itself holds UTF-8.
    return onDisk ? { fallback: onDisk } : { declared: encoding, fallback: this.encoding };
  }

  /** Each side on its own, since a change can convert a file. */
  private decodeHunks(diff: FileDiff): FileDiff {
    const { declared, fallback } = this.encodingsOf(diff.path);
    const lines = diff.hunks.flatMap((hunk) => hunk.lines);
    const foreign = new Set(lines.filter(hasUndecoded).map((line) => line.charAt(0)));
    const decode = (line: string): string =>
      foreign.has(line.charAt(0)) || (line.startsWith(" ") && foreign.size > 0)
        ? (decodeAs(bytesOfLine(line), declared ?? fallback) ?? line)
        : line;
    return { ...diff, hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(decode) })) };
  }
}

function hasLockName({ path, oldPath }: Names): boolean {
  return isLockFile(path) && isLockFile(oldPath ?? path);
}
