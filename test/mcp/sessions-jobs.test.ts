import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { keepUp } from "../../src/engine/app/sessions/upkeep";
import { Database } from "../../src/engine/store/database";
import {
  approve,
  assertHas,
  endOf,
  FLAWED,
  type Host,
  never,
  Office,
  SOUND,
  TASK,
  UNKNOWN_ID,
} from "../support/sessions";
import type { Json } from "../support/wires";
import { gate, until } from "../support/world";

const office = new Office();
const DAY_MS = 86_400_000;
const idsOf = (sessions: Json[]): string[] => sessions.map(({ session_id }) => session_id);

async function eventsOf(session_id: string): Promise<string[]> {
  return (await office.operator.call("session_events", { session_id })).events.map(({ type }: Json) => type);
}

/** A round in which all but codex have answered. */
async function stuckRound(host: Host, codex: Parameters<Office["script"]>[0]["codex"] = never): Promise<Json> {
  office.script({ codex });
  const started = await host.call("session_start_round", { task: TASK, draft: SOUND });
  const answers = async () => (await eventsOf(started.session_id)).filter((type) => type === "peer.call.completed");
  await until(async () => office.called.includes("codex") && (await answers()).length === 2);
  // A reply is stored a moment before its turn ends.
  const { session_id } = started;
  await until(async () => (await host.call("session_poll", { session_id })).in_flight.peers.length === 1);
  return started;
}

function alterStore(sql: string, ...values: (string | number)[]): void {
  const database = new Database(office.world.dataDir);
  database.run(sql, ...values);
  database.close();
}

function age(id: string, days: number): void {
  alterStore(
    "UPDATE events SET event = json_set(event, '$.at', (event ->> 'at') - ?) WHERE review_id = ?",
    days * DAY_MS,
    id,
  );
  alterStore("UPDATE reviews SET created_at = created_at - ? WHERE id = ?", days * DAY_MS, id);
}

// These two come first: after 30 seconds, a server recovers and sweeps by itself.
test("after a kill the job shows as failed, recovery calls nobody, and no reply is paid for twice", async () => {
  const { operator, claude } = office;
  const doomed = await office.host("claude");
  const { session_id } = await stuckRound(doomed);
  process.kill(doomed.agent.pid as number, "SIGKILL");
  const poll = await operator.settled(session_id);
  assert.deepEqual(
    [poll.jobs[0].status, poll.health.state, poll.needs_attention, poll.in_flight],
    ["failed", "stale", true, null],
  );
  assert.deepEqual(idsOf((await claude.call("session_doctor")).findings.stale_sessions), [session_id]);

  office.script({});
  const { recovered } = await operator.call("session_recover_interrupted");
  assert.deepEqual(
    [idsOf(recovered), endOf(recovered[0]), recovered[0].totals.cost.estimated],
    [[session_id], "open", true],
  );
  assert.deepEqual([await operator.call("session_recover_interrupted"), office.calls], [{ recovered: [] }, []]);
  await operator.refuses("session_finalize_outcome_mismatch", "session_finalize", { session_id, outcome: "converged" });
  assert.deepEqual([(await claude.ask({ session_id })).converged, office.called], [true, ["codex"]]);
});

