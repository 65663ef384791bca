import { sha256 } from "../../base/bytes";

/** The reviews of changes have no thread of their own: `related.ts` tells which concern each other. */
export const CHANGES = "changes";

export function documentThread(file: string, kind: "document" | "refining" = "document"): string {
  return sha256(JSON.stringify([kind, file]));
}
