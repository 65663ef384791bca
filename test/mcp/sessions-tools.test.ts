import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { version } from "../../package.json";
import { assertHas, endOf, FLAWED, Office, SOUND, TASK, UNKNOWN_ID } from "../support/sessions";
import { keyOf } from "../support/vendors";
import type { Json } from "../support/wires";
import { until } from "../support/world";

const office = new Office();

// An argument is name:type(bounds)=default, with ! if it is required.
const PEER = "codex|claude|gemini|deepseek|grok|perplexity";
const WHO = `caller:${PEER}|operator=operator`;
const [ID, MAYBE_ID] = ["session_id!:uuid", "session_id:uuid"];
const FOCUS = "review_focus:string(1..4000)";
const DETAIL = "detail:summary|full=summary";
const EFFORTS = PEER.split("|").map((peer) => `${peer}:none|minimal|low|medium|high|xhigh|max|ultra`);
const START = `${WHO} ${FOCUS} task!:string(1..32000) evidence:string(..200000) peers:[${PEER}](..6)=${PEER.split("|")}
  reasoning_effort_overrides:{${EFFORTS}}`;
const ROUND = `${START} ${MAYBE_ID} draft!:string(1..200000) caller_status:READY|NOT_READY|NEEDS_EVIDENCE=READY`;
const LOOP = `${START} initial_draft:string(..200000) lead_peer:${PEER} max_rounds:integer(1..1000)=8 max_cost_usd:number(>0..)
  allow_auto_extension:boolean=false until_stopped:boolean=false mode:ship|review|circular=ship`;
const CHECK = `${ID} ${WHO} task:string(1..32000) draft:string(1..200000) evidence:string(1..200000)`;
const JUDGE = `${ID} ${WHO} ${FOCUS} draft!:string(1..200000) item_ids:[hex(1..64)](..64) round:integer(1..10000) shadow_mode:boolean`;

/** The hints that are true (Read-only, Destructive, Idempotent, Open world), and the arguments but for the format. */
const TOOLS: Record<string, string> = {
  server_info: `RI ${WHO}`,
  runtime_capabilities: `RI ${WHO}`,
  probe_peers: `RIO ${WHO}`,
  session_init: `O ${WHO} ${FOCUS} task!:string(1..)`,
  session_list: `RI ${DETAIL} limit:integer(1..100)=25 offset:integer(0..)=0 outcome_filter:all|open|converged|aborted|max-rounds=all`,
  session_read: `RI ${ID}`,
  ask_peers: `O ${ROUND}`,
  session_start_round: `O ${ROUND}`,
  run_until_unanimous: `O ${LOOP}`,
  session_start_unanimous: `O ${LOOP} ${MAYBE_ID}`,
  session_cancel_job: `I ${ID} ${WHO} job_id:uuid reason:string(1..300)=requester_requested`,
  session_recover_interrupted: `I ${WHO}`,
  session_poll: `RI ${ID} ${DETAIL}`,
  session_metrics: `RI ${MAYBE_ID}`,
  session_peer_reliability_report: `RI ${MAYBE_ID}`,
  session_doctor: `I ${WHO} limit:integer(1..100)=20 include_legacy:boolean repair:boolean include_terminal_findings:boolean`,
  session_events: `RI ${ID} since_seq:integer(0..)=0 limit:integer(1..1000)=200 include_token_deltas:boolean=false`,
  session_report: `RI ${ID}`,
  session_check_convergence: `RI ${ID}`,
  session_preflight_check: `RI ${CHECK}`,
  session_truthfulness_preflight_check: `RI ${CHECK}`,
  session_attach_evidence: `- ${ID} ${WHO} label!:string(1..120) content!:string(1..2000000)
    content_type:string(1..120)=text/plain extension:string(1..16)=txt`,
  session_evidence_checklist_update: `- ${ID} ${WHO} item_id!:hex(1..64) status!:open|satisfied|deferred|rejected note:string(1..2000)`,
  session_evidence_judge_pass: `- ${JUDGE} judge_peer!:${PEER}`,
  session_evidence_judge_consensus_pass: `- ${JUDGE} judge_peers!:[${PEER}](2..6)`,
  session_judgment_precision_report: `RI ${MAYBE_ID} peer:${PEER} since:string(1..64)`,
  contest_verdict: `- ${ID} ${WHO} reason!:string(1..4000) new_task!:string(1..32000) new_initial_draft:string(..200000)
    new_caller:${PEER}|operator`,
  regenerate_caller_tokens: `D ${WHO}`,
  escalate_to_operator: `- ${ID} ${WHO} reason!:string(1..1000) severity:info|warning|critical=warning`,
  session_sweep: `I ${WHO} idle_minutes:number(1440..100000)=1440 outcome:aborted|max-rounds=aborted reason:string(1..200)=stale
    prune_corrupt:boolean=false corrupt_min_age_days:integer(1..365)=30`,
  session_finalize: `I ${ID} ${WHO} outcome!:converged|aborted|max-rounds reason:string(..200)`,
};

