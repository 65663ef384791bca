import { UserError } from "../base/errors";
import { formatBytes } from "../base/format";

export const LIMITS = {
  fileBytes: 16_000_000,
  changeBytes: 64_000_000,
  changeLines: 2_000_000,
  bundleBytes: 250_000_000,
  files: 5000,
  documentBytes: 300_000,
  attachmentBytes: 100_000,
  attachments: 10,
  ruleBytes: 64_000,
  ruleFileBytes: 1_000_000,
  reasonChars: 2000,
  taskChars: 20_000,
  focusChars: 2000,
} as const;

const NARROW = "Narrow the review with --path, or exclude files in .cross-review.json on the default branch.";

export function requireFileCount(files: number): void {
  if (files > LIMITS.files) {
    throw new UserError(`The change has ${files} files, over the limit of ${LIMITS.files}. ${NARROW}`);
  }
}

export function requireSize(what: string, bytes: number, limit: number): void {
  if (bytes > limit) {
    throw new UserError(`${what} is ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}. ${NARROW}`);
  }
}

/** Each line takes memory, however short it is. */
export class LineCount {
  private lines = 0;

  add(path: string, content: Buffer | string): void {
    const count = (end: string): number => {
      const needle = typeof content === "string" || end.length > 1 ? end : end.charCodeAt(0);
      let found = 0;
      for (let at = -1; found <= LIMITS.changeLines; found++) {
        at = content.indexOf(needle as string, at + 1);
        if (at === -1) break;
      }
      return found;
    };
    // A notebook's strings hold lines of their own.
    this.lines += Math.max(count("\n"), count("\r"), /\.ipynb$/i.test(path) ? count("\\n") : 0);
    if (this.lines > LIMITS.changeLines) {
      const limit = LIMITS.changeLines.toLocaleString("en-US");
      throw new UserError(`With ${path}, the change is over the limit of ${limit} lines. ${NARROW}`);
    }
  }
}

export function requireLength(what: string, text: string | null, limit: number): void {
  if (text !== null && text.length > limit) {
    throw new UserError(`The ${what} has ${text.length} characters, over the limit of ${limit}. Shorten it.`);
  }
}
