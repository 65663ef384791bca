import * as z from "zod";
import { ASK_KINDS, REPLY_STATUSES, SEVERITIES, type Severity, VOTES } from "../../../model/review";
import { jsonSchemaOf, list, oneOf, type Parsed, parseJson, text } from "./json";

const SEVERITY_WORDS: Record<Severity, RegExp> = {
  low: /^(low|nit|nitpick|minor|trivial|info|informational|note|style|suggestion|p3)$/,
  medium: /^(medium|moderate|warning|p2)$/,
  high: /^(high|major|important|error|p1)$/,
  critical: /^/,
};

/** A word that is not known counts as the gravest, so that it lets nothing pass. */
const severity = z.preprocess(
  (word) =>
    SEVERITIES.findLast((name) => SEVERITY_WORDS[name].test(typeof word === "string" ? word.trim().toLowerCase() : "")),
  z.enum(SEVERITIES),
);

const replySchema = z.object({
  status: oneOf(REPLY_STATUSES),
  summary: text,
  findings: list(
    z.object({
      severity,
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

const changeReplySchema = replySchema.extend({ overview: text });
const anyReplySchema = replySchema.extend({ overview: z.string().optional().catch(undefined) });

export type PeerReply = z.output<typeof anyReplySchema>;

export const REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(replySchema);

export const CHANGE_REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(changeReplySchema);

export function parseReply(raw: string): Parsed<PeerReply> {
  return parseJson(anyReplySchema, raw);
}