function typeOf(schema: Json): string {
  const { type, items, pattern, exclusiveMinimum } = schema;
  const least =
    exclusiveMinimum === undefined ? (schema.minimum ?? (schema.minLength || schema.minItems)) : `>${exclusiveMinimum}`;
  const most = schema.maximum ?? schema.maxLength ?? schema.maxItems;
  const bounds = least === undefined && most === undefined ? "" : `(${least ?? ""}..${most ?? ""})`;
  const matching = pattern && (new RegExp(pattern).test(UNKNOWN_ID) ? "uuid" : new RegExp(pattern).test("c0") && "hex");
  const nested = items ? `[${typeOf(items)}]` : type === "object" && `{${argumentsOf(schema)}}`;
  return `${schema.enum?.join("|") ?? (nested || matching || type)}${bounds}${"default" in schema ? `=${schema.default}` : ""}`;
}

function argumentsOf({ properties, required = [] }: Json): string[] {
  return Object.entries<Json>(properties).map(
    ([name, it]) => `${name}${required.includes(name) ? "!" : ""}:${typeOf(it)}`,
  );
}

function signatureOf({ annotations, inputSchema }: Json): string[] {
  const hints = ["readOnly", "destructive", "idempotent", "openWorld"].map((hint) =>
    annotations[`${hint}Hint`] === false ? "" : hint[0]?.toUpperCase(),
  );
  return [hints.join("") || "-", ...argumentsOf(inputSchema)].sort();
}

test("the 31 tools have the names, arguments and hints that clients know", async () => {
  const { tools } = await office.operator.agent.client.listTools();
  const expected = Object.entries(TOOLS).map(([name, signature]) => [
    name,
    [...signature.split(/\s+/), "response_format:json|markdown=json"].sort(),
  ]);
  assert.equal(expected.length, 31);
  assert.deepEqual(
    tools.map((tool) => [tool.name, signatureOf(tool)]),
    expected,
  );
});

test("server_info and runtime_capabilities describe the server, and show no secret", async () => {
  const result = await office.claude.agent.client.callTool({ name: "runtime_capabilities", arguments: {} });
  assert.deepEqual(Object.keys(result), ["content"]);
  const { name, tools, capabilities } = await office.claude.call("runtime_capabilities");
  assert.deepEqual([name, tools], ["cross-review", Object.keys(TOOLS)]);
  assertHas(capabilities, "durable_sessions async_jobs cancellation restart_recovery");

  const info = await office.claude.call("server_info");
  assertHas(info, "tools capabilities models config_load caller_tokens");
  assert.deepEqual(
    [info.version, info.data_dir, info.budget.max_session_cost_usd],
    [version, office.world.dataDir, 50],
  );
  assert.deepEqual([info.peer_enabled.gemini, info.peer_enabled.grok], [true, false]);
  assert.deepEqual(info.financial_controls, { paid_calls_ready: true, missing_variables: [] });
  for (const secret of [keyOf("codex"), ...Object.values(office.tokens())])
    assert.ok(!JSON.stringify(info).includes(secret));
});

test("probe_peers and session_init try each key, and pay for nothing", async (t) => {
  office.world.vendors.lookUpAnswers.gemini = { status: 401 };
  t.after(() => delete office.world.vendors.lookUpAnswers.gemini);
  const probed = await office.claude.call("probe_peers");
  assertHas(probed[0], "provider model latency_ms");
  assert.equal(
    probed.map(({ peer, available, auth_present }: Json) => `${peer} ${+available}${+auth_present}`).join(),
    "codex 11,claude 11,gemini 01,deepseek 11,grok 00,perplexity 00",
  );
  const session = await office.claude.call("session_init", { task: TASK, review_focus: "limits" });
  assert.deepEqual(
    [session.task, session.caller, session.review_focus, session.rounds],
    [TASK, "claude", "limits", []],
  );
  assert.equal(endOf(session), "open");
  assert.deepEqual(office.calls, []);
});

