// The one place that decides what peers read of a changed file, from git or from a patch. A file is sent, or is harmless to
// leave out, or is unread.
import { splitLines } from "../bytes";
import { diffTexts, gitHeader, type Names } from "./file-diff";
import { binaryReason, isLockFile, isSecretFile } from "./file-kinds";
import { lockDigest } from "./forms/lock-digest";
import { isNotebook, notebookDiff, notebookLines, withoutPictureData } from "./forms/notebook";
import type { Repository } from "./git";
import type { Attributes } from "./git-attributes";
import { LINK_MODE } from "./git-objects";
import { arePointerLines, LfsStore, pointerIn } from "./lfs";
import { LIMITS, LineCount } from "./limits";
import type { AsideReason, CapturedFile, FileDiff } from "./model";
import { canSendMasked } from "./secrets/secret-files";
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

const HARMLESS: readonly AsideReason[] = ["binary", "excluded", "untracked data"];
const HIDES_DELETION: readonly AsideReason[] = ["withheld", "partly excluded"];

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

export interface ChangedFile extends Names {
  tracked: boolean;
  /** A hash of both its versions. */
  version: string;
}

/** `barred` is what keeps a file from peers whatever it holds. */
export function fateOf({ version, ...file }: ChangedFile, barred: AsideReason | null, reading: Reading): CapturedFile {
  const diff = typeof reading === "string" ? null : withEscapes(reading);
  const unread = (reason: AsideReason) => ({ unread: { reason, version: version.slice(0, 12) } });
  const aside = whyAside(file, barred, reading);
  const isGone = file.change === "deleted";
  if (aside === null) {
    const isChanged = (line: string): boolean => !line.startsWith(" ") && hasUndecoded(line);
    const hasGap = !isGone && (reading as FileDiff).hunks.some(({ lines }) => lines.some(isChanged));
    return { ...file, aside, diff, ...(hasGap && unread("not UTF-8")) };
  }
  const isHarmless =
    HARMLESS.includes(aside) ||
    (isGone && !HIDES_DELETION.includes(aside)) ||
    (aside === "secret file" && !file.tracked && file.oldPath === null);
  // A secret file that is not sent is still scanned, to see whether the change puts a secret into it.
  return { ...file, aside, diff: aside === "secret file" ? diff : null, ...(!isHarmless && unread(aside)) };
}

function whyAside(
  file: Omit<ChangedFile, "version">,
  barred: AsideReason | null,
  reading: Reading,
): AsideReason | null {
  if (barred === null) return typeof reading === "string" ? reading : null;
  if (barred !== "secret file") return reading === "binary" && barred !== "excluded" ? reading : barred;
  if (!file.tracked || typeof reading === "string") return barred;
  const names = [file.path, file.oldPath ?? file.path].filter(isSecretFile);
  return names.every(canSendMasked) || holdsOnlyCertificates(reading) ? null : barred;
}

/** Certificates and public keys are named like private keys, and are no secret. */
function holdsOnlyCertificates({ hunks }: FileDiff): boolean {
  const block = /^-----BEGIN (CERTIFICATE|PUBLIC KEY|X509 CRL)-----\n[A-Za-z0-9+/=\n]+-----END \1-----$/gm;
  return ["+", "-"].every((leftOut) => {
    const side = hunks.flatMap(({ lines }) => lines.flatMap((line) => (line.startsWith(leftOut) ? [] : line.slice(1))));
    return splitLines(side.join("\n").replace(block, "")).every((line) => line === "");
  });
}

function withEscapes(diff: FileDiff): FileDiff {
  if (!diff.hunks.some(({ lines }) => lines.some(hasUndecoded))) return diff;
  return {
    ...diff,
    header: [...diff.header, "bytes that are not UTF-8 are shown as escapes, such as \\xE9"],
    hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(escapeUndecoded) })),
  };
}