test("idle sessions are found and swept, and a damaged one breaks no list", async () => {
  const { operator } = office;
  const [idle, broken] = [await operator.open(), await operator.open()];
  const altered = (await operator.call("session_init", { task: "Soon altered." })).session_id;
  age(idle, 2);
  age(broken, 31);
  alterStore("UPDATE events SET event = '{' WHERE review_id = ?", broken);
  alterStore("UPDATE blobs SET content = '{}' WHERE content LIKE '%Soon altered.%'");
  assert.ok(idsOf((await operator.call("session_list")).sessions).includes(idle));
  const { totals, findings, recommendations, cost_breakdown } = await operator.call("session_doctor", { repair: true });
  assert.deepEqual(
    [idsOf(findings.stale_sessions), findings.corrupt_sessions.sort()],
    [[idle], [broken, altered].sort()],
  );
  assert.deepEqual([totals.open, totals.corrupt], [findings.open_sessions.length, 2]);
  assert.deepEqual(cost_breakdown.total_cost_usd, (await operator.call("session_metrics")).total_cost.total_cost);
  assert.match(recommendations.join(), /session_sweep/);

  assert.deepEqual(await operator.call("session_sweep", { idle_minutes: 3 * 1440 }), []);
  const { swept, pruned_corrupt } = await operator.call("session_sweep", { prune_corrupt: true });
  assert.deepEqual([idsOf(swept), endOf(swept[0]), pruned_corrupt.removed], [[idle], "aborted stale", 1]);
  await operator.refuses("session_not_found", "session_read", { session_id: broken });
  office.world.engine.deleteReview(altered);
});

test("a job returns at once, and another process follows it to its end", async () => {
  const { operator, claude } = office;
  const { opened, open } = gate();
  const { session_id, job, poll_tool, events_tool } = await stuckRound(claude, { ...approve(), pause: opened });
  assert.deepEqual(
    [job.status, job.kind, poll_tool, events_tool],
    ["running", "ask_peers", "session_poll", "session_events"],
  );
  const during = await operator.call("session_poll", { session_id });
  assert.deepEqual(
    [during.in_flight.peers, during.active_round_number, during.health.state],
    [["codex"], 1, "running"],
  );
  const args = {
    session_id,
    task: TASK,
    draft: SOUND,
    outcome: "aborted",
    item_id: "ab",
    status: "open",
    reason: "r",
    new_task: "t",
  };
  await operator.refuses("background_job_already_running", "session_start_round", args);
  await claude.refuses("background_job_already_running", "ask_peers", args);
  await operator.refuses("cannot_finalize_in_flight_session", "session_finalize", args);
  await operator.refuses("evidence_checklist_update_in_flight", "session_evidence_checklist_update", args);
  await claude.refuses("cannot_contest_in_flight_session", "contest_verdict", args);

  open();
  const after = await operator.settled(session_id);
  assert.deepEqual(
    [endOf(after), after.latest_completed_round_number, after.needs_attention],
    ["converged unanimous_ready", 1, false],
  );
  assert.deepEqual(
    [after.jobs[0].status, after.jobs[0].result_summary],
    ["completed", { outcome: "converged", converged: true, rounds: 1 }],
  );
  assert.equal(after.latest_round.peers[0].text, undefined);
  assert.match(
    (await operator.call("session_poll", { session_id, detail: "full" })).latest_round.peers[0].text,
    /Looks good/,
  );
  const late = await claude.call("session_cancel_job", { session_id, job_id: job.job_id });
  assert.deepEqual(
    [late.requested, late.reason, late.terminal_job.job_id],
    [false, "job_already_terminal", job.job_id],
  );
  assert.equal((await claude.call("session_cancel_job", { session_id })).reason, "session_already_terminal");
});

test("a loop as a job gives its text by poll, and its events by page", async () => {
  const { claude } = office;
  const { session_id } = await claude.call("session_start_unanimous", { task: TASK, initial_draft: FLAWED });
  await claude.settled(session_id);
  assert.equal((await claude.call("session_poll", { session_id, detail: "full" })).final_text, SOUND);
  const paged: Json[] = [];
  for (let page: Json = { next_seq: 0, has_more: true }; page.has_more; paged.push(...page.events))
    page = await claude.call("session_events", { session_id, since_seq: page.next_seq, limit: 7 });
  assert.deepEqual(paged, (await claude.call("session_events", { session_id })).events);
  assert.deepEqual(
    paged.filter(({ type }) => !/^peer|revised/.test(type)).map(({ type, round = 0 }) => `${type} ${round}`),
    [
      "session.created 0",
      "round.started 1",
      "round.completed 1",
      "round.started 2",
      "round.completed 2",
      "session.finalized 2",
    ],
  );
  assert.equal(paged.filter(({ type }) => type === "peer.call.completed").length, office.calls.length);
});

