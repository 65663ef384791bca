// A process that makes one call for its parent, and lives on until the review that the call started has ended.
import { editorOrOwn } from "./editor-or-own";
import type { Call } from "./tool";

// Only an exit ends the checks and agent CLIs that a review has started. The review can be resumed.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());

const call: Call = JSON.parse(process.argv[2] ?? "");
const waiting = { since: Date.now(), signal: new AbortController().signal, onProgress() {} };
// The parent may be gone by then, which is no reason to lose a review.
void editorOrOwn(process.env)(call, waiting).then((outcome) => process.send?.(outcome, () => {}));
