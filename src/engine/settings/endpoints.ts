import * as z from "zod";
import { isCli } from "../model/catalog";
import { findPeer } from "../model/model-names";
import { withLowerKeys } from "./json-file";
import { BASE_URL, DOLLARS, NAME, TOKENS, type ValueKind } from "./values";

const entry = z.strictObject({
  name: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z0-9][\w.-]{0,39}$/)
    .refine((name) => findPeer(name) === undefined && !isCli(name) && name !== "engine"),
  base_url: BASE_URL.schema,
  model: NAME.schema,
  context_tokens: TOKENS.schema,
  vendor: z.string().trim().min(1).optional(),
  input_per_million: DOLLARS.schema.optional(),
  output_per_million: DOLLARS.schema.optional(),
  max_output_tokens: TOKENS.schema.optional(),
  /** The variable that holds its key, if it wants one. */
  key_variable: z.string().regex(/^\w+$/).optional(),
});

/** An OpenAI-compatible server that the user names. */
export type Endpoint = z.output<typeof entry>;

function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const ENDPOINTS: ValueKind<Endpoint[]> = {
  schema: z.preprocess(
    fromJson,
    z
      .array(z.preprocess(withLowerKeys, entry))
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length),
  ),
  expected: 'a list of endpoints, each with a "name" of its own, "base_url", "model" and "context_tokens"',
  hidden: true,
};
