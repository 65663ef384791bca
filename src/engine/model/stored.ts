// The form in which events are stored and exported. A released event keeps its fields for good: new facts come as new
// events or optional fields.

import * as z from "zod";
import type { ReviewEvent } from "./events";

const text = z.string();
const texts = z.array(text);
const number = z.number();
const flag = z.boolean();
const maybeText = text.nullable();

const eventOf = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const severity = z.enum(["critical", "high", "medium", "low"]);
const replyStatus = z.enum(["READY", "NOT_READY", "NEEDS_EVIDENCE"]);
const lack = z.object({ ceiling: z.enum(["review", "day"]), unit: z.enum(["money", "calls"]), needed: number });
const problem = z.object({ kind: text, message: text, lack: lack.optional(), flaw: text.optional() }).nullable();
const decision = z.object({
  verdict: z.enum(["approved", "changes_requested", "undecided"]),
  reasons: texts,
  nextSteps: z.array(z.object({ action: text, text })),
});

const anchor = z.object({
  ...{ path: text, side: z.enum(["new", "old", "header"]), line: number, endLine: number, oldLine: number.nullable() },
  ...{ inChange: flag, places: number, evidence: maybeText, sha256: text, code: text.optional() },
});
const citation = z.object({ path: text, quote: text, anchor: anchor.nullable(), problem: maybeText });
const site = z.object({
  side: z.enum(["new", "old"]),
  above: texts,
  below: texts,
  lines: texts.optional(),
  resemblesBase: flag.optional(),
});
const claim = z.object({
  ...{ by: text, snapshot: text, shard: number, round: number.optional(), severity, title: text, detail: text },
  ...{ fix: maybeText, citation, outsideFocus: flag, outOfScope: flag, dormant: flag, codeChanged: flag },
  state: z.enum(["open", "withdrawn", "fixed"]),
  site: site.extend({ beside: site.optional() }).optional(),
  fileUnchanged: flag.optional(),
  older: flag.optional(),
  withheld: z.enum(["detail", "title"]).optional(),
  blocksFrom: severity.optional(),
  rule: z.object({ path: maybeText, quote: text }).optional(),
  fixedBy: z.object({ path: text, quote: text }).optional(),
});
const vote = z.object({
  peer: text,
  round: number,
  vote: z.enum(["uphold", "reject", "fixed", "unsure", "duplicate"]),
  reason: text,
  citation,
  of: text.optional(),
  severity: severity.optional(),
});
const mark = z.enum(["real", "noise", "wont_fix"]);
const replier = z.enum(["user", "agent", "lead"]);
const passage = z.object({
  ...{ path: text, quote: text, sha256: text, places: number },
  ...{ site: site.optional(), inDiff: flag.optional(), isProof: flag.optional() },
});
const memory = z.object({
  id: text,
  kind: z.enum(["dismissed", "withdrawn"]),
  reason: text,
  passages: z.array(passage),
});
const findings = z.array(
  z.object({
    ...{ id: text, origin: text, claims: z.array(claim), votes: z.array(vote), dismissal: maybeText },
    ...{ mark: z.object({ kind: mark, reason: text, at: number }).nullable(), settled: flag, carried: flag },
    replies: z.array(z.object({ by: replier, from: text.optional(), text, round: number })).optional(),
    memory: memory.optional(),
  }),
);
const answer = z.union([z.object({ evidence: text }), z.object({ declined: text })]);
const askKind = z.enum(["file", "definition", "uses", "search", "pattern", "check", "other"]);
const asks = z.array(
  z.object({
    ...{ id: text, peer: text, shard: number, kind: askKind, target: text },
    ...{ reason: text, state: z.enum(["open", "satisfied", "waived"]), answers: z.array(answer) },
    carried: flag.optional(),
  }),
);
const evidence = z.object({
  ...{
    id: text,
    origin: z.enum(["repository", "engine", "editor", "user", "agent"]),
    name: text,
    note: text,
    sha256: text,
  },
  ...{
    bytes: number,
    excerpts: z.array(z.object({ path: text, line: number, count: number })).nullable(),
    forAll: flag,
    shard: number.optional(),
  },
});
const checkState = z.enum(["waiting", "running", "passed", "failed", "unfinished"]);
const check = z.object({ command: text, state: checkState, detail: text, evidence: maybeText });
const seats = z.array(
  z.object({
    peer: text,
    kind: z.enum(["api", "endpoint", "cli", "editor"]),
    model: text,
    vendor: maybeText,
    host: text,
    required: flag,
  }),
);

