// Who is asked, what they see, and what their quotes are worth.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ApiPeerId, SpecRequest } from "../../src/engine";
import { assertAll } from "../support/assert-all";
import {
  type Asked,
  amended,
  audited,
  callsFor,
  contradiction,
  FAULTY_LINE,
  FAULTY_SPEC,
  findingStatusesIn,
  gap,
  outcome,
  type Part,
  parts,
  pipelineScript,
  REJECTION,
  raises,
  reviewSpec,
  SOUND_SPEC,
  settled,
  settles,
  specRequest,
  votes,
  worldWithSpec,
} from "../support/specs";
import { statuses, until, type World } from "../support/world";

const THREE: ApiPeerId[] = ["codex", "claude", "gemini"];
const peersOf = (calls: Asked[]): string => [...new Set(calls.map(({ call }) => call.peer))].sort().join("+");
const audits = (world: World): Asked[] =>
  (["audit", "verify", "final audit"] as const).flatMap((task) => callsFor(world, task));

for (const [request, auditors, settler] of [
  [{}, "claude+codex", "gemini"],
  [{ author: "codex" }, "claude+gemini", "codex"],
  [{ author: "codex", settler: "claude" }, "gemini", "claude"],
  [{ author: "grok", peers: "codex,claude" }, "codex", "claude"],
] as [Partial<SpecRequest>, string, string][]) {
  test(`with ${JSON.stringify(request)}, ${auditors} audit and ${settler} settles`, async (t) => {
    const world = await worldWithSpec(t, FAULTY_SPEC, undefined, THREE);
    assert.equal((await reviewSpec(world, request)).pipeline?.status, "edits_to_accept");
    assert.deepEqual([peersOf(audits(world)), peersOf(callsFor(world, "settle"))], [auditors, settler]);
  });
}

test("a settler that is not seated, or that leaves only the author to audit, is refused", async (t) => {
  const world = await worldWithSpec(t);
  await assert.rejects(reviewSpec(world, { settler: "gemini" }), /not on the panel/);
  await assert.rejects(reviewSpec(world, { settler: "claude", author: "codex" }), /third vendor/);
});

test("every audit starts afresh, and sees only what its stage allows", async (t) => {
  const settle: Part = (task) => ({
    reply: {
      dispositions: [settled({ ...task, findings: ["F1"] }), settled({ ...task, findings: ["F2"] }, REJECTION)].flatMap(
        ({ reply }) => (reply as { dispositions: object[] }).dispositions,
      ),
    },
  });
  const world: World = await worldWithSpec(
    t,
    FAULTY_SPEC,
    parts({
      settle,
      "audit 2": async (task) => {
        await until(async () =>
          (await world.engine.list({ limit: 1 })).some(({ id }) => world.engine.report(id).findings.length > 0),
        );
        return audited(task, [gap()]);
      },
    }),
    THREE,
  );
  assert.deepEqual(findingStatusesIn(await reviewSpec(world)), ["F1 resolved", "F2 rejected"]);
  const seeing = (words: string): string[] =>
    audits(world).flatMap(({ task, slice, call }) => (call.prompt.includes(words) ? `${task} ${slice}` : []));
  assert.deepEqual(seeing("The size limit is both"), ["verify 4"]);
  for (const hidden of ["Empty uploads", "Limits has the intended size", "No other passage", REJECTION.reason])
    assert.deepEqual(seeing(hidden), []);
  assertAll(audits(world), ({ replies }) => replies === 0);
  for (const final of callsFor(world, "final audit")) {
    assert.ok(!final.call.prompt.includes(FAULTY_LINE));
    assert.notEqual(final.call.peer, callsFor(world, "audit").find(({ slice }) => slice === final.slice)?.call.peer);
  }
});

test("one vendor audits once, and says that it takes two", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, undefined, ["codex"]);
  assert.match((await world.engine.prepare(specRequest(world))).plan.warnings.join(), /takes two vendors/);
  const report = await reviewSpec(world);
  assert.deepEqual([outcome(report), world.vendors.calls.length], ["undecided needs_two_vendors", 5]);
});

test("another auditor stands in for an absent one", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, undefined, THREE);
  world.vendors.scripts.codex = { status: 401 };
  const report = await reviewSpec(world);
  assert.deepEqual([report.verdict, statuses(report).codex], ["approved", "ABSENT"]);
  assert.equal(world.vendors.callsOf("claude").length, 10);
});

test("with the user settling, an absent peer is not the second vendor", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  world.vendors.scripts.claude = { status: 401 };
  assert.equal(outcome(await reviewSpec(world, { settler: "me" })), "undecided needs_two_vendors");
  world.vendors.scripts = { all: pipelineScript() };
  assert.equal((await reviewSpec(world, { settler: "me" })).verdict, "approved");
});

test("nobody stands in for an auditor that failed until a person excuses it", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, undefined, THREE);
  world.vendors.scripts.codex = { reply: "No.", ending: "refusal" };
  const report = await reviewSpec(world);
  assert.deepEqual([report.verdict, statuses(report).codex], ["undecided", "FAILED"]);
  assert.equal(world.vendors.callsOf("claude").length, 2);
  await assert.rejects(world.engine.override(report.id, { kind: "excuse", peer: "claude" }), /has not failed/);
  await world.engine.override(report.id, { kind: "excuse", peer: "codex" });
  const resumed = await world.resume(report.id);
  assert.equal(resumed.verdict, "approved");
  assert.match(resumed.reasons.join(), /codex was excused/);
});

