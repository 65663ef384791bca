import { accessSync, chmodSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { codeOf } from "./errors";

/** Writes a file whole or not at all, so that a full disk loses nothing. One that exists keeps its mode, and links to it. */
export function replaceFile(path: string, content: string | Buffer, newMode = 0o666): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const file = old ? realpathSync(path) : path;
  const draft = `${file}.${process.pid}.tmp`;
  if (old) accessSync(file, constants.W_OK);
  try {
    writeFileSync(draft, content, { flag: "wx", mode: old ? 0o600 : newMode });
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") rmSync(draft, { force: true });
    throw error;
  }
}
