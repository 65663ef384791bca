import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { Report } from "../../src/engine";
import {
  asking,
  CHANGED_LINE,
  cartSource,
  FILE,
  finding,
  idOf,
  notReady,
  readyForAnything,
  vote,
  voting,
} from "../support/replies";
import { Repository } from "../support/repository";
import type { Received, Streamed } from "../support/vendors";
import { World } from "../support/world";

const REASON = "The array has a sentinel.";
const DISMISS = { kind: "dismiss", finding: "F1", reason: REASON } as const;
const CART = cartSource(CHANGED_LINE);
const GUARD = "items.push(SENTINEL_VALUE);";
const PAD = { "src/pad.ts": `export function pad(items: number[]): void {\n  ${GUARD}\n}\n` };
const OTHER_WORDS = finding({ title: "NaN for every basket", detail: "Checkout shows no price." });

const outcome = ({ verdict, findings }: Report): string[] => [verdict, ...findings.map(({ state }) => state)];
const withTax = (source = CART, rate = 1): string => `${source}export const taxRateOfRegion = ${rate};\n`;

/** Claude has objected to the loop on the branch "first". */
async function objected(t: TestContext, reply = notReady()): Promise<{ world: World; id: string }> {
  const world = await World.empty(t);
  world.repo.commit(PAD);
  world.repo.git("switch", "-c", "first");
  world.repo.commit({ [FILE]: CART });
  world.vendors.scripts = { all: readyForAnything, claude: reply };
  return { world, id: (await world.review()).id };
}

/** The branch is merged, and another starts from there. */
function nextBranch({ repo }: World, name = "second"): void {
  repo.git("switch", "main");
  repo.git("merge", "first");
  repo.git("switch", "-c", name);
}

async function dismissed(t: TestContext, reply?: Streamed): Promise<{ world: World; id: string }> {
  const { world, id } = await objected(t, reply);
  await world.engine.override(id, DISMISS);
  nextBranch(world);
  return { world, id };
}

test("a dismissal holds in a clone whose change leaves the file alone, and a look-up brings its reason", async (t) => {
  const { world } = await dismissed(t);
  const clone = new Repository(join(world.folder, "clone"));
  world.repo.git("clone", "--branch=main", ".", clone.root);
  clone.write({ "notes.txt": "Something else altogether.\n" });
  const lookAndObject = ({ prompt }: Received): Streamed =>
    prompt.includes(CHANGED_LINE) ? notReady() : asking(["file", FILE]);
  world.vendors.scripts = { all: lookAndObject };
  const report = await world.review({ folder: clone.root });
  assert.deepEqual([...outcome(report), report.findings[0]?.line], ["approved", "dismissed", 3]);
  const asked = world.vendors.callsOf("codex").slice(-2);
  assert.deepEqual(
    asked.map(({ prompt }) => prompt.includes(REASON)),
    [false, true],
  );

  const stranger = Repository.create(join(world.folder, "stranger"));
  stranger.commit({ [FILE]: CART }, "Another project");
  stranger.write({ "notes.txt": "Something else again.\n" });
  assert.deepEqual(outcome(await world.review({ folder: stranger.root })), ["changes_requested", "open"]);
});

test("the same defect in other words is put to its raiser, and another defect on the line stands", async (t) => {
  for (const [answer, expected] of [
    ["reject", ["approved", "dismissed", "withdrawn"]],
    ["uphold", ["changes_requested", "dismissed", "open"]],
  ] as const) {
    const { world } = await dismissed(t);
    world.repo.write({ [FILE]: withTax() });
    world.vendors.scripts.claude = (call) =>
      call.prompt.includes("at the place of the dismissed F1")
        ? voting(answer === "reject" ? "READY" : "NOT_READY", vote(idOf(call, "NaN for every basket"), answer))
        : notReady(OTHER_WORDS);
    world.vendors.scripts.codex = readyForAnything;
    assert.deepEqual(outcome(await world.review()).sort(), expected.toSorted());
  }
});

test("a remembered nit covers nothing graver, in the very same words either", async (t) => {
  const { world } = await dismissed(t, notReady(finding({ severity: "low" })));
  world.repo.write({ [FILE]: withTax() });
  world.vendors.scripts.claude = notReady();
  assert.deepEqual(outcome(await world.review()), ["changes_requested", "open", "dismissed"]);
  assert.ok(world.vendors.calls.every(({ prompt }) => !prompt.includes("at the place of the dismissed")));
});

test("a dismissal outlasts layout and a rename, lapses with its function, and covers no copy", async (t) => {
  const { world } = await dismissed(t);
  const isTold = async (files: Record<string, string>): Promise<boolean> => {
    world.repo.write(files);
    return (await world.plan()).sent.includes(REASON);
  };
  const edits: [source: string, holds: boolean][] = [
    [withTax(), true],
    [CART.replaceAll("\n", "\r\n"), true],
    [`/** Sums. */\n${CART.replace("  return", "\n  // Done.\n  return")}`, true],
    [CART.replace("return sum", "return -sum"), false],
    [CART.replace("items: number[]", "items?: number[]"), false],
    [CART.replace("total", "tax"), false],
    [CART + CART.replace("total", "tax"), false],
  ];
  for (const [source, holds] of edits) assert.equal(await isTold({ [FILE]: source }), holds, source);
  world.repo.git("restore", FILE);
  world.repo.git("mv", FILE, "src/basket.ts");
  assert.equal(await isTold({}), true);
  world.repo.git("reset", "--hard");

  world.repo.write({ [FILE]: withTax(), "src/copy.ts": CART });
  world.vendors.scripts.claude = notReady(finding({ path: "src/copy.ts" }));
  assert.deepEqual(outcome(await world.review()), ["changes_requested", "open", "dismissed"]);
});

