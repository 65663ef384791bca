// The servers and cloud deployments that the user lists. An entry that is wrong stops only itself.

import * as z from "zod";
import { CLOUD_IDS, type CloudId, isCli } from "../model/catalog";
import { findPeer, makerOf } from "../model/model-names";
import { isRecord, withLowerKeys } from "./json-file";
import { BASE_URL, DOLLARS, EFFORT, NAME, oneOf, TOKENS, type ValueKind } from "./values";

const OWN_NAME = /^[a-z0-9][\w.-]{0,39}$/;
const SECRET_HEADER = /key|token|auth|secret|cookie/i;

const matching = (pattern: RegExp, expected: string): ValueKind<string> => ({
  schema: z.string().trim().regex(pattern),
  expected,
});
const HEADER_NAME = /^[\w-]+$/;

export const ENDPOINT_FIELDS = {
  name: {
    schema: z
      .string()
      .trim()
      .toLowerCase()
      .regex(OWN_NAME)
      .refine((name) => findPeer(name) === undefined && !isCli(name) && name !== "engine"),
    expected:
      'up to 40 of a-z, 0-9, "-", "_" and ".", with no space, such as my-ollama, and not the name of a vendor or a built-in reviewer',
  },
  service: oneOf(CLOUD_IDS),
  base_url: BASE_URL,
  region: matching(/^[a-z][a-z0-9-]+$/, "a region in lower case, such as us-east-1, europe-west4 or global"),
  project: matching(/^[a-z0-9][a-z0-9.:-]+$/, "a Google Cloud project's ID, such as my-project-123"),
  model: NAME,
  served_model: NAME,
  vendor: matching(/./, "the name of the model's maker"),
  context_tokens: TOKENS,
  max_output_tokens: TOKENS,
  reasoning_effort: EFFORT,
  input_per_million: DOLLARS,
  output_per_million: DOLLARS,
  key_variable: matching(/^[A-Za-z_]\w{0,63}$/, "the name of an environment variable, and not the key itself"),
  key_command: matching(/./, "a command that prints the key"),
  key_header: matching(HEADER_NAME, "a header's name, such as api-key"),
  headers: {
    schema: z.record(z.string().regex(HEADER_NAME), z.string().regex(/^[\x20-\x7e]*$/)),
    expected: "an object of header names and their values, in ASCII",
  },
} satisfies Record<string, ValueKind<unknown>>;

export type EndpointField = keyof typeof ENDPOINT_FIELDS;
type Fields = { [Field in EndpointField]?: z.output<(typeof ENDPOINT_FIELDS)[Field]["schema"]> };

export type Endpoint = Fields & { name: string; model: string; fault?: undefined };
/** It keeps the fields that are right, so that its keys are still masked. */
export type FaultyEndpoint = Fields & { name: string; fault: string };
export type ListedEndpoint = Endpoint | FaultyEndpoint;

/** What each needs beside a name and a model: of each list, one field. */
const NEEDED: Record<CloudId | "other", EndpointField[][]> = {
  other: [["base_url"], ["context_tokens"]],
  azure: [["base_url"]],
  bedrock: [["region", "base_url"]],
  vertex: [],
};
const MAKERS: Partial<Record<CloudId, string[]>> = { bedrock: ["Anthropic"], vertex: ["Anthropic", "Google"] };

/** No fault repeats a value but the name: a wrong one may be a credential. */
export function readEndpoint(entry: unknown, index: number, earlier: readonly ListedEndpoint[]): ListedEndpoint {
  const given = withLowerKeys(entry);
  const fields: Fields = {};
  const faults: string[] = isRecord(given) ? [] : ["it must be an object"];
  for (const [field, value] of Object.entries(isRecord(given) ? given : {})) {
    const kind = Object.hasOwn(ENDPOINT_FIELDS, field) ? ENDPOINT_FIELDS[field as EndpointField] : null;
    const read = kind?.schema.safeParse(value);
    const shown = field === "name" ? `the name ${JSON.stringify(value).slice(0, 60)}` : `"${field}"`;
    if (read?.success) Object.assign(fields, { [field]: read.data });
    else faults.push(kind ? `${shown} must be ${kind.expected}` : `it has the unknown field "${field.slice(0, 40)}"`);
  }
  const isTaken = earlier.some(({ name }) => name === fields.name);
  if (isTaken) faults.push(`another endpoint is named ${fields.name} too`);
  const fault = faults[0] ?? whyIncomplete(fields);
  if (fault === null) return fields as Endpoint;
  return { ...fields, name: (!isTaken && fields.name) || `endpoint#${index + 1}`, fault };
}