const file = z.object({
  ...{ path: text, oldPath: maybeText, change: z.enum(["added", "modified", "deleted", "renamed"]), sent: flag },
  ...{ reason: maybeText, form: text.optional(), unread: flag, added: number, removed: number, version: maybeText },
});
const snapshot = z.object({
  ...{ id: text, blob: text, scope: text, branch: maybeText, base: maybeText, head: maybeText.optional() },
  ...{ manifest: z.array(file), shards: number, maskedSecrets: number, notes: texts.optional() },
});
const pull = z.object({
  ...{ number, project: text, url: text },
  ...{ state: z.enum(["open", "closed", "merged"]), into: text, trunk: text },
});
const target = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("current"), base: text.optional() }),
  z.object({ kind: z.literal("staged") }),
  z.object({ kind: z.literal("range"), base: text.optional(), head: text, pull: pull.optional() }),
  z.object({ kind: z.literal("commit"), ref: text }),
  z.object({ kind: z.literal("patch"), name: text }),
  z.object({ kind: z.literal("document"), file: text, parent: maybeText }),
  z.object({ kind: z.literal("text") }),
]);
const policy = z.object({
  ...{ allowedVendors: texts.nullable(), requiredPeers: texts, exclude: texts },
  ...{ maxCostUsd: number.nullable(), maxDailyCostUsd: number.nullable(), independentVendors: number.nullish() },
  blockingSeverity: severity.nullish(),
  falseSecrets: z.array(z.object({ value: text, sha256: text, path: text }).partial()),
});
const terms = z.object({
  ...{ author: maybeText, independentVendors: number.optional(), blockingSeverity: severity, focus: maybeText, policy },
  ...{ stricter: z.array(z.object({ severity, paths: texts })).optional(), rules: texts.optional() },
  ...{ ofText: flag.optional(), spec: z.object({ path: text, file: text, identity: text }).optional() },
});

const turn = z.object({ snapshot: text, round: number, peer: text, shard: number });
const key = turn.extend({ stage: number, attempt: number });
const usage = z.object({
  ...{ input: number, cacheRead: number, cacheWrite: number, output: number, reasoning: number },
  reportedUsd: number.optional(),
});
const ceilings = z.object({
  review: number,
  day: number,
  calls: z.object({ review: number, day: number }),
  savedReview: number.optional(),
});

/** For the events of protocols. */
export const STORED_PARTS = {
  text,
  texts,
  number,
  flag,
  maybeText,
  eventOf,
  replyStatus,
  problem,
  decision,
  citation,
  findings,
  snapshot,
};

const anyEvent = () =>
  z.discriminatedUnion("type", [
    eventOf("review_started", {
      ...{ id: text, protocol: text, byAgent: flag.optional(), asCase: flag.optional(), thread: maybeText },
      subject: z.object({ root: maybeText, target, paths: texts, prefix: text }),
      ...{
        continues: texts,
        fingerprint: text,
        variant: text.optional(),
        copyOf: text.optional(),
        failedChecks: texts.optional(),
        terms,
        snapshot,
        findings,
        asks,
      },
      ...{ evidence: z.array(evidence), checks: z.array(check), shelved: findings.optional() },
      gone: z.array(z.object({ id: text, title: text, path: text })).optional(),
      ...{ waivedFiles: texts.optional(), failedBefore: seats.optional() },
    }),
    eventOf("run_started", { seats, ceilings: ceilings.nullable(), maxRounds: number }),
    eventOf("turns_opened", {
      turns: z.array(z.object({ key: turn, message: maybeText, briefMessage: maybeText, told: texts })),
    }),
    eventOf("turn_softened", { turn }),
    eventOf("call_started", {
      key,
      model: text,
      effort: maybeText,
      reserved: number,
      subscription: flag,
      charge: text,
    }),
    eventOf("call_finished", {
      key,
      result: z.object({
        ...{ servedModel: maybeText, vendor: maybeText, usage: usage.nullable(), cost: number, estimated: flag },
        ...{ free: flag, reply: maybeText, problem },
      }),
    }),
    eventOf("reply_checked", {
      ...{
        turn,
        asks,
        claims: z.array(z.object({ finding: text, claim })),
        votes: z.array(z.object({ finding: text, vote })),
      },
      reply: z.object({
        stage: number,
        status: replyStatus.nullable(),
        summary: text,
        overview: text.optional(),
        evidence: z.array(citation),
        cited: flag,
        flaws: texts,
      }),
    }),
    eventOf("reply_answered", { turn, stage: number, message: text, told: texts }),
    eventOf("turn_ended", { turn, problem }),
    eventOf("findings_merged", { groups: z.array(z.object({ id: text, from: texts })) }),
    eventOf("evidence_added", { evidence }),
    eventOf("ask_answered", { ask: text, answer }),
    eventOf("check_updated", { index: number, check, inputs: text.optional() }),
    eventOf("finding_dismissed", { finding: text, reason: text }),
    eventOf("finding_remembered", { finding: text, memory }),
    eventOf("findings_recalled", { findings }),
    eventOf("finding_reopened", { finding: text, undone: texts }),
    eventOf("finding_marked", { finding: text, kind: mark, reason: text }),
    eventOf("finding_replied", { finding: text, by: replier, from: text.optional(), text }),
    eventOf("ask_waived", { ask: text }),
    eventOf("file_waived", { path: text }),
    eventOf("peer_excused", { peer: text }),
    eventOf("document_moved", { file: text, thread: maybeText }),
    eventOf("run_stopped", { stop: z.object({ kind: text, message: text, lack: lack.optional() }) }),
    eventOf("run_ended", { decision }),
  ]);

type Filled<T> = T extends (infer Item)[]
  ? Filled<Item>[]
  : T extends object
    ? { [Key in keyof T]-?: Filled<T[Key]> }
    : T;

/** Compiles only while the engine's type still has every stored field, under its stored name. Made when first used. */
export const storedAs =
  <Model>() =>
  <Schema extends z.ZodType>(
    make: (() => Schema) & (Filled<Model> extends Filled<z.infer<Schema>> ? unknown : never),
  ): z.ZodType =>
    z.lazy(make);

export const STORED_EVENT = storedAs<ReviewEvent>()(anyEvent);