test("another process cancels a job: its calls are aborted, and its session closed", async () => {
  const { operator, claude } = office;
  const { session_id, job } = await stuckRound(claude);
  const other = await operator.call("session_cancel_job", { session_id, job_id: UNKNOWN_ID });
  assert.deepEqual([other.requested, other.reason], [false, "no_running_job_matched"]);
  const { requested, matched_jobs } = await operator.call("session_cancel_job", { session_id });
  assert.deepEqual([requested, matched_jobs[0].job_id], [true, job.job_id]);
  await Promise.all(office.calls.map(({ closed }) => closed));
  const poll = await claude.settled(session_id);
  assert.deepEqual(
    [endOf(poll), poll.jobs[0].status, office.calls.length],
    ["aborted session_cancelled", "cancelled", 3],
  );
  assert.equal((await eventsOf(session_id)).at(-1), "session.cancelled");

  const idle = await claude.call("session_cancel_job", { session_id: await claude.open() });
  assert.deepEqual([idle.reason, idle.final_state.outcome], ["no_running_job_matched", null]);
});

test("MCP's own cancellation stops an awaited call", async () => {
  office.script({ all: never });
  const [session_id, stopper] = [await office.claude.open(), new AbortController()];
  const awaited = office.claude.call("ask_peers", { session_id, task: TASK, draft: SOUND }, stopper);
  await until(() => office.calls.length === 3);
  stopper.abort();
  await assert.rejects(awaited, /aborted/);
  await Promise.all(office.calls.map(({ closed }) => closed));
  await until(
    async () => endOf(await office.claude.call("session_read", { session_id })) === "aborted session_cancelled",
  );
});

test("an escalation blocks a session's health, in its own host's round and after another's", async () => {
  const { operator, claude } = office;
  const { opened, open } = gate();
  const { session_id } = await stuckRound(claude, { ...approve(), pause: opened });
  const own = await claude.call("escalate_to_operator", { session_id, reason: "It hangs.", severity: "critical" });
  assert.deepEqual(own.convergence_health, { state: "blocked", detail: "It hangs." });
  office.configure({ mcp: { wait_ms: 1 } });
  await operator.refuses("background_job_already_running", "escalate_to_operator", { session_id, reason: "Again." });
  office.configure({});
  const waiting = operator.call("escalate_to_operator", { session_id, reason: "Again." });
  open();
  const { operator_escalations } = await waiting;
  assert.deepEqual(
    operator_escalations.map(({ reason, severity }: Json) => `${severity} ${reason}`),
    ["critical It hangs.", "warning Again."],
  );
});

test("finalizing closes for good, and never makes an unapproved session converged", async () => {
  const { operator, claude } = office;
  const { session_id } = (await claude.ask({ draft: FLAWED })).session;
  for (const id of [session_id, await claude.open()])
    await operator.refuses("session_finalize_outcome_mismatch", "session_finalize", {
      session_id: id,
      outcome: "converged",
    });
  const closed = await operator.call("session_finalize", { session_id, outcome: "aborted", reason: "given_up" });
  assert.equal(endOf(closed), "aborted given_up");
  assert.deepEqual(await operator.call("session_finalize", { session_id, outcome: "aborted" }), closed);
  await operator.refuses("session_already_finalized", "session_finalize", { session_id, outcome: "converged" });
  const checked = await claude.call("session_check_convergence", { session_id });
  assertHas(checked, "convergence_health convergence_scope failed_attempts");
  assert.deepEqual([checked.outcome, checked.convergence.converged], ["aborted", false]);
});

