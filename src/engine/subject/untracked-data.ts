// Logs and dumps lie about in working trees, and may hold anybody's data. A name only raises the question; the content answers it.

import { posix } from "node:path";
import { decodeText, splitLines } from "../base/bytes";
import type { AsideReason } from "../model/subject";
import { HEAD_BYTES } from "./disk";
import { binaryReason } from "./file-kinds";
import { isEnvironmentFile, otherLinesOf } from "./secrets/secret-files";

const COPY_SUFFIX = /(~|\.(bak|backup|old|orig|rej|tmp))+$/i;
const DATA_NAME =
  /\.(log(\.[\d-]+)?|out|dump|dmp|har|csv|tsv|jsonl|ndjson|heapsnapshot|cpuprofile)(\.(gz|bz2|xz|zst|zip))?$/;
const DUMP_WORD = /(^|[._-])(dump|backup)s?([._-].*)?\.(sql|json)(\.(gz|bz2|xz|zst|zip))?$/;
/** Nothing but a date follows the word, and no verb of a migration leads it. */
const DUMP_NAME = /^(?!v?\d+_|add|create|seed|insert)(.*[._-])?(dump|backup)[\d._t-]*\.sql$/;
const MIGRATION = /(^|\/)(migrat\w+|seed\w*|changelogs?|flyway|liquibase)\//i;

const DUMP_BANNER =
  /^-- (PostgreSQL database|MySQL|MariaDB|phpMyAdmin SQL) (cluster )?dump|^PRAGMA foreign_keys=OFF;\s+BEGIN TRANSACTION;/im;
const SQL_ROWS = /^\s*(INSERT INTO [^;]{1,2000}?\bVALUES\b|COPY .{1,2000} FROM stdin)/im;
const SQL_LOGIC =
  /(^|;)[ \t]*(UPDATE|DELETE|GRANT|REVOKE|ALTER|SELECT|TRUNCATE|CALL|EXEC|DO|CREATE (OR|FUNCTION|PROCEDURE|TRIGGER|USER|ROLE))\b/im;
const JSON_COMMAND = /"(commands?|cmd|scripts?|run|exec|schedule|cron|\$schema)"\s*:/i;
const EMAIL = /\w@[a-z][\w-]{0,60}\.[a-z]{2}/i;
const CODE_LINE = new RegExp(
  [
    /^(import|export|package|using|def|class|function|func|fn|pub|const|let|var|return|require|module|from \S+ import)\b/,
    /^(#\s*(include|define)\b|<\?php|(if|for|while)\b.*([:{)]|then|do)$|[\w$.[\]]+ [-+:]?= \S|[\w$.:>-]+\(.*\)[;\s{]*$)/,
    /^(sudo|rm|curl|wget|echo|cd|chmod|cp|mv|eval|exec|set|source|bash|sh) \S/,
    /^(SELECT|UPDATE|DELETE|DROP|ALTER|GRANT|CREATE) /,
    /^[a-zA-Z_$].*(\) ?\{|\);)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** A traceback quotes code too, but less than this. */
const SHARE_OF_CODE = 0.4;

/** The name of the file that this one is a copy of, or its own. */
export function originalOf(path: string): string {
  return path.replace(COPY_SUFFIX, "");
}

export function mayBeData(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  return COPY_SUFFIX.test(name) || DATA_NAME.test(name) || DUMP_WORD.test(name) || name.endsWith(".sql");
}

/** Why an untracked file that starts with `head` is not sent, if so. One that could be either is not sent, and is unread. */
export function dataReason(path: string, head: Buffer): AsideReason | null {
  const name = posix.basename(originalOf(path)).toLowerCase();
  const text = decodeText(head);
  const isNamedAsData = DATA_NAME.test(name) || (!name.includes(".") && /\.tmp$/i.test(path));
  if (text.startsWith("#!")) return null;
  if (text.includes("\0")) return isNamedAsData || DUMP_WORD.test(name) ? "untracked data" : null;
  if (name.endsWith(".sql") || DUMP_BANNER.test(text)) return sqlReason(path, name, text);
  if (DUMP_WORD.test(name)) return jsonReason(text, head.length >= HEAD_BYTES);
  if (isNamedAsData) return !SQL_ROWS.test(text) && readsAsCode(text) ? null : "untracked data";
  // What is left is a copy. Its first extension tells its kind, if it has one.
  if (/.\../.test(name) || readsAsCode(text)) return null;
  return text.trim() === "" || SQL_ROWS.test(text) ? "untracked data" : "data or source";
}

/** What a file of variables does besides assigning them, in a shell or in direnv. */
const SETS_UP =
  /^(set [-+]|(unset|use|layout|dotenv\w*|source\w*|\.|PATH_add|watch_file|strict_env)( [^|;&`(]*)?$|export( \w+)+$)/;

/** Whether a file that starts with `head` does more than hold values. */
export function isProgram(path: string, head: Buffer): boolean {
  const text = decodeText(head);
  const isScript = text.startsWith("#!");
  if (isScript && !isEnvironmentFile(path)) return true;
  if (text.includes("\0")) return isScript || binaryReason(path, head) === "program";
  const lines = otherLinesOf(splitLines(text).join("\n")).filter((line) => !SETS_UP.test(line));
  return lines.some((line) => isScript || /\.envrc$/i.test(path) || CODE_LINE.test(line.slice(0, 500)));
}

function sqlReason(path: string, name: string, text: string): AsideReason | null {
  if (MIGRATION.test(path)) return null;
  const [hasRows, hasDataName] = [SQL_ROWS.test(text), DUMP_WORD.test(name) || !name.endsWith(".sql")];
  if (DUMP_BANNER.test(text)) return hasRows || hasDataName ? "untracked data" : null;
  if (!hasRows || !hasDataName || /^v?\d{1,4}_|^\d{14}_/.test(name)) return null;
  return DUMP_NAME.test(name) && !SQL_LOGIC.test(text) ? "untracked data" : "data or source";
}

function jsonReason(text: string, isLong: boolean): AsideReason | null {
  const holdsRecords = /\[\s*\{|\}\s*\n\{/.test(text);
  const isPersonal = EMAIL.test(text);
  if (JSON_COMMAND.test(text)) return isLong || (holdsRecords && isPersonal) ? "data or source" : null;
  if (/^\s*\[\s*\{/.test(text) || (holdsRecords && (isLong || isPersonal))) return "untracked data";
  return holdsRecords || isLong || isPersonal ? "data or source" : null;
}

function readsAsCode(text: string): boolean {
  if (/^Traceback \(most recent call last\)/m.test(text)) return false;
  const lines = splitLines(text)
    .map((line) => line.trim().slice(0, 500))
    .filter((line) => /\w/.test(line) && !/^(\/\/|\/?\*|# |-- )/.test(line));
  return lines.length > 0 && lines.filter((line) => CODE_LINE.test(line)).length >= lines.length * SHARE_OF_CODE;
}
