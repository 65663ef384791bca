import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { UserError } from "../base/errors";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A settings file: one JSON object, with comments if the user likes. An empty file is an empty object. */
export function parseSettingsFile(name: string, text: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split(/\r\n|\r|\n/).length;
    const cause = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new UserError(`${name} is not valid JSON: ${cause} on line ${line}. Correct the file.`);
  }
  if (value !== undefined && !isRecord(value))
    throw new UserError(`${name} must hold one JSON object. Correct the file.`);
  return value ?? {};
}

export function withLowerKeys(value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item]))
    : value;
}
