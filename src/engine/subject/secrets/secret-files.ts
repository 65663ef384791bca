// Files that are made to hold secrets, where a value needs no telling name to be one.
import { isRandom } from "./randomness";
import { placesOf, type SecretSpan } from "./span";
import { shapeOf } from "./values";

/** A file of variables, which a shell may run. */
export function isEnvironmentFile(path: string): boolean {
  return /(^|\/)(\.env([._-][^/]+)?|[^/]+\.env|\.envrc)(~|\.(bak|backup|old|orig|save))*$/i.test(path);
}

/** Whether a secret file is made of assignments and commands, so that masking takes its values out. */
export function canSendMasked(path: string): boolean {
  return isEnvironmentFile(path) || /(^|\/)(\.pypirc|credentials)(~|\.(bak|backup|old|orig|save))*$/i.test(path);
}

const ASSIGNED =
  /(?:(?<![^\s#;])[A-Za-z_][\w.-]*\+?=|^[ \t#;]*(?:export +)?[A-Za-z_][\w.-]*(?:[ \t]+=|=(?=[ \t]+\S+$)|:(?= ))[ \t]*)("(?:\\.|[^"\\])*"(?!\w)|'[^']*'(?!\w)|[^\n]*)/dgm;
/** After a value without quotes: a comment, another assignment, or a command. */
const AFTER_VALUE = /\s+(?:#|[A-Za-z_]\w*=|&&|\|\|?\s|\\$).*|;\s.*/;
const EXPANSION =
  /\$\((?:[^()]|\([^()]*\))*\)|`[^` ]* [^`]*`|\$\{\w+(?:\}|:?[-=?+])|\$[A-Z_][A-Z\d_]+(?![a-z])|\}(?<=\$\{[^{}]{0,200}\})/g;
/** Switches, small numbers and folders. */
const NO_SECRET = /^(?:true|false|yes|no|on|off|\d{1,3}|[\s:]*|[:.~]*(?:\/\.?[a-z_-]+)+\/?:?)$/i;

/** A line that assigns nothing and is no comment or heading. */
const OTHER_LINE = /^[ \t]*(?![\s#;[]|(?:export +)?[A-Za-z_][\w.-]*(?:[ \t]*\+?=|: ))(.+)/dgm;
const COMMAND = /^(?:[a-z.][\w./-]* |(?:fi|else|done|esac|[{}])$)/;

/** The lines that are no assignment, comment or heading, and no part of a quoted value. */
export function otherLinesOf(text: string): string[] {
  const unquoted = text.replace(/=[ \t]*("(?:\\.|[^"\\])*"|'[^']*')/g, "=");
  return placesOf(OTHER_LINE, unquoted).map(({ value }) => value.trim());
}

/** Whether masking would hide a program's logic, and not only values. Only a file of variables keeps its commands. */
export function masksCode(path: string, text: string): boolean {
  if (isEnvironmentFile(path)) return false;
  // In a .pypirc, the names of servers stand on indented lines of their own.
  return text.startsWith("#!") || otherLinesOf(text).some((line) => !/^[\w.-]+$/.test(line));
}

export function findEveryValue(text: string, path: string): SecretSpan[] {
  const isScript = /\.envrc[^/]*$/i.test(path);
  const spans: SecretSpan[] = [];
  const add = (start: number, value: string): void => {
    if (!NO_SECRET.test(value))
      spans.push({ start, end: start + value.length, kind: "secret value", evidence: "possible" });
  };
  const assigned = new RegExp(ASSIGNED);
  for (let match = assigned.exec(text); match; match = assigned.exec(text)) {
    const written = match[1] ?? "";
    const quote = /^(["']).*\1$/s.exec(written)?.[1] ?? "";
    const value = quote ? written.slice(1, -1) : bareValue(written, isScript);
    const start = (match.indices?.[1]?.[0] ?? 0) + quote.length;
    assigned.lastIndex = start + value.length + quote.length;
    if (/PORT\W+\d{1,5}$/i.test(text.slice(match.index, start + value.length))) continue;
    const isLiteral = quote === "'" || (!/\$[({]/.test(value) && shapeOf(value) === "random");
    const literal = isLiteral ? value : value.replace(EXPANSION, (code) => "\n".repeat(code.length));
    for (const piece of literal.matchAll(/\S(?:.*\S)?/g)) add(start + piece.index, piece[0]);
  }
  // A shell can run a .env file. In other files, such a line is a secret in a format of its own.
  for (const { start, value } of isScript ? [] : placesOf(OTHER_LINE, text))
    if (!(/\.env/i.test(path) && COMMAND.test(value))) add(start, value);
  for (const { start, value } of placesOf(/(?<![^\s"'=])[^\s"'=]{12,}/dg, text))
    if (isRandom(value) && shapeOf(value) !== null) add(start, value);
  return spans;
}

/** In a script a space ends the value, and a command may follow it. */
function bareValue(written: string, isScript: boolean): string {
  const blanked = written.replace(EXPANSION, (code) => "x".repeat(code.length));
  const end = blanked.search(isScript ? /\s|;$|;\s/ : AFTER_VALUE);
  return end === -1 ? written : written.slice(0, end);
}
