import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { asking } from "../support/replies";
import { approve, careful, endOf, isJudging, isWriting, MEND, Office, OPENING, SOUND } from "../support/sessions";
import type { Behaviour } from "../support/vendors";
import type { Json } from "../support/wires";

const office = new Office();

const CLAIMING = `${SOUND}All 42 tests passed.\n`;
const RESULT = "Tests: 42 passed, 42 total";
const LOG = `$ npm test\n${RESULT}`;
const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");
const citing = (path: string): Behaviour =>
  approve({
    evidence: [
      { path: "draft", quote: OPENING },
      { path, quote: RESULT },
    ],
  });
const wants = (...targets: string[]): Behaviour =>
  asking(...targets.map((target): [string, string] => ["other", target]));
const judgment = (satisfied = true, confidence = "verified", quote = MEND): Behaviour => ({
  reply: { satisfied, confidence, rationale: "I looked.", quote },
});
const filesOf = ({ evidence_files }: Json): string[] =>
  evidence_files.map(
    ({ id, origin, verified, active }: Json) =>
      `${id} ${origin}${verified ? " verified" : ""}${active ? "" : " replaced"}`,
  );
const statusesOf = ({ evidence_checklist }: Json): string[] =>
  evidence_checklist.map(({ status, address_method }: Json) => [status, address_method].join(" ").trim());

/** A session in which codex has asked for these. */
async function asked(...targets: string[]): Promise<{ session_id: string; ids: string[] }> {
  office.script({ codex: wants(...targets) });
  const { session_id, evidence_checklist } = (await office.claude.ask()).session;
  return { session_id, ids: evidence_checklist.map(({ id }: Json) => id) };
}

test("a caller's evidence is unverified until two reviewers cite it, and citations are canonical", async () => {
  office.script({ codex: citing("E1") });
  const first = await office.claude.ask({ draft: CLAIMING, evidence: LOG });
  assert.deepEqual([first.converged, filesOf(first.session)], [false, ["E1 caller"]]);
  assert.match(first.round.convergence.reason, /no two reviewers have quoted/);
  for (const { prompt } of office.calls)
    assert.match(prompt, /E1, submitted by an agent, unverified.*quote it as well/);
  const [ofDraft, ofLog] = first.round.peers[0].structured.evidence_sources;
  assert.match(ofDraft, new RegExp(`^draft:1 sha256=[0-9a-f]{64} .*quote="${OPENING}"$`));
  assert.match(ofLog, new RegExp(`^E1 submitted evidence:2 sha256=${sha256(LOG)} .*quote="${RESULT}"$`));

  office.script({ codex: citing("E2"), gemini: citing("E2") });
  const { session, converged } = await office.claude.ask({
    session_id: first.session.session_id,
    draft: CLAIMING,
    evidence: `${LOG}\nDone.`,
  });
  assert.deepEqual([converged, filesOf(session)], [true, ["E1 caller replaced", "E2 caller verified"]]);
});

test("the operator's attachment needs no corroboration, and vouches for nothing else", async () => {
  const { operator, claude } = office;
  const session_id = await claude.open();
  await operator.call("session_attach_evidence", {
    session_id,
    label: "submitted evidence",
    content: "A style guide.",
  });
  const unrelated = await claude.ask({ session_id, draft: CLAIMING, evidence: LOG });
  assert.deepEqual([unrelated.converged, filesOf(unrelated.session)], [false, ["E1 operator verified", "E2 caller"]]);

  await operator.refuses("request_refused", "session_attach_evidence", {
    session_id,
    label: "all",
    content: "a line\n".repeat(280_000),
  });
  const { path, meta } = await operator.call("session_attach_evidence", {
    session_id,
    label: "test.log",
    content: LOG,
  });
  assert.deepEqual([path, meta.evidence_files[2].sha256], ["evidence/E3", sha256(LOG)]);
  assert.equal((await claude.ask({ session_id, draft: CLAIMING })).converged, true);
  assert.equal((await operator.ask({ draft: CLAIMING, evidence: LOG })).converged, true);
});

