import * as z from "zod";
import { ASK_KINDS, type Ask, REPLY_STATUSES, SEVERITIES, type Severity, VOTES } from "../../../model/review";
import { jsonSchemaOf, list, oneOf, type Parsed, parseJson, text } from "./json";

const SEVERITY_WORDS: Record<Severity, RegExp> = {
  low: /^(low|nit|nitpick|minor|trivial|info|informational|note|style|suggestion|p3)$/,
  medium: /^(medium|moderate|warning|p2)$/,
  high: /^(high|major|important|error|p1)$/,
  critical: /^(critical|blocker|blocking|p0)$/,
};

const wordOf = (value: unknown): string => (typeof value === "string" ? value.trim().toLowerCase() : "");
const severityNamed = (word: unknown): Severity | undefined =>
  SEVERITIES.find((name) => SEVERITY_WORDS[name].test(wordOf(word)));

const ASK_WORDS: Record<string, Ask["kind"]> = {
  ...{ folder: "file", directory: "file", symbol: "definition", regex: "pattern", grep: "pattern" },
  ...{ use: "uses", usages: "uses", references: "uses", callers: "uses" },
};

const flag = z.preprocess((value) => value === true, z.boolean());
const textOrNull = z.preprocess((value) => (typeof value === "string" ? value : null), z.string().nullable());

const finding = z.object({
  // A word that is not known counts as the gravest, so that it lets nothing pass.
  severity: z.preprocess((word) => severityNamed(word) ?? "critical", z.enum(SEVERITIES)),
  title: text,
  detail: text,
  path: text,
  quote: text,
  fix: z.preprocess((value) => value ?? null, z.string().nullable()),
  outsideFocus: flag,
});
const voteOf = <const Votes extends readonly [string, ...string[]]>(votes: Votes) =>
  z.object({ finding: text, vote: oneOf(votes), reason: text, path: text, quote: text });

const replySchema = z.object({
  status: oneOf(REPLY_STATUSES),
  summary: text,
  findings: list(finding),
  evidence: list(z.object({ path: text, quote: text })),
  asks: list(
    z.object({
      kind: z.preprocess((word) => ASK_WORDS[wordOf(word)] ?? wordOf(word), z.enum(ASK_KINDS)),
      target: text,
      reason: text,
    }),
  ),
  votes: list(voteOf(["uphold", "reject", "fixed", "unsure"])),
});

const changeReplySchema = replySchema.extend({
  findings: list(finding.extend({ older: flag })),
  votes: list(
    voteOf(VOTES).extend({
      of: textOrNull,
      severity: z.preprocess((word) => severityNamed(word) ?? null, z.enum(SEVERITIES).nullable()),
    }),
  ),
  overview: z.preprocess((value) => (typeof value === "string" ? value : ""), z.string()),
});

const ruledReplySchema = changeReplySchema.extend({
  findings: list(finding.extend({ older: flag, rule: textOrNull })),
});

export type PeerReply = z.output<typeof ruledReplySchema>;

export const REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(replySchema);

export const CHANGE_REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(changeReplySchema);

/** For a change that review rules cover. */
export const RULED_REPLY_JSON_SCHEMA: Record<string, unknown> = jsonSchemaOf(ruledReplySchema);

/** The path in the prompts' example of a reply. */
export const EXAMPLE_PATH = "path/of/file";

/** A small model copies the example, and that is no finding. */
export function parseReply(raw: string): Parsed<PeerReply> {
  const parsed = parseJson(ruledReplySchema, raw);
  if ("unreadable" in parsed) return parsed;
  return parsed.reply.findings.some(({ path, title }) => path === EXAMPLE_PATH && title === "one line")
    ? { unreadable: "the reply repeats the example in the instructions" }
    : parsed;
}
