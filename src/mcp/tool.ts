// What a tool is, apart from any transport. Listing tools must be quick, so nothing here loads the engine.
import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Caller, Engine, Waiting } from "../engine";

export interface Call {
  tool: string;
  args: Record<string, unknown>;
  caller: Caller;
}

export interface Outcome {
  text: string;
  data?: Record<string, unknown>;
  isError?: boolean;
}

/** Makes a call, in this process or in an editor. */
export type Backend = (call: Call, waiting: Waiting) => Promise<Outcome>;

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output?: z.ZodType;
  run(args: z.output<Input>, context: { engine: Engine; caller: Caller; waiting: Waiting }): Promise<Outcome>;
}

/** Listing takes no more than this. */
export type Listed = Omit<Tool, "run">;

export interface ToolSet<T extends Listed = Listed> {
  instructions: string;
  tools: readonly T[];
}

export function tool<Input extends z.ZodType>(definition: Tool<Input>): Tool {
  return definition as Tool;
}

export function asJson(data: object): Outcome {
  return { text: JSON.stringify(data), data: { ...data } };
}

/** A plain subset: some hosts fail over "additionalProperties", and every keyword costs the agent context. */
export function plainSchema(schema: z.ZodType): { type: "object" } {
  const isNoise = (name: string, value: unknown): boolean =>
    name === "$schema" || name === "additionalProperties" || value === Number.MAX_SAFE_INTEGER;
  const json = JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (name, value) =>
    isNoise(name, value) ? undefined : value,
  );
  return JSON.parse(json);
}