test("output pasted into the draft is a caller's evidence too, and a circle cannot corroborate it", async () => {
  const draft = `${CLAIMING}\`\`\`\n${LOG}\n\`\`\`\n`;
  const { converged, session } = await office.claude.ask({ draft });
  assert.deepEqual([converged, filesOf(session)], [false, ["E1 caller"]]);
  office.script({ all: citing("E1") });
  assert.equal((await office.claude.ask({ draft })).converged, true);
  office.script({});
  const circle = await office.claude.loop({ mode: "circular", initial_draft: CLAIMING, evidence: LOG });
  assert.deepEqual([endOf(circle.session), office.calls], ["aborted needs_evidence_preflight", []]);
});

test("an ask blocks, asked again or not, until its asker comes back ready", async () => {
  const { session_id, ids } = await asked("The limit's source", "A benchmark");
  assert.match(ids.join(), /^[0-9a-f]{16},[0-9a-f]{16}$/);
  office.script({ codex: wants("A benchmark") });
  const second = await office.claude.ask({ session_id, draft: `${SOUND}Second.` });
  assert.deepEqual([second.converged, statusesOf(second.session)], [false, ["not_resurfaced", "open"]]);
  const { peer, ask, first_round, last_round, round_count } = second.session.evidence_checklist[1];
  assert.deepEqual([peer, ask, first_round, last_round, round_count], ["codex", "A benchmark", 1, 2, 2]);
  office.script({ codex: { status: 401 } });
  assert.equal((await office.claude.ask({ session_id, draft: `${SOUND}Third.` })).converged, false);

  office.script({});
  const met = await office.claude.ask({ session_id, draft: `${SOUND}Fourth.`, caller_status: "NOT_READY" });
  assert.deepEqual(statusesOf(met.session), Array(2).fill("addressed requester_reverified"));
  office.script({ codex: wants("A benchmark") });
  const again = await office.claude.ask({ session_id, draft: `${SOUND}Fifth.` });
  assert.deepEqual(statusesOf(again.session), ["addressed requester_reverified", "open"]);
});