test("a dismissal closes the finding on another branch only where the function is the same", async (t) => {
  for (const [source, expected] of [
    [withTax(), ["approved", "dismissed"]],
    [CART.replace("return sum", "return -sum"), ["changes_requested", "open"]],
  ] as const) {
    const { world, id } = await objected(t);
    world.repo.git("switch", "-c", "second");
    world.repo.commit({ [FILE]: source });
    await world.review();
    await world.engine.override(id, DISMISS);
    assert.deepEqual(outcome(await world.review()), expected);
  }
});

test("a withdrawal is remembered after the user's reply alone, and lapses with its proof", async (t) => {
  for (const byAgent of [false, true]) {
    const { world, id } = await objected(t);
    const lookUp = (call: Received): Streamed =>
      call.prompt.includes(GUARD)
        ? voting("READY", vote("F1", "reject", GUARD, "src/pad.ts"))
        : asking(["file", "src/pad.ts"]);
    world.vendors.scripts.claude = lookUp;
    const answered = await world.resume(id, { replies: [{ finding: "F1", text: REASON }], byAgent });
    assert.deepEqual([...outcome(answered), answered.findings[0]?.remembered], ["approved", "withdrawn", !byAgent]);
    nextBranch(world);
    world.repo.write({ [FILE]: withTax(), "src/pad.ts": PAD["src/pad.ts"].replace(GUARD, "") });
    assert.equal((await world.plan()).sent.includes(REASON), false);
    world.repo.git("restore", "src/pad.ts");
    assert.equal((await world.plan()).sent.includes(REASON), !byAgent);
    world.vendors.scripts.claude = notReady();
    const later = await world.review();
    assert.deepEqual(outcome(later), byAgent ? ["changes_requested", "open"] : ["approved", "withdrawn"]);
    if (byAgent) continue;
    assert.deepEqual(outcome(await world.engine.reopen(id, "F1")), ["changes_requested", "open"]);
    assert.equal(await world.engine.isStale(later.id), true);
  }
});

test("reopening undoes a dismissal everywhere, also once that review is deleted, and it can be dismissed again", async (t) => {
  const { world, id } = await dismissed(t);
  world.repo.commit({ [FILE]: withTax() });
  world.vendors.scripts.claude = readyForAnything;
  const second = await world.review();
  assert.deepEqual(outcome(second), ["approved", "dismissed"]);
  await assert.rejects(world.agentsEngine.reopen(id, "F1"), /An agent cannot reopen/);

  const { code, stdout } = await world.cli("reopen", id, "f1", "--format", "json");
  assert.deepEqual([code, ...outcome(JSON.parse(stdout))], [1, "changes_requested", "open"]);
  await assert.rejects(world.engine.reopen(id, "F1"), /F1 is open/);
  world.engine.deleteReview(id);
  assert.equal(await world.engine.isStale(second.id), true);
  const third = await world.review();
  assert.deepEqual(outcome(third), ["changes_requested", "open"]);

  await world.engine.override(third.id, DISMISS);
  assert.deepEqual(outcome(await world.review({ fresh: true })), ["approved", "dismissed"]);
  await world.engine.reopen(third.id, "F1");
  assert.deepEqual(outcome(await world.review()), ["changes_requested", "open"]);
});

test("a finding that is reopened while its code is away opens when the code is back", async (t) => {
  const { world, id } = await objected(t);
  await world.engine.override(id, DISMISS);
  world.vendors.scripts.claude = readyForAnything;
  world.repo.write({ [FILE]: "export const nothingToSum = 0;\n" });
  assert.deepEqual(outcome(await world.review()), ["approved"]);
  await world.engine.reopen(id, "F1");
  world.repo.git("restore", FILE);
  assert.deepEqual(outcome(await world.review()), ["changes_requested", "open"]);
});

test("a dismissal of removed lines, and one outside any function, hold on another branch", async (t) => {
  const limits = (rest: string): Record<string, string> => ({
    "limits.py": `LOWEST = 1\nHIGHEST_PRICE = -1\nSTEP = 2\n\ndef clamp(value):\n${rest}    return value\n`,
  });
  const world = await World.empty(t);
  world.repo.commit(limits("    assert value is not None\n"));
  world.repo.git("switch", "-c", "first");
  world.repo.commit(limits(""));
  const removed = finding({ path: "limits.py", quote: "assert value is not None", title: "None passes" });
  const negative = finding({ path: "limits.py", quote: "HIGHEST_PRICE = -1", title: "Negative limit" });
  world.vendors.scripts = { all: notReady(removed, negative) };
  const { id } = await world.review();
  for (const named of ["F1", "F2"]) await world.engine.override(id, { ...DISMISS, finding: named });
  world.repo.git("switch", "-c", "second", "main");
  world.repo.write(limits(""));
  world.repo.write({ "notes.txt": "Something else altogether.\n" });
  assert.deepEqual(outcome(await world.review()), ["approved", "dismissed", "dismissed"]);
  world.repo.write(limits("    value = -value\n"));
  assert.deepEqual(outcome(await world.review()), ["changes_requested", "open", "dismissed"]);
});

test("a dismissal stays while any review holds it, and goes with the last", async (t) => {
  const { world, id } = await dismissed(t);
  world.repo.commit({ [FILE]: withTax() });
  const second = await world.review();
  world.engine.deleteReview(id);
  nextBranch(world, "third");
  world.repo.write({ [FILE]: withTax(CART, 2) });
  assert.ok((await world.plan()).sent.includes(REASON));
  world.engine.deleteReview(second.id);
  assert.ok(!world.storedBytes().includes(REASON));
});
