import { UserError } from "../errors";
import { formatBytes } from "../wording";

export const LIMITS = {
  fileBytes: 16_000_000,
  changeBytes: 64_000_000,
  bundleBytes: 250_000_000,
  files: 5000,
  documentBytes: 300_000,
  attachmentBytes: 100_000,
  attachments: 10,
  reasonChars: 2000,
  taskChars: 20_000,
  focusChars: 2000,
} as const;

const NARROW = "Narrow the review with --path, or exclude files in .cross-review.json.";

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

export function requireLength(what: string, text: string | null, limit: number): void {
  if (text !== null && text.length > limit) {
    throw new UserError(`The ${what} has ${text.length} characters, over the limit of ${limit}. Shorten it.`);
  }
}
