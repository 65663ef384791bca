// The 31 tools as they are listed. What they do is in handlers.ts, which loads the engine.
//
// They keep the arguments of the cross-review MCP server, and differ from it for these reasons:
// - Nobody approves what they have not read, so nothing is cut.
// - Silence is not agreement, so an objection outlasts its peer's absence, and a time-out blocks.
// - Nobody votes for another peer, so an ask that a judge finds addressed still waits for its asker's READY.
// - Models miscopy hashes, so the engine works out `evidence_sources`.
// - Any host can read a session, so secrets are masked. Only an awaited loop's `final_text` has them back.
// - The money is the user's, so `max_cost_usd` only lowers it, and a loop ends once a round can change nothing.
// - Nobody waits for a cancelled request, so that aborts its calls and closes its session.
//
// Accepted and ignored: `include_token_deltas`, `include_legacy`, `content_type`, `extension`, a judge's `round` and
// a cancel's `reason`.
import * as z from "zod";
import type { Tool, ToolSet } from "../tool";
import {
  caller,
  focus,
  identity,
  itemId,
  judging,
  loop,
  maybeSession,
  peer,
  preflight,
  round,
  session,
  text,
  uuid,
} from "./schemas";

const hints = (readOnlyHint: boolean, idempotentHint: boolean, openWorldHint: boolean, destructiveHint = false) => ({
  readOnlyHint,
  destructiveHint,
  idempotentHint,
  openWorldHint,
});
const READS = hints(true, true, false);
const CALLS_OUT = hints(false, false, true);
const CHANGES = hints(false, false, false);
const MENDS = hints(false, true, false);

const PREFLIGHT = "Check a task and a draft for claims that nothing supports. Free.";

