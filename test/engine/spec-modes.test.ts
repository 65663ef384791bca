// Profiles, modes, and the routes that they allow.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report, SpecRequest } from "../../src/engine";
import {
  callsFor,
  GAP_EDIT,
  GAP_LINE,
  gap,
  type Part,
  parts,
  raises,
  reviewSpec,
  SOUND_SPEC,
  SPEC_PATH,
  settled,
  settles,
  specRequest,
  votes,
  worldWithSpec,
} from "../support/specs";
import { World } from "../support/world";

const FAST_PATCH = { mode: "fast", profile: "patch" };
const ALL = "12345";

/** The slices that 2a and 3a ran. */
const slicesRun = (world: World): string[] =>
  (["verify", "final audit"] as const).map((task) =>
    callsFor(world, task)
      .map(({ slice }) => slice)
      .sort()
      .join(""),
  );
const whyBroad = ({ pipeline }: Report, stage = "2a"): string =>
  pipeline?.stages.find((known) => known.stage === stage)?.route?.reasons.join() ?? "";
const oneGap = (settling: object = {}, finding: object = {}) => ({
  "audit 2": raises(gap(finding)),
  settle: settles({ edits: [GAP_EDIT], ...settling }),
});

for (const [request, expected] of [
  [FAST_PATCH, ["25", "25"]],
  [{ mode: "fast", profile: "feature" }, ["25", ALL]],
  [{ mode: "fast", profile: "greenfield" }, [ALL, ALL]],
  [{ mode: "fast" }, [ALL, ALL]],
  [{ profile: "patch" }, [ALL, ALL]],
] as [Partial<SpecRequest>, string[]][]) {
  test(`after a small fix, ${JSON.stringify(request)} runs the slices ${expected}`, async (t) => {
    const world = await worldWithSpec(t, SOUND_SPEC, parts(oneGap()));
    assert.equal((await reviewSpec(world, request)).pipeline?.status, "edits_to_accept");
    assert.deepEqual(slicesRun(world), expected);
  });
}

test("fast settles a clean audit without a call", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  const { verdict, pipeline } = await reviewSpec(world, FAST_PATCH);
  assert.deepEqual([verdict, slicesRun(world), world.vendors.callsOf("claude")], ["approved", ["", "5"], []]);
  assert.deepEqual(
    pipeline?.stages.flatMap(({ stage, autoSettled }) => (autoSettled ? stage : [])),
    ["1b"],
  );
});

test("a narrow route has the slices that the settler names", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC, parts(oneGap({ alsoAffects: [3] })));
  await reviewSpec(world, FAST_PATCH);
  assert.deepEqual(slicesRun(world), ["235", "235"]);
});

const TWIN_HEADINGS = `${SOUND_SPEC}\n# Banners\n\n## Acceptance\n\nA banner is 3 MB.\n`;
for (const [reason, script, text = SOUND_SPEC] of [
  ["was a blocker", oneGap({}, { severity: "high" })],
  ["no criterion", oneGap({ criterion: " " })],
  ["does not say which slices", oneGap({ alsoAffects: null })],
  ["unknown slice", oneGap({ alsoAffects: [9] })],
  ["outside its own section", oneGap({ edits: [{ quote: "PNG or JPEG", replacement: "PNG" }] })],
  ["edited outside", oneGap({ edits: [{ quote: "3 MB", replacement: "4 MB" }] }), TWIN_HEADINGS],
  ["large edit", oneGap({ edits: [{ quote: GAP_LINE, replacement: "It is refused. ".repeat(200) }] })],
] as const) {
  test(`a narrow route falls back: ${reason}`, async (t) => {
    const world = await worldWithSpec(t, text, parts(script));
    assert.match(whyBroad(await reviewSpec(world, FAST_PATCH)), new RegExp(reason));
    assert.deepEqual(slicesRun(world), [ALL, ALL]);
  });
}

test("a fix that was not resolved at once widens the final audit", async (t) => {
  const settle: Part = (task) =>
    settled(task, { edits: [task.call.nth === 0 ? GAP_EDIT : { quote: "An empty", replacement: "A 0-byte" }] });
  const world = await worldWithSpec(t, SOUND_SPEC, parts({ ...oneGap(), settle, "verify 2": votes("unsure") }));
  assert.match(whyBroad(await reviewSpec(world, FAST_PATCH), "3a"), /not resolved at once,F1 was settled anew/);
  assert.deepEqual(slicesRun(world), ["25", ALL]);
});

