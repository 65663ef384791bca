import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { Store } from "../../src/engine/store/store";
import { finding, notReady, ready, readyForAnything } from "../support/replies";
import { numberedLines, removeFolder, scratchFolder } from "../support/repository";
import { gate, statuses, until, World } from "../support/world";

/** Makes every call's worst case exactly $0.30, with a limit that cannot be lowered: 7,500 tokens at $40 a million, and free input. */
function priceCalls(world: World): void {
  world.env.CROSS_REVIEW_MAX_OUTPUT_TOKENS = "7500";
  for (const part of ["OPENAI", "ANTHROPIC"]) {
    world.env[`CROSS_REVIEW_${part}_INPUT_USD_PER_MILLION`] = "0";
    world.env[`CROSS_REVIEW_${part}_OUTPUT_USD_PER_MILLION`] = "40";
  }
}

const costing = (usd: number) => ({ tokens: { input: 1, output: Math.round(usd * 25_000) } });

test("two peers, a 20 KB diff and a $5 ceiling: it runs", async (t) => {
  const world = await World.empty(t);
  world.repo.write({ "a.ts": numberedLines(700).join("\n") });
  world.vendors.scripts.all = readyForAnything;
  assert.equal((await world.review({ maxCostUsd: 5 })).verdict, "approved");
});

test("with $0.10 left, a call that could cost $0.30 is not made; findings are kept, and a higher ceiling resumes", async (t) => {
  const world = await World.withChange(t);
  priceCalls(world);
  const first = { ...ready(undefined, undefined, { findings: [finding({ severity: "low" })] }), ...costing(0.3) };
  world.vendors.scripts = { codex: first, claude: { ...ready(), ...costing(0.01) } };
  const report = await world.review({ maxCostUsd: 0.4 });
  assert.deepEqual(
    [report.verdict, report.costUsd, report.findings.length, world.vendors.calls.length],
    ["undecided", 0.3, 1, 1],
  );
  assert.match(
    report.reasons.join(),
    /claude was not called for lack of money: the call could cost \$0\.30, and \$0\.10 is left/,
  );
  assert.equal(report.nextSteps[0]?.action, "raise_ceiling");
  const resumed = await world.resume(report.id, { maxCostUsd: 1 });
  assert.deepEqual([resumed.verdict, resumed.costUsd, world.vendors.calls.length], ["approved", 0.31, 2]);
});

test("a peer that money kept out bars approval, though two others said ready", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "perplexity"]);
  priceCalls(world);
  world.vendors.scripts = { all: ready(), codex: { ...ready(), ...costing(0.25) } };
  const report = await world.review({ maxCostUsd: 0.4 });
  assert.deepEqual(
    [report.verdict, statuses(report)],
    ["undecided", { codex: "READY", claude: "ABSENT", perplexity: "READY" }],
  );
});

test("a call that does not fit beside one in flight waits for it", async (t) => {
  const world = await World.withChange(t);
  priceCalls(world);
  const slow = gate();
  world.vendors.scripts.all = { ...ready(), ...costing(0.01), pause: slow.opened };
  const { done } = await world.start({ maxCostUsd: 0.4 });
  await until(() => world.vendors.calls.length > 0);
  assert.equal(world.engine.budget().reservedUsd, 0.3);
  slow.open();
  assert.deepEqual(
    [(await done).verdict, world.engine.budget().spentTodayUsd, world.engine.budget().reservedUsd],
    ["approved", 0.02, 0],
  );
});

test("a first round that could not pay for the whole panel is not begun", async (t) => {
  const world = await World.withChange(t, ["claude", "perplexity"]);
  const report = await world.review({ maxCostUsd: 0.1 });
  assert.deepEqual([report.verdict, world.vendors.calls], ["undecided", []]);
  assert.match(report.reasons.join(), /Not begun for lack of money.*review's \$0\.10/);
});

test("the day's ceiling is five reviews' unless set, and holds across reviews", async (t) => {
  const world = await World.withChange(t, ["codex"]);
  priceCalls(world);
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = "0.30";
  world.vendors.scripts.all = { ...notReady(), ...costing(0.3) };
  for (let n = 0; n < 5; n++) await world.review({ focus: `look ${n}` });
  assert.match((await world.review()).reasons.join(), /\$0\.00 is left of the day's \$1\.50/);
  assert.equal(world.vendors.calls.length, 5);
});

test("a repository can lower a ceiling, and cannot raise one", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ ".cross-review.json": '{ "maxCostUsd": 3 }' });
  assert.deepEqual(
    [(await world.plan({ maxCostUsd: 10 })).ceilingUsd, (await world.plan({ maxCostUsd: 2 })).ceilingUsd],
    [3, 2],
  );
  world.env.CROSS_REVIEW_MAX_SESSION_COST_USD = undefined;
  assert.equal((await world.plan()).ceilingUsd, null);
});

