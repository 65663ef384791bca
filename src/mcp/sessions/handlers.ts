import {
  identify,
  inline,
  openSession,
  Refusal,
  refusal,
  requireOperator,
  scheduleUpkeep,
  sessionNamed,
  UserError,
} from "../../engine";
import type { Outcome, Tool } from "../tool";
import { capabilities, probe, serverInfo } from "./about";
import { type CATALOG, SESSION_TOOLS, type ToolName } from "./catalog";
import type { Context } from "./context";
import { attach, checkPreflight, judge, updateItem } from "./evidence";
import { cancelJob, contest, escalate, finalize, recover, sweep } from "./lifecycle";
import { checkConvergence, events, list, poll } from "./reading";
import type { Args } from "./schemas";
import { sessionOf } from "./session";
import { askPeers, runUntilUnanimous, startJob } from "./starters";
import { doctor, metrics, precision, reliability } from "./statistics";

const HANDLERS: { [Name in ToolName]: (args: Args<(typeof CATALOG)[Name][2]>, context: Context) => unknown } = {
  server_info: (_args, context) => serverInfo(context),
  runtime_capabilities: capabilities,
  probe_peers: (_args, context) => probe(context),
  async session_init({ task, review_focus: focus, caller }, context) {
    identify(context, caller);
    const [review, probed] = await Promise.all([openSession(context, caller, { task, focus }), probe(context)]);
    return { ...sessionOf(context.texts, review), capability_snapshot: probed };
  },
  session_list: list,
  session_read: ({ session_id }, context) => sessionOf(context.texts, sessionNamed(context, session_id)),
  ask_peers: askPeers,
  session_start_round: startJob,
  run_until_unanimous: runUntilUnanimous,
  session_start_unanimous: startJob,
  session_cancel_job: cancelJob,
  session_recover_interrupted: recover,
  session_poll: poll,
  session_metrics: metrics,
  session_peer_reliability_report: reliability,
  session_doctor: doctor,
  session_events: events,
  session_report: ({ session_id }, context) => ({
    session_id,
    ...context.texts.saveReport(sessionNamed(context, session_id).id),
  }),
  session_check_convergence: checkConvergence,
  session_preflight_check: checkPreflight,
  session_truthfulness_preflight_check: checkPreflight,
  session_attach_evidence: attach,
  session_evidence_checklist_update: updateItem,
  session_evidence_judge_pass: (args, context) => judge(args, [args.judge_peer], context),
  session_evidence_judge_consensus_pass: (args, context) => judge(args, args.judge_peers, context),
  session_judgment_precision_report: precision,
  contest_verdict: contest,
  regenerate_caller_tokens({ caller }, context) {
    requireOperator(context, caller);
    const { tokens } = context.texts;
    const { generatedAt, fingerprints } = tokens.regenerate();
    return { ok: true, file_path: tokens.file, generated_at: generatedAt, token_fingerprints: fingerprints };
  },
  escalate_to_operator: escalate,
  session_sweep: sweep,
  session_finalize: finalize,
};

/** The same data as nested lists, in which nothing is markup. */
function markdownOf(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return ` ${inline(String(value))}`;
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  const name = (key: string): string =>
    Array.isArray(value) ? String(Number(key) + 1) : /^\w+$/.test(key) ? key : inline(key);
  return (
    entries.map(([key, inner]) => `\n${indent}- **${name(key)}**:${markdownOf(inner, `${indent}  `)}`).join("") ||
    " none"
  );
}

async function handle(name: ToolName, args: { response_format: string }, context: Context): Promise<Outcome> {
  scheduleUpkeep(context.texts);
  try {
    const result = await (HANDLERS[name] as (args: unknown, context: Context) => unknown)(args, context);
    if (args.response_format === "json") return { text: JSON.stringify(result) };
    return {
      text: name === "session_report" ? (result as { markdown: string }).markdown : `${markdownOf(result).trim()}\n`,
    };
  } catch (error) {
    // Every refusal begins with a code.
    if (error instanceof UserError && !(error instanceof Refusal)) throw refusal("request_refused", error.message);
    throw error;
  }
}

export const SESSION_HANDLERS: Tool[] = SESSION_TOOLS.tools.map((listed) => ({
  ...listed,
  run: (args, context) =>
    handle(listed.name as ToolName, args as { response_format: string }, { ...context, texts: context.engine.texts }),
}));
