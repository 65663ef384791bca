import assert from "node:assert/strict";
import { test } from "node:test";
import { asking, ready } from "../support/replies";
import {
  approve,
  assertHas,
  careful,
  endOf,
  FLAW,
  FLAWED,
  isWriting,
  MEND,
  Office,
  OPENING,
  object,
  rewrite,
  SOUND,
  TASK,
} from "../support/sessions";
import { keyOf, type Received } from "../support/vendors";
import type { Json } from "../support/wires";

const office = new Office();
const writers = (): string[] => office.calls.filter(isWriting).map(({ peer }) => peer);
/** Keeps the flaw, and never gives the same text twice. */
const fiddling = (request: Received) =>
  isWriting(request) ? rewrite(`${FLAWED}Note ${request.nth} of ${request.peer}.`) : object();

test("ask_peers stays open on an objection, and closes on unanimity", async () => {
  const { claude } = office;
  const first = await claude.ask({ draft: FLAWED, peers: ["codex"] });
  const { session_id } = first.session;
  assert.deepEqual(office.called, ["codex", "deepseek", "gemini"]);
  assert.match(first.notices.join(), /peers is ignored/);
  assert.deepEqual(
    [first.converged, endOf(first.session), first.session.convergence_health.state],
    [false, "open", "blocked"],
  );
  assert.deepEqual(first.round.convergence.not_ready_peers, ["codex", "gemini", "deepseek"]);
  assert.match(first.round.peers[0].structured.caller_requests[0], /Retries never end/);

  const { session, round, converged } = await claude.ask({ session_id });
  assert.deepEqual([converged, endOf(session), round.round], [true, "converged unanimous_ready", 2]);
  assertHas(
    session,
    `version created_at updated_at task caller totals convergence_health convergence_scope evidence_checklist
    evidence_files failed_attempts operator_escalations`,
  );
  assertHas(round, "started_at completed_at caller_status rejected");
  assertHas(
    round.peers[0],
    `provider model model_reported model_match status raw_status text usage cost latency_ms attempts
    parser_warnings decision_quality`,
  );
  assertHas(round.peers[0].structured, "status summary confidence evidence_sources caller_requests follow_ups");
  assert.ok(session.totals.cost.total_cost > 0);
  assert.deepEqual(await claude.call("session_read", { session_id }), session);
  await claude.refuses("session_already_finalized", "ask_peers", { session_id, task: TASK, draft: SOUND });
});

test("a caller that is not ready blocks, and the same draft is not paid for twice", async () => {
  const { session, converged } = await office.claude.ask({ caller_status: "NOT_READY" });
  assert.deepEqual([converged, office.calls.length], [false, 3]);
  assert.equal((await office.claude.ask({ session_id: session.session_id })).converged, true);
  assert.equal(office.calls.length, 3);
});

test("a peer that is turned away is skipped while two voters remain, and any other failure blocks", async () => {
  const cases: [scripts: object, converged: boolean, failure: string, list: string][] = [
    [{ codex: { status: 401 } }, true, "auth", "skipped_peers"],
    [{ codex: { status: 429 }, gemini: { status: 401 } }, false, "rate_limit", "skipped_peers"],
    [{ codex: { ...approve(), model: "gpt-4o-mini" } }, false, "silent_model_downgrade", "rejected_peers"],
    [{ codex: { reply: "Fine by me." } }, false, "unparseable_after_recovery", "rejected_peers"],
    [{ codex: ready("A sentence that is not there.", "draft") }, false, "schema", "rejected_peers"],
  ];
  for (const [scripts, expected, failure, list] of cases) {
    office.script(scripts);
    const { converged, round } = await office.claude.ask();
    assert.deepEqual(
      [converged, round.rejected[0].failure_class, round.convergence[list][0]],
      [expected, failure, "codex"],
    );
    assertHas(round.rejected[0], "peer provider model message retryable attempts latency_ms");
  }
});

test("an objection survives its peer's being skipped", async () => {
  office.script({ all: approve(), codex: object() });
  const { session_id } = (await office.claude.ask({ draft: FLAWED })).session;
  office.script({ all: approve(), codex: { status: 429 } });
  for (const draft of [FLAWED, `${FLAWED}One more line.`, SOUND]) {
    const { converged, round } = await office.claude.ask({ session_id, draft });
    assert.equal(converged, false);
    assert.match(round.convergence.blocking_details.join(), /codex.*F1/);
  }
});

test("a draft of 200,000 characters and an attachment of 150,000 are read to their ends", async () => {
  const filler = (length: number, end: string): string =>
    `${`${OPENING}\n`.repeat(length / 20).slice(0, length - end.length - 1)}\n${end}`;
  const [draft, content] = [filler(200_000, FLAW), filler(150_000, "The last line of the log.")];
  const session_id = await office.claude.open();
  await office.operator.call("session_attach_evidence", { session_id, label: "log", content });
  assert.equal((await office.claude.ask({ session_id, draft })).converged, false);
  assert.equal(office.calls.filter(({ prompt }) => prompt.includes(draft) && prompt.includes(content)).length, 3);
});

test("ship: a lead drawn at random revises, does not vote, and is never the caller", async () => {
  const { session, final_text, converged, rounds, notices } = await office.claude.loop({ lead_peer: "claude" });
  const { petitioner, lead_peer, reviewer_peers } = session.convergence_scope;
  assert.deepEqual([converged, endOf(session), rounds, final_text], [true, "converged unanimous_ready", 2, SOUND]);
  assert.deepEqual([petitioner, [lead_peer, ...reviewer_peers].sort()], ["claude", ["codex", "deepseek", "gemini"]]);
  assert.deepEqual([writers(), office.called.filter((peer) => peer === lead_peer)], [[lead_peer], [lead_peer]]);
  assert.match(notices.join(), /lead_peer is ignored/);
});