test("a closed session is contested once, which opens a linked one and runs nothing", async () => {
  const { claude } = office;
  const { session_id } = (await claude.ask()).session;
  const args = { session_id, reason: "It omits the delay.", new_task: "Add the delay.", new_initial_draft: FLAWED };
  office.script({});
  await claude.refuses("identity_forgery_blocked", "contest_verdict", { ...args, new_caller: "operator" });
  const both = await Promise.allSettled(
    [claude, office.operator].map((host) => host.call("contest_verdict", { ...args, new_caller: "claude" })),
  );
  assert.match(
    both.flatMap((result) => ("reason" in result ? result.reason.message : [])).join(),
    /^session_already_contested/,
  );
  const [{ contested_meta, new_session_id }] = both.flatMap((result) => ("value" in result ? result.value : []));
  assert.deepEqual([contested_meta.outcome, contested_meta.contestation.new_session_id], ["converged", new_session_id]);
  const linked = await claude.call("session_read", { session_id: new_session_id });
  assert.deepEqual(
    [linked.contests_session_id, linked.task, linked.rounds, office.calls],
    [session_id, args.new_task, [], []],
  );
  await claude.call("session_start_unanimous", { session_id: new_session_id, task: args.new_task });
  assert.equal((await claude.settled(new_session_id)).rounds, 2);
});

test("metrics, reliability and the report add up what happened", async () => {
  const { claude } = office;
  const before = await claude.call("session_metrics");
  office.script({ deepseek: { status: 401 } });
  const { session_id } = (await claude.ask({ draft: FLAWED })).session;
  const { totals } = (await claude.ask({ session_id })).session;
  const own = await claude.call("session_metrics", { session_id });
  assert.deepEqual(own.sessions, { total: 1, converged: 1, aborted: 0, max_rounds: 0, unfinished: 0 });
  assert.deepEqual(
    [own.rounds, own.total_cost, own.total_usage, own.peer_failures],
    [2, totals.cost, totals.usage, { auth: 2 }],
  );
  assert.equal((await claude.call("session_metrics")).rounds, before.rounds + 2);
  const { codex, gemini, deepseek } = (await claude.call("session_peer_reliability_report", { session_id })).by_peer;
  assert.deepEqual(
    [codex.results_total, codex.ready, codex.not_ready, deepseek.failures_by_class],
    [2, 1, 1, { auth: 2 }],
  );
  assert.equal((codex.total_cost_usd + gemini.total_cost_usd).toFixed(6), totals.cost.total_cost.toFixed(6));

  const { path, markdown } = await claude.call("session_report", { session_id });
  assert.match(markdown, /Retries never end/);
  assert.deepEqual(
    [readFileSync(path, "utf8"), await claude.markdown("session_report", { session_id })],
    [markdown, markdown],
  );
  office.world.engine.deleteReview(session_id);
  assert.equal(existsSync(path), false);
});

test("the list is by last update, in pages and by outcome", async () => {
  const { operator } = office;
  const [first, second] = [await operator.open(), await operator.open()];
  await operator.call("session_finalize", { session_id: first, outcome: "max-rounds" });
  const { sessions, pagination } = await operator.call("session_list", { limit: 1, offset: 1 });
  assert.deepEqual([idsOf(sessions), sessions[0].outcome, sessions[0].task_preview], [[second], "open", TASK]);
  const { total } = (await operator.call("session_metrics")).sessions;
  assert.deepEqual(pagination, { total, returned: 1, offset: 1, limit: 1, has_more: total > 2 });
  const closed = await operator.call("session_list", { outcome_filter: "max-rounds", detail: "full" });
  assert.deepEqual([idsOf(closed.sessions), closed.sessions[0].task], [[first], TASK]);
});

test("the server's own upkeep aborts what has been idle for the user's stale hours", async () => {
  const ids = [await office.claude.open(), await office.claude.open()];
  office.configure({ sessions: { stale_hours: 72 } });
  for (const [index, id] of ids.entries()) age(id, 2 + 2 * index);
  await keepUp(office.world.engine.texts);
  const sessions = await Promise.all(ids.map((session_id) => office.claude.call("session_read", { session_id })));
  assert.deepEqual(sessions.map(endOf), ["open", "aborted stale_no_finalize_24h"]);
});
