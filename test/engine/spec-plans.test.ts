// A plan against its parent spec, and a diff against a spec.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { ChangeRequest } from "../../src/engine";
import { parentFacts } from "../../src/engine/protocols/spec/parent-facts";
import { CHANGED_LINE, finding, notReady, ready } from "../support/replies";
import {
  asked,
  callsFor,
  FAULTY_LINE,
  FAULTY_SPEC,
  gap,
  MENDED_LINE,
  outcome,
  type Part,
  parts,
  raises,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  settles,
  specRequest,
  worldWithSpec,
} from "../support/specs";
import { World } from "../support/world";

const PLAN_PATH = "plans/uploads.md";
const PLAN = `# Plan\n${[1, 2, 3, 4, 5, 6].map((n) => `\n## Phase ${n}\n\nDo step ${n} on port \`808${n}\`.\n`).join("")}`;

async function worldWithPlan(t: Parameters<typeof worldWithSpec>[0], part?: Part) {
  const world = await worldWithSpec(t, SOUND_SPEC, part);
  world.repo.commit({ [PLAN_PATH]: PLAN });
  return { world, request: { file: world.repo.path(PLAN_PATH) } };
}

test("a plan's parent is found by its name, in its own folder only", async (t) => {
  const world = await World.empty(t);
  const cases = [
    ["a/plans/x-plan.md", "a/specs/x-design.md"],
    ["b/PLAN.md", "b/SPEC.md"],
    [".kiro/specs/c/tasks.md", ".kiro/specs/c/design.md"],
    ["d/x.plan.md", "d/x.spec.md"],
    ["e/plans/x-plan.md", null],
  ] as const;
  world.repo.write(Object.fromEntries(cases.flat().flatMap((path) => (path ? [[path, `# ${path}\n`]] : []))));
  for (const [path, parent] of cases) {
    const { plan } = await world.engine.prepare({
      protocol: "spec",
      folder: world.repo.root,
      file: world.repo.path(path),
    });
    assert.equal(plan.scope, `plan ${path}${parent ? ` against ${parent}` : ""}`);
    assert.deepEqual([plan.prompts.length, /no parent spec/.test(plan.warnings.join())], [parent ? 6 : 5, !parent]);
  }
});

test("a plan is sliced by its phases, and only slice 6 gets the comparison, in every audit", async (t) => {
  const edit = { quote: "Do step 3 on port", replacement: "Do step 3 once, on port" };
  const script = parts({ "audit 2": raises(gap({ quote: edit.quote })), settle: settles({ edits: [edit] }) });
  const { world, request } = await worldWithPlan(t, script);
  const { pipeline } = await reviewSpec(world, { ...request, mode: "fast", profile: "patch" });
  assert.equal(pipeline?.status, "edits_to_accept");
  assert.deepEqual(
    pipeline?.slices.slice(0, 4).map(({ concern }) => concern),
    ["Phase 1 to Phase 2", "Phase 3", "Phase 4 to Phase 5", "Phase 6"],
  );
  const told = world.vendors.calls.map(asked).filter(({ call }) => call.prompt.includes("8081 is in the plan only"));
  assert.deepEqual(
    told.map(({ task, slice }) => `${task} ${slice}`),
    ["audit 6", "verify 6", "final audit 6"],
  );
});

test("a parent that changes halts the plan until the change is taken in, once", async (t) => {
  const { world, request } = await worldWithPlan(t, ({ task }) => {
    if (task === "audit") world.repo.write({ [SPEC_PATH]: `${SOUND_SPEC}- Uploads are logged.\n` });
    return false;
  });
  const report = await reviewSpec(world, request);
  assert.deepEqual([outcome(report), world.vendors.calls.length], ["undecided drift", 6]);
  assert.match(report.reasons.join(), /The parent spec specs\/uploads.md has changed/);
  const resumed = await world.resume(report.id, { takeChanges: true });
  assert.deepEqual([resumed.verdict, resumed.stale], ["approved", false]);
  assert.match(callsFor(world, "verify")[0]?.call.prompt ?? "", /Uploads are logged/);
});

