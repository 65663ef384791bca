import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileProblem, UserError } from "../../base/errors";
import { replaceFile } from "../../base/replace-file";

/** The encodings that a byte order mark can name, and UTF-8 without one. */
const ENCODERS: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
];

/** Replaces a file that still holds `before`, in its own encoding, and whole or not at all. */
export function rewriteFile(file: string, before: string, after: string): void {
  try {
    const bytes = readFileSync(file);
    const encode = ENCODERS.find((candidate) => candidate(before).equals(bytes));
    if (encode === undefined)
      throw new UserError(
        `${basename(file)} is not UTF-8 or UTF-16, or has just changed, so nothing was written. Save it as UTF-8, and try again.`,
      );
    replaceFile(file, encode(after));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${basename(file)} cannot be written: ${fileProblem(error)}. The edits stay in the review.`);
  }
}
