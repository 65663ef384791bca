// The one place that decides what peers read of a changed file, from git or from a patch. A file is sent, or is harmless to
// leave out, or is unread.
import { splitLines } from "../base/bytes";
import type { AsideReason, CapturedFile, FileDiff } from "../model/subject";
import type { Names } from "./file-diff";
import { isSecretFile } from "./file-kinds";
import type { Reading } from "./reader";
import { canSendMasked, masksCode } from "./secrets/secret-files";
import { escapeUndecoded, hasUndecoded } from "./source-text";

const HARMLESS: readonly AsideReason[] = ["binary", "excluded", "untracked data"];
const HIDES_DELETION: readonly AsideReason[] = ["withheld", "partly excluded"];

export interface ChangedFile extends Names {
  tracked: boolean;
  /** A hash of both its versions. */
  version: string;
}

/** `barred` is what keeps a file from peers whatever it holds. */
export function capturedFileOf(
  { version, ...file }: ChangedFile,
  byItsName: AsideReason | null,
  reading: Reading,
): CapturedFile {
  const diff = typeof reading === "string" ? null : withEscapes(reading);
  const unread = (reason: AsideReason) => ({ unread: { reason, version: version.slice(0, 12) } });
  const aside = whyAside(file, byItsName, reading);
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
  byItsName: AsideReason | null,
  reading: Reading,
): AsideReason | null {
  if (byItsName === null) return typeof reading === "string" ? reading : null;
  if (byItsName !== "secret file") return reading === "binary" && byItsName !== "excluded" ? reading : byItsName;
  if (!file.tracked || typeof reading === "string") return byItsName;
  const names = [file.path, file.oldPath ?? file.path].filter(isSecretFile);
  const text = reading.hunks.flatMap(({ lines }) => lines.map((line) => line.slice(1))).join("\n");
  return names.every((name) => canSendMasked(name) && !masksCode(name, text)) || holdsOnlyCertificates(reading)
    ? null
    : byItsName;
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