test("a model with no known price is not called until the user gives its rates", async (t) => {
  const world = await World.withChange(t);
  world.env.CROSS_REVIEW_ANTHROPIC_MODEL = "claude-unreleased";
  world.vendors.scripts.all = ready();
  const report = await world.review();
  assert.deepEqual([report.peers[1]?.problem?.kind, world.vendors.callsOf("claude")], ["price", []]);
  priceCalls(world);
  assert.equal((await world.resume(report.id)).verdict, "approved");
});

test("where the output limit does not bound reasoning, the model's maximum is reserved", async (t) => {
  const world = await World.withChange(t, ["grok"]);
  world.env.CROSS_REVIEW_MAX_OUTPUT_TOKENS = "100";
  assert.ok((await world.plan()).worstUsd > 128_000 * 6e-6);
});

const step = fc.oneof(
  fc.record({ review: fc.nat(2), reserve: fc.nat(600) }),
  fc.record({ settle: fc.nat(), share: fc.option(fc.double({ min: 0, max: 1, noNaN: true })) }),
  fc.record({ crash: fc.nat(2) }),
);

test("no order of reservations, settlements and crashes passes a ceiling, or refuses a call that fits", (t) => {
  const folder = scratchFolder();
  t.after(() => removeFolder(folder));
  let runs = 0;
  fc.assert(
    fc.property(fc.nat(1000), fc.nat(2000), fc.array(step, { maxLength: 40, size: "max" }), (review, day, steps) => {
      const store = new Store(`${folder}/${runs++}`);
      const owners = [0, 1, 2].map((n) => store.leases.acquire(`r${n}`));
      const charges: { id: string; review: number; amount: number; open: boolean }[] = [];
      const sum = (keep: (charge: (typeof charges)[number]) => boolean): number =>
        charges.filter(keep).reduce((total, { amount }) => total + amount, 0);
      try {
        for (const next of steps) {
          if ("reserve" in next) {
            const fits = (counts: (open: boolean) => boolean): boolean =>
              sum((charge) => charge.review === next.review && counts(charge.open)) + next.reserve <= review &&
              sum(({ open }) => counts(open)) + next.reserve <= day;
            const expected = fits(() => true) ? "reserved" : fits((open) => !open) ? "wait" : "refused";
            const charge = {
              reviewId: `r${next.review}`,
              owner: owners[next.review] as string,
              peer: "codex",
              model: "m",
              amount: next.reserve,
              subscriptionCalls: 0,
            };
            const outcome = store.charges.reserve(charge, { review, day, calls: { review: 0, day: 0 } });
            assert.equal(outcome.kind, expected);
            if (outcome.kind === "reserved")
              charges.push({ id: outcome.id, review: next.review, amount: next.reserve, open: true });
          } else if ("crash" in next) {
            store.leases.release(`r${next.crash}`, owners[next.crash] as string);
            owners[next.crash] = store.leases.acquire(`r${next.crash}`);
            for (const charge of charges) charge.open &&= charge.review !== next.crash;
          } else {
            const open = charges.filter((charge) => charge.open);
            const charge = open[next.settle % open.length];
            if (charge === undefined) continue;
            const cost = next.share === null ? null : Math.floor(charge.amount * next.share);
            if (cost === null) store.charges.settleAtMost(charge.id, charge.amount);
            else store.charges.settle(charge.id, cost, 0);
            Object.assign(charge, { open: false, amount: cost ?? charge.amount });
          }
          const { spent, reserved } = store.charges.spendToday();
          assert.deepEqual([spent, reserved], [sum(({ open }) => !open), sum(({ open }) => open)]);
          assert.ok(spent + reserved <= day);
        }
      } finally {
        store.close();
      }
    }),
    { seed: 5, numRuns: 60 },
  );
});
