// The arguments of the cross-review MCP server's tools, as its clients send them.
import * as z from "zod";

export const SIX_PEERS = ["codex", "claude", "gemini", "deepseek", "grok", "perplexity"] as const;

export const text = (most: number) => z.string().min(1).max(most);
export const uuid = z
  .string()
  .regex(/^[a-fA-F0-9]{8}-[a-fA-F0-9]{4}-4[a-fA-F0-9]{3}-[89abAB][a-fA-F0-9]{3}-[a-fA-F0-9]{12}$/)
  .toLowerCase();
export const peer = z.enum(SIX_PEERS);
export const identity = z.enum([...SIX_PEERS, "operator"]);
export const itemId = text(64).regex(/^[a-f0-9]+$/);

export const caller = { caller: identity.default("operator") };
export const session = { session_id: uuid };
export const maybeSession = { session_id: uuid.optional() };
export const focus = { review_focus: text(4000).optional() };

const effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"]).optional();

const starter = {
  task: text(32_000),
  ...focus,
  ...caller,
  evidence: z.string().max(200_000).optional(),
  peers: z
    .array(peer)
    .max(6)
    .default([...SIX_PEERS]),
  reasoning_effort_overrides: z
    .object({ codex: effort, claude: effort, gemini: effort, deepseek: effort, grok: effort, perplexity: effort })
    .optional(),
};

export const round = {
  ...maybeSession,
  ...starter,
  draft: text(200_000),
  caller_status: z.enum(["READY", "NOT_READY", "NEEDS_EVIDENCE"]).default("READY"),
};

export const loop = {
  ...starter,
  initial_draft: z.string().max(200_000).optional(),
  lead_peer: peer.optional(),
  // The default is only listed: left out, the user's setting applies.
  max_rounds: z.int().min(1).max(1000).optional().meta({ default: 8 }),
  allow_auto_extension: z.boolean().default(false),
  until_stopped: z.boolean().default(false),
  max_cost_usd: z.number().positive().optional(),
  mode: z.enum(["ship", "review", "circular"]).default("ship"),
};

export const judging = {
  ...session,
  ...caller,
  ...focus,
  draft: text(200_000),
  item_ids: z.array(itemId).max(64).optional(),
  round: z.int().min(1).max(10_000).optional(),
  shadow_mode: z.boolean().optional(),
};

export const preflight = {
  ...session,
  ...caller,
  task: text(32_000).optional(),
  draft: text(200_000).optional(),
  evidence: text(200_000).optional(),
};

export type Args<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;