test("an unknown session has a code, ids take either case, and bad arguments are -32602", async () => {
  const { operator } = office;
  const rest = { task: TASK, draft: SOUND, reason: "r", new_task: "t", label: "l", content: "c", outcome: "aborted" };
  const more = { item_id: "ab", status: "open", judge_peer: "codex", judge_peers: ["codex", "gemini"] };
  for (const name of Object.keys(TOOLS).filter((tool) => TOOLS[tool]?.includes("session_id")))
    await operator.refuses("session_not_found", name, { ...rest, ...more, session_id: UNKNOWN_ID });
  const id = await operator.open();
  assert.equal((await operator.call("session_read", { session_id: id.toUpperCase() })).session_id, id);
  await operator.refuses("MCP error -32602", "session_read", { session_id: "../x" });
  await operator.refuses("MCP error -32602", "ask_peers", { task: TASK, draft: "x".repeat(200_001) });
});

test("Markdown results hold the same data, and none of it is markup", async () => {
  const task = "<img src=x> [click](https://example.com) **now**\n# Heading";
  const { session } = await office.claude.ask({ task });
  const { session_id } = session;
  const shown = await office.claude.markdown("session_read", { session_id });
  assert.match(shown, /^- \*\*outcome\*\*: converged$/m);
  for (const text of [shown, await office.claude.markdown("session_report", { session_id })]) {
    assert.match(text, /&lt;img src=x&gt;/);
    assert.doesNotMatch(text, /<img|\[click\]\(|\*\*now|^# Heading/m);
  }
});

test("only the operator, with its token, may use the operator's tools", async () => {
  const tokenless = await office.host("operator", { env: { CROSS_REVIEW_CALLER_TOKEN: "" } });
  const session_id = await office.claude.open();
  const args = {
    session_id,
    draft: SOUND,
    label: "l",
    content: "c",
    item_id: "ab",
    status: "open",
    outcome: "aborted",
  };
  const tools = `session_recover_interrupted session_attach_evidence session_evidence_checklist_update session_sweep
    session_evidence_judge_pass session_evidence_judge_consensus_pass session_finalize regenerate_caller_tokens session_doctor`;
  for (const name of tools.split(/\s+/)) {
    const all = { ...args, judge_peer: "codex", judge_peers: ["codex", "gemini"], repair: true };
    await office.claude.refuses("operator_authority_required", name, all);
    await tokenless.refuses("operator_authority_required", name, all);
    await office.claude.refuses("identity_forgery_blocked", name, { ...all, caller: "operator" });
  }
  await tokenless.refuses("operator_authority_required", "ask_peers", { task: TASK, draft: SOUND });

  // A peer needs no token to start, and its own to go on.
  const { session } = await tokenless.ask({ caller: "codex", draft: FLAWED });
  const again = { session_id: session.session_id, task: TASK, draft: SOUND, reason: "r", new_task: "t" };
  for (const name of [
    "ask_peers",
    "session_start_round",
    "session_start_unanimous",
    "session_cancel_job",
    "contest_verdict",
  ]) {
    await tokenless.refuses("session_owner_token_required", name, { ...again, caller: "codex" });
    await office.claude.refuses("session_owner_mismatch", name, again);
  }
  office.configure({ sessions: { require_token: true } });
  await tokenless.refuses("identity_forgery_blocked", "session_init", { task: TASK, caller: "codex" });
});

test("a client's name binds its host to that peer, whatever token it holds", async () => {
  const named = await office.host("operator", { name: "Claude-Code" });
  await named.refuses("identity_forgery_blocked", "session_sweep");
  await named.refuses("identity_forgery_blocked", "session_init", { task: TASK, caller: "codex" });
});

test("the first start writes private tokens, and regenerating makes every host's stale", async () => {
  const data = join(office.world.folder, "other");
  const first = join(data, "host-tokens.json");
  await office.host("claude", { env: { CROSS_REVIEW_DATA_DIR: data } });
  await until(() => statSync(first, { throwIfNoEntry: false }));
  const written = JSON.parse(readFileSync(first, "utf8"));
  assert.deepEqual([written.version, Object.keys(written.tokens).join("|")], [2, `${PEER}|operator`]);
  if (process.platform !== "win32") assert.equal(statSync(first).mode & 0o777, 0o600);

  const before = office.tokens();
  const result = await office.operator.call("regenerate_caller_tokens");
  assertHas(result, "ok file_path generated_at token_fingerprints");
  for (const [identity, token] of Object.entries(office.tokens())) {
    assert.notEqual(token, before[identity]);
    assert.ok(!JSON.stringify(result).includes(token.slice(0, 16)));
  }
  await office.operator.refuses("identity_forgery_blocked", "regenerate_caller_tokens");
  await office.claude.refuses("identity_forgery_blocked", "session_init", { task: TASK });
});