function whyIncomplete(fields: Fields): string | null {
  const { service, model = "", served_model: meant = model } = fields;
  const needed: EndpointField[][] = [["name"], ["model"], ...NEEDED[service ?? "other"]];
  const lacking = needed.find((either) => either.every((field) => fields[field] === undefined));
  if (lacking) return `it needs ${lacking.map((field) => `"${field}"`).join(" or ")}`;
  if (fields.key_command && fields.key_variable) return 'it takes "key_command" or "key_variable", and not both';
  if (service && (fields.input_per_million === undefined) !== (fields.output_per_million === undefined))
    return 'it takes both "input_per_million" and "output_per_million", or neither';
  const [makers, maker] = [service && MAKERS[service], makerOf(meant) ?? ""];
  if (makers && !makers.includes(maker))
    return `on ${service} only models of ${makers.join(" and ")} are served; name the one behind an alias in "served_model"`;
  const needsProject = service === "vertex" && !fields.base_url && (maker === "Anthropic" || fields.key_command);
  return needsProject && !fields.project ? 'it needs "project"' : null;
}

function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const ENDPOINTS: ValueKind<ListedEndpoint[]> = {
  schema: z.preprocess(
    fromJson,
    z.array(z.unknown()).transform((entries) => {
      const all: ListedEndpoint[] = [];
      for (const [index, entry] of entries.entries()) all.push(readEndpoint(entry, index, all));
      return all;
    }),
  ),
  expected: 'a list of endpoints, each with a "name" of its own, "base_url", "model" and "context_tokens"',
  hidden: true,
};

/** A workspace's tasks, terminal settings or MCP configuration can set a variable. */
export function withoutKeyCommand(endpoint: ListedEndpoint): ListedEndpoint {
  const fault = '"key_command" is run only from config.json or the editor\'s user settings, and not from a variable';
  return endpoint.key_command === undefined ? endpoint : { ...endpoint, fault };
}

export function secretsOf({ key_variable, headers = {} }: ListedEndpoint, env: NodeJS.ProcessEnv): string[] {
  const inHeaders = Object.entries(headers).filter(([name]) => SECRET_HEADER.test(name));
  return [env[key_variable ?? ""] ?? "", ...inHeaders.map(([, value]) => value.replace(/^(Bearer|Basic) /i, ""))];
}

/** The address that requests begin with. */
export function addressOf({ service, base_url: given = "", region, project }: Endpoint): string {
  const bare = given.replace(/\/+$/, "");
  if (service === "azure") return azureAddress(new URL(bare));
  if (service === "bedrock") return bare || `https://bedrock-runtime.${region}.amazonaws.com/anthropic`;
  if (service !== "vertex") return given;
  const location = region ?? "global";
  return `${bare || `https://${vertexHost(location)}/v1`}${project ? `/projects/${project}/locations/${location}` : ""}`;
}

/** The portal shows the resource's own address, a project's in it, or that of one call. */
function azureAddress({ origin, pathname }: URL): string {
  if (pathname.endsWith("/v1")) return origin + pathname;
  return `${origin}${pathname.replace(/\/((openai|api\/projects)(\/.*)?)?$/, "")}/openai/v1`;
}

function vertexHost(location: string): string {
  if (location === "global") return "aiplatform.googleapis.com";
  return /^(us|eu)$/.test(location)
    ? `aiplatform.${location}.rep.googleapis.com`
    : `${location}-aiplatform.googleapis.com`;
}

/** It names the host, so that a stored key never follows an endpoint's name to another server. */
export function keyNameOf(endpoint: Endpoint): string {
  return `endpoint.${endpoint.name}@${new URL(addressOf(endpoint)).host}`;
}

export function isSound(endpoint: ListedEndpoint): endpoint is Endpoint {
  return endpoint.fault === undefined;
}
