import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { Repository } from "../support/repository";
import {
  audited,
  callsFor,
  contradiction,
  FAULTY_SPEC,
  MENDED_LINE,
  outcome,
  type Part,
  parts,
  pipelineScript,
  REJECTION,
  raises,
  SOUND_SPEC,
  SPEC_PATH,
  settled,
  settles,
  specOnDisk,
  votes,
  worldWithSpec,
} from "../support/specs";
import { until, type World } from "../support/world";

async function run(world: World, ...args: string[]): Promise<[string, Report]> {
  const { code, stdout } = await world.cli(...args, "--format", "json");
  const report: Report = JSON.parse(stdout);
  return [`${code} ${outcome(report)}`, report];
}

test("edits wait for --write, which approves at no further cost, and show gives each stage", async (t) => {
  const world = await worldWithSpec(t);
  const first = await world.cli("spec", SPEC_PATH);
  assert.deepEqual([first.code, specOnDisk(world)], [1, FAULTY_SPEC]);
  assert.ok(first.stdout.includes(`+${MENDED_LINE}`));
  const [written, { id }] = await run(world, "spec", SPEC_PATH, "--write");
  assert.deepEqual(
    [written, specOnDisk(world), world.vendors.calls.length],
    ["0 approved ready_for_implementation", SOUND_SPEC, 17],
  );
  const [, { pipeline }] = await run(world, "show", id);
  assert.deepEqual(
    pipeline?.stages.map(
      ({ stage, state, tasks, raised, settled }) => `${stage} ${state} ${tasks.length} ${raised}/${settled}`,
    ),
    ["1a done 5 F1/", "1b done 1 /F1", "2a done 5 /", "2b done 1 /", "3a done 5 /", "3b skipped 0 /", "3c skipped 0 /"],
  );
  assert.equal(pipeline?.stages[0]?.tasks[0]?.model, "gpt-6.2-sol");
});

const late = { audit: raises(), "final audit 4": raises(contradiction()) };
const tinkers: Part = (task) => settled(task, { edits: [{ quote: "413", replacement: `413 (${task.call.nth})` }] });
for (const [expected, script, file, ...args] of [
  ["0 approved corrected_and_ready", late, SOUND_SPEC],
  ["1 changes_requested blockers_stand", { settle: settles(REJECTION) }, FAULTY_SPEC],
  ["1 changes_requested final_check_failed", { ...late, settle: tinkers, "final check": votes("uphold") }, FAULTY_SPEC],
  ["2 undecided corrected_pending_verification", { verify: () => ({ status: 401 }) }, FAULTY_SPEC],
  ["2 undecided invalid_reply", { audit: () => ({ reply: "Fine." }) }, FAULTY_SPEC],
  ["2 undecided needs_two_vendors", { audit: raises() }, FAULTY_SPEC, "--peers", "codex"],
] as const) {
  test(`spec --write ends with ${expected}, and writes only what is verified`, async (t) => {
    const world = await worldWithSpec(t, FAULTY_SPEC, parts(script));
    assert.deepEqual(
      [(await run(world, "spec", SPEC_PATH, "--write", ...args))[0], specOnDisk(world)],
      [expected, file],
    );
  });
}

test("the user settles alone, under a locked mode, through a change of the file", async (t) => {
  const world = await worldWithSpec(t);
  const [waiting, { id }] = await run(world, "spec", SPEC_PATH, "--settler", "me");
  assert.equal(waiting, "1 changes_requested awaiting_settlement");
  for (const conflict of ["--mode=fast", "--profile=patch"])
    assert.equal((await world.cli("spec", SPEC_PATH, conflict)).code, 3);
  assert.equal(
    (await run(world, "accept", id, "F1", "--quote", "10 MB", "--with", "5 MB"))[0],
    "2 undecided corrected_pending_verification",
  );
  world.repo.write({ [SPEC_PATH]: `Draft.\n${FAULTY_SPEC}` });
  assert.equal((await run(world, "resume", id))[0], "2 undecided drift");
  assert.equal((await run(world, "resume", id, "--take-changes", "--write"))[0], "0 approved ready_for_implementation");
  assert.equal(specOnDisk(world), `Draft.\n${SOUND_SPEC}`);
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC });
  assert.equal((await world.cli("resume", id)).code, 2);
});

test("a killed pipeline goes on at its stage, and repeats no finished call", async (t) => {
  const world = await worldWithSpec(
    t,
    FAULTY_SPEC,
    parts({ "verify 2": (task) => ({ ...audited(task), breakOff: "hang" }) }),
  );
  const { child, exit } = world.spawnCli(["spec", SPEC_PATH]);
  await until(() => world.vendors.calls.length === 11);
  const id = (await world.engine.list({ limit: 1 }))[0]?.id as string;
  await until(
    () => world.engine.report(id).pipeline?.stages[2]?.tasks.filter(({ status }) => status === "READY").length === 4,
  );
  child.kill("SIGKILL");
  await exit;
  assert.deepEqual([world.engine.report(id).state, world.engine.report(id).verdict], ["interrupted", "undecided"]);
  world.vendors.scripts.all = pipelineScript();
  const [result, report] = await run(world, "spec", SPEC_PATH, "--write");
  assert.deepEqual([result, report.id, world.vendors.calls.length], ["0 approved ready_for_implementation", id, 18]);
  assert.equal(callsFor(world, "verify").at(-1)?.slice, 2);
});

test("what cannot be reviewed is refused in one line, before any call", async (t) => {
  const world = await worldWithSpec(t);
  world.repo.commit({
    ".cross-review.json": JSON.stringify({ exclude: ["private/**"] }),
    "private/a.md": SOUND_SPEC,
    ".env": "A=1\n",
    "empty.md": "\uFEFF \r\n",
    "binary.md": Buffer.from([0x50, 0x4b, 3, 4, 0, 0, 0]),
    "large.md": "A line of text.\n".repeat(20_000),
  });
  const cases = [
    [["empty.md"], /is empty/],
    [["binary.md"], /binary file/],
    [["large.md"], /over the limit of 300.0 KB/],
    [[".env"], /secret file/],
    [["private/a.md"], /excludes private\/a.md/],
    [[SPEC_PATH, "--parent", "private/a.md"], /excludes private\/a.md/],
    [["specs"], /not a file/],
    [["gone.md"], /cannot be opened/],
    [["empty.md/a.md"], /cannot be opened/],
    [[SPEC_PATH, "--mode", "quick"], /thorough, fast/],
  ] as const;
  for (const [args, why] of cases) {
    const { code, stdout, stderr } = await world.cli("spec", ...args);
    assert.match(stderr, why);
    assert.deepEqual([code, stdout, stderr.trim().split("\n").length], [3, "", 1]);
  }
  new Repository(world.dataDir).write({ "store.db": "This is not a database, and never was one." });
  assert.deepEqual([(await world.cli("spec", SPEC_PATH)).code, world.vendors.calls], [3, []]);
});
