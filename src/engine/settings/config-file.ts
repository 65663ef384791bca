import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { applyEdits, modify } from "jsonc-parser";
import { decodeText } from "../base/bytes";
import { codeOf, fileProblem, UserError } from "../base/errors";
import { replaceFile } from "../base/replace-file";
import { isRecord, parseSettingsFile } from "./json-file";

export function dataDirOf(env: NodeJS.ProcessEnv): string {
  return resolve(env.CROSS_REVIEW_DATA_DIR?.trim() || envPaths("cross-review", { suffix: "" }).data);
}

export function configFileOf(env: NodeJS.ProcessEnv): string {
  return resolve(env.CROSS_REVIEW_CONFIG_FILE?.trim() || join(dataDirOf(env), "config.json"));
}

function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw new UserError(
      `${path} cannot be read (${fileProblem(error)}). Check it, or set CROSS_REVIEW_DATA_DIR to another folder.`,
    );
  }
}

/** The values of config.json by their dotted, lower-case paths. */
export function readConfig(path: string): Map<string, unknown> {
  const values = new Map<string, unknown>();
  const collect = (object: Record<string, unknown>, prefix: string): void => {
    for (const [key, value] of Object.entries(object)) {
      if (isRecord(value)) collect(value, `${prefix}${key}.`);
      else values.set((prefix + key).toLowerCase(), value);
    }
  };
  collect(parseSettingsFile(path, readText(path)), "");
  values.delete("$schema");
  return values;
}

/** Changes one value, adds one to a list at the index -1, or with undefined removes it, and keeps the user's layout and comments. */
export function writeConfig(path: string, key: readonly (string | number)[], value: unknown): void {
  const text = readText(path);
  let level: unknown = parseSettingsFile(path, text);
  const asWritten = key.map((part) => {
    if (typeof part === "number") {
      level = (level as unknown[] | undefined)?.[part];
      return part;
    }
    const object = isRecord(level) ? level : {};
    const written = Object.keys(object).find((name) => name.toLowerCase() === part.toLowerCase()) ?? part;
    level = object[written];
    return written;
  });
  if (value === undefined && level === undefined) return;
  const edits = modify(text, asWritten, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, applyEdits(text, edits), 0o600);
  } catch (error) {
    throw new UserError(
      `${path} cannot be written (${fileProblem(error)}). Check it, or set CROSS_REVIEW_DATA_DIR to another folder.`,
    );
  }
}
