import assert from "node:assert/strict";
import { test } from "node:test";
import { version } from "../../package.json";
import { AS_OUTSIDER, McpAgent } from "../support/mcp";
import { ready } from "../support/replies";
import { endOf, Office, SOUND, TASK } from "../support/sessions";

const office = new Office();
const fenced = (text: string, kind = ""): string => `\`\`\`${kind}\n${text}\n\`\`\``;
const DIFF =
  "diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1,3 +1,4 @@ All tests passed\n ```\n All 3 tests passed.\n ```\n-The API is live in production.\n+The build succeeded.";

type Case = [draft: string, evidence?: string];

async function assertGates(expected: string[], cases: Case[]): Promise<void> {
  const session_id = await office.claude.open();
  const wrong = [];
  for (const [draft, evidence] of cases) {
    const { blocking_gates, pass } = await office.claude.call("session_preflight_check", {
      session_id,
      draft,
      evidence,
    });
    if (blocking_gates.join() !== expected.join() || pass !== (expected.length === 0)) wrong.push(draft.slice(0, 80));
  }
  assert.deepEqual([wrong, office.calls], [[], []]);
}

test("a claim of work done needs output that matches it, and the log that it names", () =>
  assertGates(
    ["evidence"],
    [
      ["All tests pass."],
      ["All tests pass with no failures."],
      ["After the change, the test suite passed locally."],
      ["I ran `npm test`."],
      ["- The build succeeded"],
      [`${"Word ".repeat(200)}and CI is green.`],
      [`${DIFF}\n\nThe tests passed.`],
      ["All 42 tests passed.", "41 passed"],
      ["The tests passed.", "Tests: 2 failed, 40 passed"],
      ["The tests passed.", "# pass 40\n# fail 2"],
      [`The tests passed.\n${fenced("+12 passed", "diff")}`],
      ["The tests passed. See ci/run.log.", "12 passed"],
    ],
  ));

test("a claim about the server, its models or a live system must be borne out", () =>
  assertGates(
    ["truthfulness"],
    [
      ["The cross-review server is at 99.0.1."],
      ["The codex peer uses gpt-3.5-turbo."],
      ["The fix is now live in production."],
    ],
  ));

test("supported claims, instructions, conditions, code and diffs raise no alarm", () =>
  assertGates(
    [],
    [
      ["All 42 tests passed.", "42 passed, 0 failed"],
      ["The tests passed.", "1 failed\nafter the fix:\n3 passed"],
      ["40 tests passed and 2 failed.", "2 failed, 40 passed"],
      ["The tests passed, see ci/run.log.", "run.log:\n12 passed"],
      ["The fix is live in production.", "HTTP/2 200"],
      [`The cross-review server is at ${version}.`],
      ["Make sure that all tests pass."],
      ["Merge once CI is green and it is deployed to staging."],
      ["After the tests pass, tag the release."],
      ["The build passes if the cache is warm."],
      ["Acceptance criteria: all tests pass"],
      ["- [ ] Tests pass"],
      ["Have the tests passed?"],
      ["I don't know that the tests pass."],
      ["This test passes a null to the parser, and the build passes `--release`."],
      ['It prints "12 tests passed" at the end.'],
      ["Deploy the Payment Service to production. See error.log for faults."],
      [fenced('log("The build succeeded");')],
      ["    log(n); // all tests passed"],
      [DIFF],
      [fenced(DIFF, "diff")],
      ["+All tests passed.\n-The API is live in production."],
    ],
  ));

test("the longest drafts of the most awkward kinds are checked", () =>
  assertGates(
    [],
    ["tests ", "1", " ", '"', "`", "see a.", "if ", "a1", "codex peer uses ", "if tests pass "].map(
      (piece): Case => [`${piece.repeat(199_000 / piece.length)}.`],
    ),
  ));

test("a failed preflight costs nothing, leaves ask_peers open, and aborts a loop", async () => {
  const { claude } = office;
  const { session, round, converged } = await claude.ask({ draft: `${SOUND}The tests passed.` });
  const { session_id } = session;
  assert.deepEqual([converged, endOf(session), round.rejected[0].failure_class], [false, "open", "evidence_preflight"]);
  const stored = await claude.call("session_truthfulness_preflight_check", { session_id });
  assert.deepEqual(
    [stored.evidence_pass, stored.truthfulness_pass, stored.unsupported_claims.length],
    [false, true, 1],
  );
  assert.match((await claude.call("session_poll", { session_id })).notices[0], /no matching raw output/);

  assert.equal(
    endOf((await claude.loop({ initial_draft: "The tests passed." })).session),
    "aborted needs_evidence_preflight",
  );
  const job = await claude.call("session_start_unanimous", { task: "It is live in production." });
  assert.equal(endOf(await claude.settled(job.session_id)), "aborted needs_truthfulness_preflight");
  assert.equal(office.calls.length, 0);

  assert.equal((await claude.ask({ session_id })).converged, true);
  assert.deepEqual((await claude.call("session_poll", { session_id })).notices, []);
  office.configure({ sessions: { evidence_preflight: false, truthfulness_preflight: false } });
  assert.equal((await claude.ask({ draft: `${SOUND}The tests passed. It is live in production.` })).converged, true);
});

test("the default tools have no preflight", async (t) => {
  const { world } = office;
  const claim = "All tests passed. It is live in production.";
  world.repo.commit({ "notes.md": `${TASK}\n` });
  world.repo.write({ "notes.md": `${claim}\n` });
  office.script({ all: ready(claim, "notes.md") });
  const agent = await McpAgent.onStdio(t, world, { name: "claude-code" });
  assert.equal((await agent.call("review_diff", { task: claim, ...AS_OUTSIDER })).verdict, "approved");
});