test("the operator sets an item aside and undoes it, however often it was asked", async () => {
  const { operator, claude } = office;
  office.script({ codex: asking(["other", "A benchmark"], ["search", "A benchmark"]) });
  const { session_id, evidence_checklist } = (await claude.ask()).session;
  const set = (status: string, item_id = evidence_checklist[0].id) =>
    operator.call("session_evidence_checklist_update", { session_id, item_id, status, note: "Seen." });
  const isClear = async () => (await claude.call("session_check_convergence", { session_id })).convergence.converged;
  await assert.rejects(set("satisfied", "abc"), /evidence_checklist_item_not_found: /);
  let from = "open";
  for (const status of ["satisfied", "deferred", "open", "rejected"]) {
    const { item, history_entry } = await set(status);
    assert.deepEqual(
      [item.status, history_entry.from, history_entry.to, await isClear()],
      [status, from, status, status !== "open"],
    );
    from = status;
  }
  assert.equal((await claude.call("session_poll", { session_id })).needs_attention, false);
  assert.equal(
    endOf(await operator.call("session_finalize", { session_id, outcome: "converged" })),
    "converged operator_finalized",
  );
  assert.match(await claude.markdown("session_report", { session_id }), /Override: codex's ask/);
});

test("too many asks abort a session, and a loop pays for nothing more", async () => {
  office.script({ gemini: wants(..."abcdefghi") });
  const { session } = await office.operator.loop({ initial_draft: SOUND });
  assert.deepEqual(
    [endOf(session), office.calls.filter(isWriting)],
    ["aborted evidence_checklist_contract_violation", []],
  );
  assert.equal(endOf((await office.claude.ask()).session), "aborted evidence_checklist_contract_violation");
});

test("a judge promotes only what it verifies by a quote, never its own ask, and four items a pass", async () => {
  const { operator, claude } = office;
  const { session_id, ids } = await asked(..."abcde");
  const pass = (judge_peer: string, rest = {}) =>
    operator.call("session_evidence_judge_pass", { session_id, judge_peer, draft: SOUND, ...rest });
  const reasonsOf = ({ skipped }: Json): string[] => skipped.map(({ reason }: Json) => reason);
  office.script({
    gemini: [
      judgment(),
      judgment(false),
      judgment(true, "inferred"),
      judgment(true, "verified", "Not in the draft."),
      { status: 400 },
    ],
  });
  assert.deepEqual([reasonsOf(await pass("codex")), office.calls], [Array(5).fill("self_judgment_forbidden"), []]);
  await assert.rejects(pass("claude"), /cannot judge/);

  const result = await pass("gemini");
  assert.deepEqual(
    [result.promoted.map(({ item_id }: Json) => item_id), result.judged_count, result.capped, result.mode],
    [[ids[0]], 4, true, "active"],
  );
  assert.deepEqual(reasonsOf(result), ["not_satisfied", "satisfied_but_unverified", "satisfied_but_unverified"]);
  assert.deepEqual(reasonsOf(await pass("gemini", { item_ids: [ids[4], ids[0]] })), ["judge_failed", "not_open"]);
  const judged = await claude.call("session_read", { session_id });
  assert.deepEqual(statusesOf(judged).slice(0, 2), ["addressed judge", "open"]);
  await operator.refuses("session_finalize_outcome_mismatch", "session_finalize", { session_id, outcome: "converged" });

  office.script({ codex: wants("a") });
  const { session, round } = await claude.ask({ session_id, draft: `${SOUND}More.` });
  assert.equal(statusesOf(session)[0], "open");
  assert.deepEqual(
    [round.peers[1].peer, round.peers[1].attempts, round.peers[1].decision_quality],
    ["gemini", 1, "clean"],
  );
  const inRounds = session.rounds
    .flatMap(({ peers }: Json) => peers)
    .reduce((sum: number, { cost }: Json) => sum + cost.total_cost, 0);
  assert.ok(session.totals.cost.total_cost > inRounds + 1e-6, "the judge's calls are in the total");
});

test("a consensus takes two judges besides the asker, who all agree", async () => {
  const { session_id, ids } = await asked("a", "b");
  const pass = (...judge_peers: string[]) =>
    office.operator.call("session_evidence_judge_consensus_pass", { session_id, judge_peers, draft: SOUND });
  office.script({ gemini: judgment(), deepseek: [judgment(), judgment(false)] });
  for (const judges of [
    ["codex", "gemini"],
    ["gemini", "gemini"],
  ])
    assert.deepEqual([(await pass(...judges)).skipped[0].reason, office.calls], ["too_few_independent_judges", []]);
  const { promoted, skipped, consensus_decisions } = await pass("codex", "gemini", "deepseek");
  assert.deepEqual([promoted[0].item_id, skipped], [ids[0], [{ item_id: ids[1], reason: "consensus_disagreement" }]]);
  assert.deepEqual(consensus_decisions[1], {
    item_id: ids[1],
    unanimous_verified_satisfied: false,
    per_peer_verdict: { gemini: "verified_satisfied", deepseek: "disagree" },
  });
});

test("shadow judgments change nothing, and are scored by whether the ask came back", async () => {
  const { operator, claude } = office;
  const { session_id } = await asked(..."abcd");
  office.script({
    gemini: (request) => (isJudging(request) ? judgment(request.nth < 3) : careful(request)),
    codex: wants("b", "c"),
  });
  const shadow = await operator.call("session_evidence_judge_pass", {
    session_id,
    judge_peer: "gemini",
    draft: SOUND,
    shadow_mode: true,
  });
  assert.deepEqual(
    [shadow.mode, shadow.promoted, shadow.shadow_decisions.map(({ would_promote }: Json) => would_promote)],
    ["shadow", [], [true, true, true, false]],
  );
  assert.deepEqual(statusesOf(await claude.call("session_read", { session_id })), Array(4).fill("open"));
  const report = (rest = {}) => claude.call("session_judgment_precision_report", { session_id, ...rest });
  assert.equal((await report()).by_judge_peer.gemini.precision, null);

  await claude.ask({ session_id, draft: `${SOUND}More.` });
  const { decisions_total, by_judge_peer } = await report();
  const { precision, recall, f1 } = by_judge_peer.gemini;
  assert.deepEqual([decisions_total, precision, recall, f1], [4, 1 / 3, 1 / 2, 2 / 5]);
  for (const filter of [{ peer: "deepseek" }, { since: "2999-01-01" }])
    assert.equal((await report(filter)).decisions_total, 0);
  await assert.rejects(report({ since: "lately" }), /invalid_since: /);
});