export const CATALOG = {
  server_info: [READS, "The server's version, models, ceilings and set-up.", caller],
  runtime_capabilities: [READS, "The tools and abilities of this server.", caller],
  probe_peers: [hints(true, true, true), "Check each peer's key and model. Free.", caller],
  session_init: [CALLS_OUT, "Open an empty session.", { task: z.string().min(1), ...focus, ...caller }],
  session_list: [
    READS,
    "List sessions, last updated first.",
    {
      limit: z.int().min(1).max(100).default(25),
      offset: z.int().min(0).default(0),
      outcome_filter: z.enum(["all", "open", "converged", "aborted", "max-rounds"]).default("all"),
      detail: z.enum(["summary", "full"]).default("summary"),
    },
  ],
  session_read: [READS, "A whole session.", session],
  ask_peers: [CALLS_OUT, "One round of review of a draft, awaited. Unanimity closes the session. Costs money.", round],
  session_start_round: [CALLS_OUT, "ask_peers as a job. Follow it with session_poll.", round],
  run_until_unanimous: [CALLS_OUT, "Revise a text until the peers are unanimous, awaited. Costs money.", loop],
  session_start_unanimous: [
    CALLS_OUT,
    "run_until_unanimous as a job. Follow it with session_poll.",
    { ...maybeSession, ...loop },
  ],
  session_cancel_job: [
    MENDS,
    "Abort a running job, and close its session. For its petitioner.",
    { ...session, ...caller, job_id: uuid.optional(), reason: text(300).default("requester_requested") },
  ],
  session_recover_interrupted: [MENDS, "Reopen sessions whose process died. For the operator.", caller],
  session_poll: [
    READS,
    "Where a session and its jobs stand.",
    { ...session, detail: z.enum(["summary", "full"]).default("summary") },
  ],
  session_metrics: [READS, "Rounds, tokens, cost and failures, of one session or all.", maybeSession],
  session_peer_reliability_report: [READS, "Each peer's statuses, failures, time and cost.", maybeSession],
  session_doctor: [
    MENDS,
    "Find open, stale and blocked sessions.",
    {
      ...caller,
      limit: z.int().min(1).max(100).default(20),
      include_legacy: z.boolean().optional(),
      repair: z.boolean().optional(),
      include_terminal_findings: z.boolean().optional(),
    },
  ],
  session_events: [
    READS,
    "A session's events after since_seq.",
    {
      ...session,
      since_seq: z.int().min(0).default(0),
      limit: z.int().min(1).max(1000).default(200),
      include_token_deltas: z.boolean().default(false),
    },
  ],
  session_report: [READS, "Save and return a session's report, in Markdown.", session],
  session_check_convergence: [READS, "Whether a session has converged, and what blocks it.", session],
  session_preflight_check: [READS, PREFLIGHT, preflight],
  session_truthfulness_preflight_check: [READS, PREFLIGHT, preflight],
  session_attach_evidence: [
    CHANGES,
    "Attach verified evidence. For the operator; others pass `evidence` with a round.",
    {
      ...session,
      ...caller,
      label: text(120),
      content: text(2_000_000),
      content_type: text(120).default("text/plain"),
      extension: text(16).default("txt"),
    },
  ],
  session_evidence_checklist_update: [
    CHANGES,
    "Set the status of a peer's ask. For the operator.",
    {
      ...session,
      ...caller,
      item_id: itemId,
      status: z.enum(["open", "satisfied", "deferred", "rejected"]),
      note: text(2000).optional(),
    },
  ],
  session_evidence_judge_pass: [
    CHANGES,
    "Have one peer judge whether a draft answers open asks. For the operator. Costs money.",
    { ...judging, judge_peer: peer },
  ],
  session_evidence_judge_consensus_pass: [
    CHANGES,
    "The same with several judges, who must all agree. For the operator. Costs money.",
    { ...judging, judge_peers: z.array(peer).min(2).max(6) },
  ],
  session_judgment_precision_report: [
    READS,
    "Score shadow judgments by whether each ask came back.",
    { ...maybeSession, peer: peer.optional(), since: text(64).optional() },
  ],
  contest_verdict: [
    CHANGES,
    "Contest a closed session, once. Opens a linked one, and runs nothing. For its petitioner.",
    {
      ...session,
      ...caller,
      reason: text(4000),
      new_task: text(32_000),
      new_initial_draft: z.string().max(200_000).optional(),
      new_caller: identity.optional(),
    },
  ],
  regenerate_caller_tokens: [
    hints(false, false, false, true),
    "Replace every caller's token. For the operator.",
    caller,
  ],
  escalate_to_operator: [
    CHANGES,
    "Record that a session needs a person.",
    { ...session, ...caller, reason: text(1000), severity: z.enum(["info", "warning", "critical"]).default("warning") },
  ],
  session_sweep: [
    MENDS,
    "Close sessions that have been idle for a day or more. For the operator.",
    {
      ...caller,
      idle_minutes: z.number().min(1440).max(100_000).default(1440),
      outcome: z.enum(["aborted", "max-rounds"]).default("aborted"),
      reason: text(200).default("stale"),
      prune_corrupt: z.boolean().default(false),
      corrupt_min_age_days: z.int().min(1).max(365).default(30),
    },
  ],
  session_finalize: [
    MENDS,
    "Close an idle session. Only one that has converged can be closed as converged. For the operator.",
    {
      ...session,
      ...caller,
      outcome: z.enum(["converged", "aborted", "max-rounds"]),
      reason: z.string().max(200).optional(),
    },
  ],
} as const satisfies Record<string, [Tool["annotations"], string, z.ZodRawShape]>;

export type ToolName = keyof typeof CATALOG;
export const TOOL_NAMES = Object.keys(CATALOG) as ToolName[];

export const SESSION_TOOLS: ToolSet = {
  instructions:
    "Models of other vendors review a draft against its task. Pass your own peer id as `caller`. Read `converged`: a blocked review is no error.",
  tools: TOOL_NAMES.map((name) => {
    const [annotations, description, shape] = CATALOG[name];
    return {
      name,
      description,
      annotations,
      input: z.object({ ...shape, response_format: z.enum(["json", "markdown"]).default("json") }),
    };
  }),
};
