// What was sent or approved once must not be taken for granted after things have changed.
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, ready, readyForAnything } from "../support/replies";
import { World } from "../support/world";

const RULE = "Never round the margin of a partner.";

/** Files are committed beneath the change. */
function commitBeneath({ repo }: World, files: Record<string, string>): void {
  repo.git("stash", "-u");
  repo.commit(files);
  repo.git("stash", "pop");
}

const excluding = (path: string) => ({ ".cross-review.json": JSON.stringify({ exclude: [path] }) });

async function objectedByRule(t: TestContext): Promise<{ world: World; id: string }> {
  const world = await World.withChange(t);
  commitBeneath(world, { "REVIEW.md": `${RULE}\n` });
  world.vendors.scripts = { all: notReady(finding({ rule: RULE })) };
  return { world, id: (await world.review()).id };
}

test("a carried finding's rule is quoted only while its file is sent", async (t) => {
  const { world } = await objectedByRule(t);
  assert.ok((await world.plan({ fresh: true })).sent.includes(`rule: ${RULE}`));
  commitBeneath(world, excluding("REVIEW.md"));
  const { sent } = await world.plan();
  assert.deepEqual([sent.includes("Loop reads past the end"), sent.includes(RULE)], [true, false]);
});

test("a review does not resume once the repository excludes one of its rule files", async (t) => {
  const { world, id } = await objectedByRule(t);
  await world.engine.prepareResume(id);
  commitBeneath(world, excluding("REVIEW.md"));
  await assert.rejects(world.engine.prepareResume(id), /holds REVIEW\.md, which this repository excludes/);
});

test("the raiser of an older finding is asked whether later edits cause it", async (t) => {
  const world = await World.withChange(t);
  const older = finding({ quote: "sum += items[i];", older: true });
  world.vendors.scripts = { all: ready(CHANGED_LINE, FILE, { findings: [older] }) };
  await world.review();
  const question = /edits since cause or worsen one of yours/;
  assert.doesNotMatch((await world.plan({ fresh: true })).sent, question);
  world.repo.write({ [FILE]: `${cartSource(CHANGED_LINE)}// more\n` });
  assert.match((await world.plan()).sent, question);
});

test("a file that has left the change is not sent again in a continued prompt", async (t) => {
  const world = await World.withChange(t);
  const table = Array.from({ length: 600 }, (_, at) => `export const entry${at} = lookUp("row ${at}", ${at * 7});\n`);
  world.repo.write({ "src/table.ts": table.join(""), "rates.ts": "export const marginOfPartner = 0.37;\n" });
  world.vendors.scripts = { all: notReady() };
  await world.review();
  world.repo.write({ [FILE]: `${cartSource(CHANGED_LINE)}// more\n` });
  assert.match((await world.plan()).sent, /Apply this update/);
  world.repo.write({ ".gitignore": "rates.ts\n" });
  assert.equal((await world.plan()).sent.includes("marginOfPartner"), false);
});

test("a secret in the name of an unchanged file is masked in listings and searches", async (t) => {
  const world = await World.withChange(t);
  const [listed, found] = ["wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx", "q8Zr2LmV7cXt4NbK1sHd9GfJ3yPw6AeU5oTi"];
  commitBeneath(world, { [`old/ghp_${listed}.txt`]: "Unused.\n", [`notes/ghp_${found}.txt`]: "A rare remark.\n" });
  world.vendors.scripts = { all: [asking(["file", "old"], ["search", "rare remark"]), ready()] };
  await world.review();
  const sent = world.vendors.calls.map(({ prompt }) => prompt).join("\n");
  const shown = ['"folder old" (1 path)', "A rare remark.", listed, found].map((text) => sent.includes(text));
  assert.deepEqual(shown, [true, true, false, false]);
});

async function onParent(t: TestContext): Promise<World> {
  const world = await World.withChange(t);
  world.repo.git("switch", "-c", "parent");
  world.repo.commit({ [FILE]: cartSource(CHANGED_LINE) });
  world.vendors.scripts = { all: readyForAnything };
  return world;
}

/** Whether an agent's review of a branch on top of the parent reads the parent too. */
async function isParentRead(world: World): Promise<boolean> {
  world.repo.git("switch", "-C", "child", "--track", "parent");
  world.repo.commit({ "child.ts": 'export const child = compute("child");\n' });
  const { files } = await world.plan({ byAgent: true });
  world.repo.git("switch", "parent");
  return files.some(({ path }) => path === FILE);
}

