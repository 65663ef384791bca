// Exporting the ledger writes into the repository, and must not change what is under review.

import { decodeText, splitLines } from "../base/bytes";
import type { ReadChange } from "./git-contents";

export const RECEIPTS_FILE = "docs/specs/cross-review/receipts.md";
export const LEDGER_TITLE = "# Review receipts";
export const LEDGER_HEAD = ["| Date | Seat | Target | Files | Findings | Disposition |", "|---|---|---|---|---|---|"];

const ROW = /^\| \d{4}-\d\d-\d\d \|.*\breview [\da-f-]+;.*\|$/;

/** Whether a change is to the ledger, and to nothing in it but what an export writes. */
export function isLedgerExport({ path, oldPath, before, after }: ReadChange): boolean {
  if (path !== RECEIPTS_FILE || oldPath !== null || after?.mode !== "100644") return false;
  const [was, is] = [before?.content ?? Buffer.alloc(0), after.content];
  return typeof was !== "string" && typeof is !== "string" && proseOf(was) === proseOf(is);
}

function proseOf(content: Buffer): string {
  return splitLines(decodeText(content))
    .filter((line) => !ROW.test(line) && !["", LEDGER_TITLE, ...LEDGER_HEAD].includes(line))
    .join("\n");
}
