import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { codeOf } from "./errors";

const PATIENCE_MS = 2000;
const RETRY_MS = 25;

/** Writes a file whole or not at all, so that a full disk loses nothing. One that exists keeps its mode, and links to it. */
export function replaceFile(path: string, content: string | Buffer, newMode = 0o666): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // A link to nothing fails here, and so is not replaced.
  const file = lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : path;
  const draft = `${file}.${process.pid}.tmp`;
  if (old) accessSync(file, constants.W_OK);
  try {
    writeFileSync(draft, content, { flag: "wx", mode: old ? 0o600 : newMode });
    if (old) chmodSync(draft, old.mode);
    renameOver(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") rmSync(draft, { force: true });
    throw error;
  }
}

/** Windows replaces no file that is open, as it is for a moment in a virus scanner, an indexer or another window. */
function renameOver(draft: string, file: string): void {
  for (const deadline = Date.now() + PATIENCE_MS; ; ) {
    try {
      renameSync(draft, file);
      return;
    } catch (error) {
      const isHeld = process.platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(codeOf(error) ?? "");
      if (!isHeld || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}
