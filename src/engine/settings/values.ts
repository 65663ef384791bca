// The kinds of value that settings take. Each reads a JSON value, or the text of a variable or flag.
import { isAbsolute } from "node:path";
import { normalizeEncoding } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import { UserError } from "../base/errors";
import { type ApiPeerId, EFFORTS, type Effort, PEER_IDS, type PeerId } from "../model/catalog";
import { findPeer } from "../model/model-names";
import { SEVERITIES } from "../model/review";

export interface ValueKind<T> {
  schema: z.ZodType<T>;
  /** Completes "It must be …". */
  expected: string;
  /** A wrong value may hold a credential, so it is not repeated. */
  hidden?: boolean;
}

const onText = <T>(convert: (text: string) => unknown, schema: z.ZodType<T>): z.ZodType<T> =>
  z.preprocess((value) => (typeof value === "string" ? convert(value.trim()) : value), schema);
const decimal = (text: string): unknown => (/^\$?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text.replace("$", "")) : text);
const commaList = (text: string): string[] =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
const SWITCH: Record<string, boolean> = {
  on: true,
  true: true,
  yes: true,
  1: true,
  off: false,
  false: false,
  no: false,
  0: false,
};
const peer = onText((text) => findPeer(text.replace(/-cli$/i, "")), z.enum(PEER_IDS));

export function oneOf<const T extends readonly [string, ...string[]]>(names: T): ValueKind<T[number]> {
  return { schema: onText((text) => text.toLowerCase(), z.enum(names)), expected: `one of ${names.join(", ")}` };
}

export function wholeNumber(least: number, most: number): ValueKind<number> {
  return { schema: onText(decimal, z.int().min(least).max(most)), expected: `a whole number from ${least} to ${most}` };
}

export const TOKENS = wholeNumber(16, 100_000_000);
export const DOLLARS: ValueKind<number> = {
  schema: onText(decimal, z.number().min(0).max(1_000_000)),
  expected: "a number of US dollars, such as 5 or 0.50",
};
export const ON_OFF: ValueKind<boolean> = {
  schema: onText((text) => SWITCH[text.toLowerCase()], z.boolean()),
  expected: "on or off",
};
export const NAME: ValueKind<string> = { schema: z.string().trim().regex(/^\S+$/), expected: "a model's name" };
export const WORKSPACE: ValueKind<string> = {
  schema: z
    .string()
    .trim()
    .regex(/^wrkspc_\w+$/),
  expected: "a workspace's ID, which starts with wrkspc_",
};
export const NAMES: ValueKind<string[]> = {
  schema: onText(commaList, z.array(NAME.schema)),
  expected: "a list of model names",
};
export const EFFORT: ValueKind<Effort> = {
  ...oneOf(EFFORTS),
  schema: onText((text) => text.toLowerCase().replace(/^ultra$/, "max"), z.enum(EFFORTS)),
};
export const FILE: ValueKind<string> = { schema: z.string().trim().min(1), expected: "a file's path" };
export const SEVERITY = oneOf(SEVERITIES);
const PEER: ValueKind<ApiPeerId> = { schema: peer, expected: `one of ${PEER_IDS.join(", ")}` };
export const AUTHOR: ValueKind<ApiPeerId | "none"> = {
  schema: z.union([peer, onText((text) => (/^(none|human)$/i.test(text) ? "none" : text), z.literal("none"))]),
  expected: `${PEER.expected}, or none`,
};
/** Whether each of them exists is known only once all routes are. */
export const PEER_LIST: ValueKind<PeerId[]> = {
  schema: onText(
    commaList,
    z
      .array(
        z
          .string()
          .trim()
          .min(1)
          .transform((name) => {
            const [, key = name, model = ""] = /^([^:/]+)(:.*)$/.exec(name) ?? [];
            return (findPeer(key) ?? (key.includes("/") ? key : key.toLowerCase())) + model;
          }),
      )
      .min(1),
  ),
  expected: "a list of reviewers, such as codex,claude",
};
export const PROGRAM: ValueKind<string> = {
  schema: z.string().trim().refine(isAbsolute),
  expected: "the absolute path of a program",
};
export const BASE_URL: ValueKind<string> = {
  schema: z
    .string()
    .trim()
    .refine((text) => {
      const url = URL.parse(text);
      return url !== null && /^https?:$/.test(url.protocol) && url.username === "" && url.password === "";
    }),
  expected: "an http or https URL without a user name or password",
  hidden: true,
};

/** `source` names where the value was written, for the error. */
export function readValue<T>(kind: ValueKind<T>, value: unknown, source: string): T {
  const result = kind.schema.safeParse(value);
  if (result.success) return result.data;
  const place = result.error.issues[0]?.path
    .map((step) => (typeof step === "number" ? `entry ${step + 1}` : `"${String(step)}"`))
    .join(", ");
  const shown = kind.hidden ? `not valid${place ? ` at ${place}` : ""}` : JSON.stringify(value).slice(0, 80);
  throw new UserError(`${source} is ${shown}. It must be ${kind.expected}.`);
}

export const VENDOR_COUNT = wholeNumber(1, 10);

export const ENCODING: ValueKind<string> = {
  schema: z.string().transform(normalizeEncoding).pipe(z.string()),
  expected: "the name of an encoding, such as gbk, shift_jis or windows-1252",
};