test("an approval with a focus does not spare a parent an agent's review", async (t) => {
  const world = await onParent(t);
  assert.equal((await world.review({ focus: "Spelling" })).verdict, "approved");
  assert.equal(await isParentRead(world), true);
  await world.review();
  assert.equal(await isParentRead(world), false);
});

test("a parent's approval ends when its dismissal is undone on another branch", async (t) => {
  const world = await onParent(t);
  world.vendors.scripts = { codex: ready(), claude: notReady() };
  await world.engine.override((await world.review()).id, { kind: "dismiss", finding: "F1", reason: "It is fine." });
  world.vendors.scripts = { all: ready() };
  assert.equal((await world.review()).verdict, "approved");
  assert.equal(await isParentRead(world), false);
  world.repo.git("switch", "-c", "other");
  world.repo.commit({ "notes.txt": "Something else altogether.\n" });
  await world.engine.reopen((await world.review()).id, "F1");
  assert.equal(await isParentRead(world), true);
});

test("a parent's approval spares it an agent's review only while today's policy and settings ask no more", async (t) => {
  const world = await onParent(t);
  await world.review();
  world.env.CROSS_REVIEW_BLOCKING_SEVERITY = "medium";
  assert.equal(await isParentRead(world), true);
  delete world.env.CROSS_REVIEW_BLOCKING_SEVERITY;
  for (const [policy, isRead] of [
    [{ blockingSeverity: "medium" }, true],
    [{ requiredPeers: ["gemini"] }, true],
    [{ independentVendors: 3 }, true],
    [{ maxCostUsd: 9 }, false],
  ] as const) {
    world.repo.git("switch", "main");
    world.repo.commit({ ".cross-review.json": JSON.stringify(policy) });
    assert.equal(await isParentRead(world), isRead, JSON.stringify(policy));
  }
});

test("a review does not resume once a name in its stored listings or its list of files is excluded", async (t) => {
  const world = await World.withChange(t);
  commitBeneath(world, { "deals/acme merger.txt": "Soon.\n", "deals/2031/plan.txt": "Later.\n" });
  world.repo.write({ "acme.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1]) });
  world.vendors.scripts = { all: [asking(["file", "deals"]), notReady()] };
  const { id } = await world.review();
  for (const pattern of ["acme merger.txt", "deals/2031/**", "*.png"]) {
    commitBeneath(world, excluding(pattern));
    await assert.rejects(world.engine.prepareResume(id), /which this repository excludes/, pattern);
  }
  commitBeneath(world, excluding("other.txt"));
  await world.engine.prepareResume(id);
});

test("a carried finding's words are kept from reviewers once a file that they could repeat is excluded", async (t) => {
  const world = await World.withChange(t);
  commitBeneath(world, { "rates.ts": "export const marginOfPartner = 0.37;\n", "REVIEW.md": `${RULE}\n` });
  const findings = [
    finding({ detail: `The margin is 0.37. ${RULE}` }),
    finding({ title: "Sum ignores marginOfPartner", detail: "It is too low.", quote: "return sum;" }),
  ];
  world.vendors.scripts = { all: [asking(["file", "rates.ts"]), notReady(...findings)] };
  await world.review();
  // This review has not seen the file, and only hands the findings on.
  world.vendors.scripts = { all: notReady(finding({ quote: "let sum = 0;", title: "Starts at nought" })) };
  const { id } = await world.review({ fresh: true });
  const shownOf = async (...texts: string[]): Promise<boolean[]> => {
    const { sent } = await world.plan({ fresh: true });
    return texts.map((text) => sent.includes(text));
  };
  assert.deepEqual(await shownOf("0.37", "marginOfPartner"), [true, true]);
  commitBeneath(world, excluding("rates.ts"));
  assert.deepEqual(await shownOf("0.37", "marginOfPartner", "Loop reads past the end"), [false, false, true]);
  await assert.rejects(world.engine.prepareResume(id), /rates\.ts, which this repository excludes/);
  commitBeneath(world, excluding("REVIEW.md"));
  assert.deepEqual(await shownOf(RULE), [false]);
  assert.ok((await world.review()).findings.some(({ detail }) => detail.includes(RULE)));
});
