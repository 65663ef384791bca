// Reading a model's reply as JSON of a given shape.
import { jsonrepair } from "jsonrepair";
import * as z from "zod";
import { messageOf } from "../../../base/errors";

/** Checked here, since not every vendor takes a limit in the schema. */
const LONGEST_LIST = 200;

// Each helper forgives on the way in, and leaves a schema of required fields that all six vendors accept.
export const text = z.preprocess((value) => value ?? "", z.string());
export const list = <T extends z.ZodType>(item: T) => z.preprocess((value) => value ?? [], z.array(item));
export const oneOf = <const T extends readonly [string, ...string[]]>(names: T) =>
  z.preprocess(
    (value) =>
      names.find((name) => typeof value === "string" && name.toLowerCase() === value.trim().toLowerCase()) ?? value,
    z.enum(names),
  );

export type Parsed<T> = { reply: T } | { unreadable: string };

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...jsonSchema } = z.toJSONSchema(schema);
  return jsonSchema;
}

/** The library takes seconds on a longer text that is badly broken. */
const LONGEST_REPAIRED = 40_000;

/** A repair may change only commas, quotes and spacing. So it closes no unfinished object, and drops no backslash of a fix. */
function parseOrRepair(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    if (json.length > LONGEST_REPAIRED || !/^\s*\{/.test(json)) throw error;
    const repaired = jsonrepair(json);
    const substance = (written: string): string => written.replace(/\\[nrt"]|[\s,"']/g, "");
    if (substance(repaired) !== substance(json)) throw error;
    return JSON.parse(repaired);
  }
}

/** The reply must be the JSON and nothing else, but for leading reasoning and a code fence. */
export function parseJson<T extends object>(schema: z.ZodType<T>, raw: string): Parsed<T> {
  const answer = raw
    .trim()
    .replace(/^<think>[\s\S]*?<\/think>/i, "")
    .trim();
  const json = /^```(?:json)?([\s\S]*)```$/i.exec(answer)?.[1] ?? answer;
  if (json.trim() === "") return { unreadable: "the reply was empty" };
  let value: unknown;
  try {
    value = parseOrRepair(json);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    return { unreadable: `the reply is not valid JSON${position ? ` at character ${position}` : ""}` };
  }
  const result = schema.safeParse(value);
  if (result.success) {
    const isTooLong = Object.values(result.data).some((field) => Array.isArray(field) && field.length > LONGEST_LIST);
    return isTooLong
      ? { unreadable: `the reply has a list of more than ${LONGEST_LIST} entries` }
      : { reply: result.data };
  }
  const issue = result.error.issues[0] as z.core.$ZodIssue;
  return { unreadable: `the reply does not fit the schema at "${issue.path.join(".")}": ${issue.message}` };
}