for (const [peers, expected] of [
  [THREE, "changes_requested awaiting_settlement"],
  [["codex", "gemini"], "changes_requested needs_two_vendors"],
] as [ApiPeerId[], string][]) {
  test(`excusing the settler of ${peers.length} peers gives ${expected}`, async (t) => {
    const world = await worldWithSpec(t, FAULTY_SPEC, parts({ settle: () => ({ status: 401 }) }), peers);
    const { id } = await reviewSpec(world);
    assert.equal(outcome(await world.engine.override(id, { kind: "excuse", peer: "gemini" })), expected);
  });
}

test("an invented quote is corrected once, and is never given a line", async (t) => {
  const invented = contradiction({ quote: "A file over 99 MB is refused." });
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 4": raises(invented) }));
  const report = await reviewSpec(world, { settler: "me" });
  assert.deepEqual(
    [report.verdict, report.findings[0]?.verified, report.findings[0]?.line],
    ["undecided", false, null],
  );
  assert.equal(callsFor(world, "audit").length, 6);
});

test("a quote that is corrected after a resume stays one finding", async (t) => {
  const part: Part = (task) =>
    task.replies === 0 ? audited(task, [contradiction({ quote: "A file over 99 MB is refused." })]) : { status: 500 };
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 4": part }));
  const { id } = await reviewSpec(world, { settler: "me" });
  world.vendors.scripts.all = pipelineScript();
  assert.deepEqual(
    (await world.resume(id)).findings.map(({ line }) => line),
    [11],
  );
});

test("a blocker is not lost when its auditor's correction leaves it out", async (t) => {
  const part: Part = (task) =>
    task.replies === 0 ? audited(task, [contradiction(), gap({ quote: "Not in the document." })]) : audited(task);
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 4": part }));
  assert.equal(outcome(await reviewSpec(world, { settler: "me" })), "changes_requested awaiting_settlement");
});

test("two slices that report one defect make one finding, which both must see fixed", async (t) => {
  const script = parts({ "audit 1": raises(contradiction()), "verify 1": votes("unsure") });
  const world = await worldWithSpec(t, FAULTY_SPEC, script);
  const { id } = await reviewSpec(world, { settler: "me" });
  await world.engine.settle(id, [{ finding: "F1", verdict: "accept", edits: "suggested" }]);
  assert.deepEqual(findingStatusesIn(await world.resume(id)), ["F1 unresolved"]);
});

const CODE = "export const MAX_AVATAR_BYTES = 2_000_000;";
const asksFor = (task: Asked, ...targets: string[]) =>
  amended(audited(task), {
    status: "NEEDS_EVIDENCE",
    asks: targets.map((target) => ({ kind: "file", target, reason: "" })),
  });

test("claims about the code are looked up, and a blocker that quotes the code follows the spec", async (t) => {
  const part: Part = (task) =>
    task.replies === 0
      ? asksFor(task, "src/limits.ts", ".env")
      : audited(task, [contradiction({ path: "src/limits.ts", quote: CODE })]);
  const text = `${SOUND_SPEC}See src/limits.ts and src/gone.ts.\n`;
  const world = await worldWithSpec(t, text, parts({ "audit 5": part, settle: settles(REJECTION) }));
  world.repo.commit({ "src/limits.ts": `${CODE}\n`, ".env": "HUSH=not-for-peers\n" });
  const report = await reviewSpec(world);
  assert.deepEqual([report.findings[0]?.path, report.findings[0]?.line], ["src/limits.ts", 1]);
  assert.match(world.vendors.calls[0]?.prompt ?? "", /src\/limits.ts: exists\nsrc\/gone.ts: no such file/);
  assert.match(callsFor(world, "settle")[0]?.call.prompt ?? "", /From the repository:[\s\S]*MAX_AVATAR/);
  assertAll(world.vendors.calls, ({ prompt }) => !prompt.includes("not-for-peers"));

  world.vendors.scripts.all = pipelineScript(parts({ settle: settles(REJECTION) }));
  assert.deepEqual(findingStatusesIn(await reviewSpec(world, { fresh: true })), ["F1 upheld"]);
});

test("one slice checks the code, and the settler is shown what it looked up, though no finding quotes that", async (t) => {
  const looksUp: Part = (task) => task.replies === 0 && asksFor(task, "src/limits.ts");
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 5": looksUp }));
  world.repo.commit({ "src/limits.ts": `${CODE}\n` });
  await reviewSpec(world, { mode: "fast" });
  const checking = callsFor(world, "audit").filter(({ call }) => call.prompt.includes("Do not trust"));
  assert.deepEqual(new Set(checking.map(({ slice }) => slice)), new Set([5]));
  assert.ok(callsFor(world, "settle")[0]?.call.prompt.includes(CODE));
});

test("an auditor that never stops asking has not audited", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, parts({ "audit 5": (task) => asksFor(task, "src/a.ts") }));
  assert.deepEqual([outcome(await reviewSpec(world)), world.vendors.calls.length], ["undecided invalid_reply", 9]);
});

test("a fix is verified by a quote of the document, and not of another file", async (t) => {
  const vote = { finding: "F1", vote: "fixed", reason: "", path: "src/limits.ts", quote: CODE };
  const part: Part = (task) =>
    amended(task.replies === 0 ? asksFor(task, "src/limits.ts") : audited(task), { votes: [vote] });
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "verify 4": part }));
  world.repo.commit({ "src/limits.ts": `${CODE}\n` });
  const { id } = await reviewSpec(world, { settler: "me" });
  await world.engine.settle(id, [{ finding: "F1", verdict: "accept", edits: "suggested" }]);
  assert.deepEqual(findingStatusesIn(await world.resume(id)), ["F1 unresolved"]);
});