test("mode, profile and settler are locked while a review is under way", async (t) => {
  const world = await worldWithSpec(t);
  const { id } = await reviewSpec(world, { ...FAST_PATCH, settler: "me" });
  for (const request of [{ mode: "thorough" }, { profile: "feature" }, { settler: "codex" }])
    await assert.rejects(reviewSpec(world, request), /is under way with .* locked/);
  const again = await reviewSpec(world);
  assert.deepEqual([again.id, again.pipeline?.mode, world.vendors.calls.length], [id, "fast", 5]);
  assert.equal((await reviewSpec(world, { mode: "thorough", fresh: true })).pipeline?.mode, "thorough");
});

test("a fast approval is not the answer to a thorough request", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  await reviewSpec(world, FAST_PATCH);
  assert.deepEqual([(await reviewSpec(world)).pipeline?.mode, world.vendors.calls.length], ["thorough", 6 + 11]);
});

test("the suggestion follows the text, gives its reason, and is not applied", async (t) => {
  const world = await World.empty(t);
  const cited = "See src/a.ts:1, src/b.ts:2 and src/c.ts:3.";
  for (const [kind, text, expected] of [
    ["spec", "Nothing much.", "greenfield thorough "],
    ["spec", `Create a new cache. ${cited}`, "greenfield thorough new-subsystem"],
    ["spec", "Reword docs/a.md, as https://example.com/a.js says.", "patch fast docs-only"],
    ["spec", "# Architecture\nBoxes.", "greenfield thorough architecture-proposal"],
    ["spec", `# Overview\n${cited}`, "feature thorough feature-spec"],
    ["spec", `\`\`\`\n\`\`\`md\n# Overview\n\`\`\`\n${cited}`, "patch fast targeted-spec"],
    ["spec", `\`\`\`a\`\`\` is code.\n# Overview\n${cited}`, "feature thorough feature-spec"],
    ["plan", "Read docs/specs/a.md and docs/plans/b.md.", "feature thorough docs-only,cross-document"],
    ["plan", "Add tests/a.py and src/b.test.ts.", "patch fast tests-only"],
    ["plan", "Edit a/a.ts, b/b.ts, c/c.ts and d/d.ts.", "feature thorough broad-fan-out"],
    ["plan", cited, "patch fast targeted-plan"],
    ["plan", "- [ ] One\n- [x] Two\n- [ ] Three", "patch fast small-checklist"],
  ] as const) {
    world.repo.write({ [SPEC_PATH]: text });
    const { pipeline } = (await world.engine.prepare(specRequest(world, { kind }))).plan;
    const { profile, mode, rules, reason = "" } = pipeline?.suggestion ?? {};
    assert.equal(`${profile} ${mode} ${rules}`, expected, text);
    assert.deepEqual([pipeline?.profile, pipeline?.mode, reason.length > 0], [null, "thorough", true]);
  }
});

test("an approval that vouches for the code is not reused once that has changed", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  const isReusedAfterACommit = async (nth: number): Promise<boolean> => {
    assert.equal((await reviewSpec(world)).verdict, "approved");
    assert.equal((await reviewSpec(world)).reused, true);
    world.repo.commit({ "src/upload.ts": `export const LIMIT = ${nth};\n` });
    return (await reviewSpec(world)).reused;
  };
  world.repo.write({ [SPEC_PATH]: SOUND_SPEC.replace(/\S*\/\S*\.\w+\S*/g, "a file") });
  assert.equal(await isReusedAfterACommit(1), true);
  world.repo.write({ [SPEC_PATH]: `${SOUND_SPEC}\nThe limit stands in src/upload.ts.\n` });
  assert.equal(await isReusedAfterACommit(2), false);
});

test("reviewing a spec again keeps the settler that the user has named, and only that", async (t) => {
  const world = await worldWithSpec(t, SOUND_SPEC);
  const settlerAgain = async (settler?: string): Promise<unknown> => {
    const { id } = await reviewSpec(world, { settler, fresh: true, mode: "fast" });
    return (world.engine.requestOf(id) as { settler?: string }).settler;
  };
  assert.deepEqual(
    [await settlerAgain(), await settlerAgain("codex"), await settlerAgain("me")],
    [undefined, "codex", "me"],
  );
});
