import * as z from "zod";
import { ASK_KINDS, REPLY_STATUSES, SEVERITIES, VOTES } from "../../../model/review";
import { jsonSchemaOf, list, oneOf, type Parsed, parseJson, text } from "./json";

const replySchema = z.object({
  status: oneOf(REPLY_STATUSES),
  summary: text,
  findings: list(
    z.object({
      severity: oneOf(SEVERITIES),
      title: text,
      detail: text,
      path: text,
      quote: text,
      fix: z.preprocess((value) => value ?? null, z.string().nullable()),
      outsideFocus: z.preprocess((value) => value === true, z.boolean()),
    }),
  ),
  evidence: list(z.object({ path: text, quote: text })),
  asks: list(z.object({ kind: oneOf(ASK_KINDS), target: text, reason: text })),
  votes: list(z.object({ finding: text, vote: oneOf(VOTES), reason: text, path: text, quote: text })),
});

export type PeerReply = z.output<typeof replySchema>;

export const REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(replySchema);

export function parseReply(raw: string): Parsed<PeerReply> {
  return parseJson(replySchema, raw);
}