test("the operator's lead is the one it names, else codex, else one that can be spared", async () => {
  const { operator } = office;
  const written = await operator.loop({ initial_draft: undefined, lead_peer: "gemini" });
  assert.deepEqual([written.converged, written.final_text.trim(), writers()], [true, SOUND.trim(), ["gemini"]]);
  assert.equal((await operator.loop({ initial_draft: SOUND })).session.convergence_scope.lead_peer, "codex");

  office.script({ all: approve(), codex: careful });
  const { session_id } = (await operator.ask({ draft: FLAWED })).session;
  office.script({});
  await operator.call("session_start_unanimous", { session_id, task: TASK, initial_draft: SOUND });
  assert.equal(endOf(await operator.settled(session_id)), "converged unanimous_ready");
});

test("a start that is refused leaves no open session behind", async () => {
  const open = async () => (await office.operator.call("session_list", { outcome_filter: "open" })).pagination.total;
  const before = await open();
  await office.operator.refuses("request_refused", "run_until_unanimous", { task: TASK, lead_peer: "grok" });
  office.configure({ peers: ["claude"] });
  await office.claude.refuses("no_eligible_reviewer_peers", "ask_peers", { task: TASK, draft: SOUND });
  assert.deepEqual([await open(), office.calls], [before, []]);
});

test("a lead that twice gives nothing, a review or invented results aborts the session", async () => {
  const verdict = `NOT_READY: ${OPENING} ${MEND}`;
  const cases = {
    lead_empty_revision_repeated: rewrite(""),
    lead_meta_review_drift: rewrite(verdict),
    lead_fabrication_repeated: rewrite(`${SOUND}All 212 tests passed at commit 3fa9c1d7.`),
    lead_failed: { status: 400 },
  };
  for (const [reason, codex] of Object.entries(cases)) {
    office.script({ codex });
    const { session, final_text } = await office.operator.loop();
    assert.deepEqual([endOf(session), final_text], [`aborted ${reason}`, FLAWED]);
  }
  office.script({ codex: rewrite(verdict) });
  const { converged, final_text } = await office.operator.loop({ mode: "review" });
  assert.deepEqual([converged, final_text.trim()], [true, verdict]);
});

test("a loop ends at max_rounds, or without it at the user's limit", async () => {
  office.script({ all: fiddling });
  office.configure({ budget: { default_max_rounds: 2 } });
  for (const [max_rounds, expected] of [
    [1, 1],
    [undefined, 2],
  ]) {
    const { session, rounds } = await office.claude.loop({ max_rounds });
    assert.deepEqual([endOf(session), rounds], ["max-rounds max_rounds_without_unanimity", expected]);
  }
});

test("allow_auto_extension adds two rounds while only asks are left, and they change", async () => {
  office.script({
    all: (request) => (isWriting(request) ? rewrite(`${SOUND}Detail ${request.nth}.`) : approve()),
    gemini: ({ nth }) => asking(["other", `Source ${nth}`]),
  });
  assert.equal(
    (await office.operator.loop({ initial_draft: SOUND, max_rounds: 1, allow_auto_extension: true })).rounds,
    3,
  );
});

test("circular: each turn is a round, until a full rotation changes nothing", async () => {
  const { session, final_text, rounds } = await office.claude.loop({ mode: "circular" });
  assert.deepEqual([endOf(session), final_text, rounds], ["converged circular_full_rotation_no_change", SOUND, 4]);
  assert.deepEqual([writers(), office.calls.length], [["codex", "gemini", "deepseek", "codex"], 4]);
});

test("a circle is bounded by rotations, and needs two peers that answer", async () => {
  const circle = async (): Promise<[string, number]> => {
    const { session, rounds } = await office.claude.loop({ mode: "circular" });
    return [endOf(session), rounds];
  };
  office.script({ all: fiddling });
  office.configure({ budget: { circular_max_rotations: 1, default_max_rounds: 2 } });
  assert.deepEqual(await circle(), ["max-rounds circular_max_rotations_exceeded", 3]);
  office.configure({});
  office.script({ all: { status: 401 }, gemini: careful });
  assert.equal((await circle())[0], "aborted circular_rotation_too_small");
  office.configure({ peers: ["claude", "codex"] });
  assert.deepEqual(await circle(), ["aborted circular_rotation_too_small", 0]);
});

test("secrets reach no peer and no record, and come back only in the caller's own text", async () => {
  const secret = ["ghp", "x7Kq2mZp9Lw4Rt8Vb3Nc6Hy1Df5Gs0Ja2Ue4"].join("_");
  const all = [secret, keyOf("gemini"), office.tokens().claude as string];
  const line = `Use ${all.join(" or ")} here.`;
  const loop = await office.claude.loop({
    task: `${TASK} ${line}`,
    review_focus: line,
    evidence: line,
    initial_draft: `${FLAWED}${line}`.replaceAll("\n", "\r\n"),
  });
  assert.deepEqual([loop.converged, loop.final_text], [true, `${SOUND}${line}`]);

  const { session, notices } = await office.claude.ask({ draft: `The tests passed with ${all.join(" and ")}` });
  const { session_id } = session;
  await office.claude.call("escalate_to_operator", { session_id, reason: line });
  const records: Json[] = [loop.session, notices, office.calls.map(({ prompt }) => prompt)];
  for (const id of [session_id, loop.session.session_id])
    for (const tool of ["session_read", "session_events", "session_report", "session_poll"])
      records.push(await office.claude.call(tool, { session_id: id, detail: "full" }));
  for (const value of all) assert.ok(!JSON.stringify(records).includes(value));
});
