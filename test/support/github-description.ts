// GitHub's published descriptions of its two APIs, to which the stand-in and its callers are held.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv, { type ValidateFunction } from "ajv";
import addFormats from "ajv-formats";
import { buildClientSchema, type GraphQLSchema } from "graphql";
import type { Json } from "./wires";
import { PROJECT } from "./world";

const readJson = (file: string): Json => JSON.parse(readFileSync(file, "utf8"));
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false, code: { optimize: false } }));
const validators = new Map<Json, ValidateFunction>();
let rest: Json | undefined;
let graph: GraphQLSchema | undefined;

export function graphSchema(): GraphQLSchema {
  graph ??= buildClientSchema(readJson(join(PROJECT, "node_modules/@octokit/graphql-schema/schema.json")));
  return graph;
}

function description(): Json {
  const script = join(PROJECT, "scripts", "github-description.mjs");
  rest ??= readJson(execFileSync(process.execPath, [script], { encoding: "utf8" }).trim());
  return rest;
}

function resolved(node: Json): Json {
  const path: string[] | undefined = node.$ref?.split("/").slice(1);
  return path ? path.reduce((at, name) => at[name], description()) : node;
}

/** As JSON Schema. No field may be sent that the description lacks, since GitHub would ignore it without a word. */
function closed(node: Json): Json {
  const { nullable, properties, items, type, format, enum: values, required, anyOf, oneOf } = resolved(node);
  const fields = properties && Object.entries(properties).map(([name, field]) => [name, closed(field as Json)]);
  const schema = {
    ...{ type, format, enum: values, required, items: items && closed(items), anyOf: (anyOf ?? oneOf)?.map(closed) },
    ...(fields && { properties: Object.fromEntries(fields), additionalProperties: false }),
  };
  return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function check(schema: Json, value: unknown, what: string): void {
  const validate = validators.get(schema) ?? ajv.compile(closed(schema));
  validators.set(schema, validate);
  assert.ok(validate(value), `${what}: ${JSON.stringify(validate.errors)}`);
}

const BLANKS: Record<string, unknown> = { string: "", integer: 0, number: 0, boolean: false };
const FORMATS: Record<string, string> = { uri: "https://github.example/", "date-time": "2020-01-01T00:00:00Z" };

/** The value, with a blank in each required field that it leaves out. */
function filled(node: Json, given: Json | undefined): unknown {
  const { type, format, nullable, properties = {}, required = [], items, enum: values } = resolved(node);
  if (given === null || (given === undefined && nullable)) return null;
  if (type === "array") return (given ?? []).map((item: Json) => filled(items, item));
  if (type !== "object") return given ?? values?.[0] ?? FORMATS[format] ?? BLANKS[type];
  const names = new Set<string>([...required, ...Object.keys(given ?? {})]);
  return Object.fromEntries([...names].map((name) => [name, filled(properties[name] ?? {}, given?.[name])]));
}

/** One of the description's operations, named as "GET /repos/{owner}/{repo}". */
export class Operation {
  private readonly own: Json;

  constructor(readonly route: string) {
    const [method = "", path = ""] = route.split(" ");
    this.own = description().paths[path]?.[method.toLowerCase()];
    assert.ok(this.own, `GitHub has no ${route}`);
  }

  checkRequest(query: URLSearchParams, body: unknown): void {
    const known = this.own.parameters.map((parameter: Json) => resolved(parameter).name);
    for (const name of query.keys()) assert.ok(known.includes(name), `${this.route} takes no ${name}`);
    const schema = this.own.requestBody?.content["application/json"].schema;
    if (schema) check(schema, body, `The request of ${this.route}`);
  }

  /** A whole answer that holds `given`. */
  answer(given: object): { status: number; body: unknown } {
    const status = "201" in this.own.responses ? 201 : 200;
    const { schema } = resolved(this.own.responses[status]).content["application/json"];
    const body = JSON.parse(JSON.stringify(filled(schema, given)));
    check(schema, body, `The answer to ${this.route}`);
    return { status, body };
  }
}