test("a plan says so if its parent's review has not approved it", async (t) => {
  const { world, request } = await worldWithPlan(t);
  await reviewSpec(world, { peers: "codex" });
  assert.match((await world.engine.prepare(specRequest(world, request))).plan.warnings.join(), /has not approved it/);
});

test("placeholders and values are told apart from tags, type parameters and lookalike words", () => {
  for (const [spec, plan, expected] of [
    ["Deploy to <region> first.", "Deploy to <region> first.", /: kept in/],
    ["Deploy to <region> first.", "Deploy to eu-1 first.", /replaced, with no source/],
    ["Deploy to <region> first.", "Deploy to eu-1 first. (see ops.md)", /replaced, with a source/],
    ["Deploy to <region> first.", "Deploy to <unverified:eu-1> first.", /flagged as unverified/],
    ["The owner is TBD.", "Nothing alike.", /no line of the plan matches/],
    ["Wrap it in <div>, as List<item> or <T>.", "Wrap it.", /^$/],
    ["Store it.", "A trivial edit of `src/store.ts`.", /path src\/store.ts is in the plan only, with no source/],
    ["Store it.", "Pin `v1.2.3`, found via `npm`.", /version v1.2.3 is in the plan only, with a source/],
    ["Store it.", "Pin `v1.2.3`, not verified.", /with no source/],
    ["Edit src/store.js.", "Edit `src/store.js`.", /^$/],
  ] as const)
    assert.match(parentFacts(spec, plan).join("\n"), expected);
});

async function worldWithChangeAndSpec(t: Parameters<typeof worldWithSpec>[0]) {
  const world = await World.withChange(t);
  world.repo.git("stash");
  world.repo.commit({ [SPEC_PATH]: SOUND_SPEC });
  world.repo.git("stash", "pop");
  return { world, request: { spec: world.repo.path(SPEC_PATH), paths: ["src"] } };
}

test("against a spec, an omission quotes the spec and blocks, on the next review too", async (t) => {
  const { world, request } = await worldWithChangeAndSpec(t);
  const omission = finding({ title: "Nothing refuses large files", path: SPEC_PATH, quote: MENDED_LINE });
  world.vendors.scripts.all = notReady(omission);
  const report = await world.review(request);
  const [found] = report.findings;
  assert.deepEqual(
    [report.verdict, report.spec, found?.path, found?.line],
    ["changes_requested", SPEC_PATH, SPEC_PATH, 11],
  );
  assert.match(world.vendors.calls[0]?.prompt ?? "", /meant to implement the spec/);

  world.vendors.scripts.all = ready();
  world.repo.write({ "src/other.ts": "export const unrelated = 1;\n" });
  assert.equal((await world.review(request)).verdict, "changes_requested");
  const code = "if (file.size > LIMIT) return refuse(413);";
  world.repo.write({ "src/other.ts": `${code}\n` });
  const votes = [{ finding: "F1", vote: "fixed", reason: "", path: "src/other.ts", quote: code }];
  world.vendors.scripts.all = ready(code, "src/other.ts", { votes });
  assert.equal((await world.review(request)).verdict, "approved");
});

test("a READY that quotes only the spec does not count", async (t) => {
  const { world, request } = await worldWithChangeAndSpec(t);
  world.vendors.scripts.all = ready(MENDED_LINE, SPEC_PATH);
  assert.equal((await world.review(request)).verdict, "undecided");
});

test("an approval goes stale with its spec, and the next review reads the new one", async (t) => {
  const { world, request } = await worldWithChangeAndSpec(t);
  world.vendors.scripts.all = ready(CHANGED_LINE);
  const { id, verdict } = await world.review(request);
  assert.deepEqual([verdict, (await world.review(request)).id], ["approved", id]);
  world.repo.write({ [SPEC_PATH]: FAULTY_SPEC });
  assert.deepEqual([await world.engine.isStale(id), (await world.engine.list({ limit: 1 }))[0]?.stale], [true, true]);
  const again = await world.review(world.engine.requestOf(id) as ChangeRequest);
  assert.deepEqual([again.id === id, again.stale], [false, false]);
  assert.ok(world.vendors.calls.at(-1)?.prompt.includes(FAULTY_LINE));
});
