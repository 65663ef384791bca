// A small ceiling, with the default models at their listed prices.
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import fc from "fast-check";
import { type ApiPeerId, type Report, whyCeilingIsTooLow } from "../../src/engine";
import { actions } from "../support/drafts";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE } from "../support/replies";
import type { Received, Streamed } from "../support/vendors";
import { type Tokens, typed } from "../support/wires";
import { gate, statuses, until, World } from "../support/world";

const THREE: ApiPeerId[] = ["codex", "claude", "gemini"];

const source = (name: string, lines: number): string =>
  Array.from(
    { length: lines },
    (_, n) => `export const ${name}${n} = (order: Order): number => priceOf(order, ${n});\n`,
  ).join("");

/** 300 new lines, and files to look up. */
async function worldWithLargeChange(t: TestContext, peers = THREE): Promise<World> {
  const world = await World.empty(t, peers);
  const others = Object.fromEntries([0, 1, 2].map((n) => [`lib/part${n}.ts`, source(`part${n}_`, 70)]));
  world.repo.commit({ [FILE]: cartSource(SOUND_LINE), ...others });
  world.repo.write({
    [FILE]: cartSource(CHANGED_LINE),
    "src/rules.ts": source("discountForReturningCustomersOfTier", 300),
  });
  return world;
}

const bytesOf = (call: Received): number => Buffer.byteLength(call.prompt);
const usual = (call: Received): Tokens => ({ input: Math.ceil(bytesOf(call) / 4), output: 2000 });
/** A token a byte, all written to the cache, and the whole limit. */
const worst = (call: Received): Tokens => ({
  input: bytesOf(call),
  cacheWrite: bytesOf(call),
  output: call.outputLimit,
});

/** Each peer looks up two files, one after the other. Then claude objects, and the others vote. */
function lookUpAndObject({ peer, nth }: Received): Streamed {
  const asks = [{ kind: "file", target: `lib/part${nth}.ts`, reason: "It is called." }];
  if (nth < 2) return ready(undefined, undefined, { status: "NEEDS_EVIDENCE", asks });
  if (nth === 2) return peer === "claude" ? notReady() : ready();
  const votes = [{ finding: "F1", vote: "uphold", reason: "It is so.", path: FILE, quote: CHANGED_LINE }];
  return ready(undefined, undefined, { status: "NOT_READY", votes });
}

const limitsOf = ({ vendors }: World): number[] => vendors.calls.map(({ outputLimit }) => outputLimit);

test("$1 buys three reviewers on 300 lines, with two look-ups each and a vote, and no help from a cache", async (t) => {
  const world = await worldWithLargeChange(t);
  world.vendors.scripts.all = (call) => ({ ...lookUpAndObject(call), tokens: usual(call) });
  const report = await world.review({ maxCostUsd: 1 });
  assert.deepEqual([report.verdict, report.raise], ["changes_requested", null]);
  assert.deepEqual(statuses(report), { codex: "NOT_READY", claude: "NOT_READY", gemini: "NOT_READY" });
  assert.ok(world.vendors.calls.length >= 11 && Math.min(...limitsOf(world)) >= 8000);
});

test("calls that run together get the same limit, and hold nearly all of the ceiling", async (t) => {
  const world = await worldWithLargeChange(t);
  const slow = gate();
  world.vendors.scripts.all = { ...ready(), pause: slow.opened };
  const { done } = await world.start({ maxCostUsd: 1 });
  await until(() => world.vendors.calls.length === 3);
  const { reservedUsd } = world.engine.budget();
  slow.open();
  const [least, most] = [Math.min(...limitsOf(world)), Math.max(...limitsOf(world))];
  assert.ok(least > 12_000 && most < 32_000 && most - least < 20, String(limitsOf(world)));
  assert.ok(reservedUsd <= 1 && reservedUsd > 0.999, String(reservedUsd));
  assert.equal((await done).verdict, "approved");
});

test("no mix of usual and worst calls passes the review's ceiling or the day's", async (t) => {
  const world = await worldWithLargeChange(t);
  const trial = fc.record({
    cents: fc.integer({ min: 35, max: 160 }),
    isWorst: fc.infiniteStream(fc.boolean()),
    ofDay: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(trial, async ({ cents, isWorst, ofDay }) => {
      const first = world.vendors.calls.length;
      const before = (peer: ApiPeerId): number =>
        world.vendors.calls.slice(0, first).filter((call) => call.peer === peer).length;
      world.vendors.scripts.all = (call) => ({
        ...lookUpAndObject({ ...call, nth: (call.nth - before(call.peer)) % 2 }),
        tokens: isWorst.next().value ? worst(call) : usual(call),
      });
      const dayUsd = world.engine.budget().spentTodayUsd + (ofDay ? cents / 100 : 50);
      world.env.CROSS_REVIEW_MAX_DAILY_COST_USD = dayUsd.toFixed(6);
      const { costUsd } = await world.review({ maxCostUsd: ofDay ? 50 : cents / 100, fresh: true });
      assert.ok(costUsd > 0 && costUsd <= cents / 100, `${costUsd} of ${cents} cents`);
    }),
    { seed: 16, numRuns: 5 },
  );
  assert.ok(Math.min(...limitsOf(world)) >= 8000);
});

const cutOffUnder =
  (limit: number) =>
  (call: Received): Streamed =>
    call.outputLimit < limit
      ? { ...ready(), ending: "cut_off", tokens: { ...usual(call), output: call.outputLimit } }
      : ready();

test("a reply that a fitted limit cuts off is blamed on the ceiling, bars approval, and is not paid for twice", async (t) => {
  const world = await worldWithLargeChange(t);
  world.vendors.scripts = { all: ready(), claude: cutOffUnder(32_000) };
  const stopped = await world.review({ maxCostUsd: 1 });
  for (const report of [stopped, await world.resume(stopped.id, { maxCostUsd: 1 })]) {
    assert.deepEqual(
      [report.verdict, actions(report), report.raise?.ceiling],
      ["undecided", ["raise_ceiling"], "review"],
    );
    assert.match(report.reasons.join(), /claude was cut off at [\d,]+ tokens, all that the cost ceiling left room for/);
  }
  assert.equal(world.vendors.callsOf("claude").length, 1);
  assert.equal((await world.resume(stopped.id, { maxCostUsd: stopped.raise?.to })).verdict, "approved");
});

test("such a reply is asked for again at once where its whole limit fits by then", async (t) => {
  const world = await worldWithLargeChange(t);
  world.vendors.scripts = { all: ready(), codex: cutOffUnder(32_000) };
  assert.equal((await world.review({ maxCostUsd: 1 })).verdict, "approved");
  const [, again] = world.vendors.callsOf("codex");
  assert.deepEqual([again?.outputLimit, again?.body.reasoning.effort], [32_000, "medium"]);
});

test("the least ceiling that the plan names starts the review, and a cent less does not", async (t) => {
  const world = await worldWithLargeChange(t);
  world.vendors.scripts.all = ready();
  const plan = await world.plan();
  const least = plan.leastCeilingUsd;
  const less = Number((least - 0.01).toFixed(2));
  assert.deepEqual([whyCeilingIsTooLow(plan, least), whyCeilingIsTooLow(plan, less) !== null], [null, true]);
  await world.review({ maxCostUsd: less });
  assert.equal(world.vendors.calls.length, 0);
  assert.equal((await world.review({ maxCostUsd: least })).verdict, "approved");
});

test("a panel that fits is offered with its figures, keeps a required reviewer, and can approve", async (t) => {
  const world = await worldWithLargeChange(t, [...THREE, "grok"]);
  world.vendors.scripts.all = ready();
  const request = { folder: world.repo.root, target: { kind: "current" } as const };
  const offerUnder = async (usd: number, engine = world.engine) =>
    engine.affordablePanel(request, await world.plan(), usd);
  const offer = await offerUnder(0.75);
  assert.deepEqual(offer?.peers, THREE);
  assert.match(
    offer.text,
    /^With gpt-.* it fits: the worst case takes \$0\.\d\d, and a round should cost about \$0\.\d\d\.$/,
  );
  assert.deepEqual([await offerUnder(0.001), await offerUnder(0.75, world.agentsEngine)], [null, null]);
  const opinion = { ...request, protocol: "opinion" as const };
  const ofOne = await world.engine.affordablePanel(opinion, (await world.engine.prepare(opinion)).plan, 0.1);
  assert.deepEqual([offer.canBeSaved, ofOne?.canBeSaved, ofOne?.peers.length], [true, false, 1]);
  const cheap = await offerUnder(0.15);
  assert.equal((await (await cheap?.prepared.start(0.15))?.done)?.verdict, "approved");

  world.repo.git("add", "-A");
  world.repo.commit({ ".cross-review.json": '{ "requiredPeers": ["claude"] }' });
  world.repo.write({ "src/more.ts": source("more", 300) });
  assert.equal(await offerUnder(0.15), null);
});

async function cancelled(world: World): Promise<Report> {
  world.vendors.scripts.all = { ...ready(), breakOff: "hang" };
  const { id, done } = await world.start({ maxCostUsd: 1 });
  await until(() => world.engine.report(id).peers.every(({ rounds }) => rounds[0]?.streamingTokens));
  world.engine.cancel(id);
  return done;
}

test("a cancel books only what the calls can have cost, so the review resumes under the same ceiling", async (t) => {
  const world = await worldWithLargeChange(t);
  const { id, costUsd, costEstimated, reasons } = await cancelled(world);
  assert.deepEqual(
    [costEstimated, reasons, world.engine.budget().spentTodayUsd],
    [true, ["The review was cancelled."], costUsd],
  );
  assert.ok(costUsd > 0.15 && costUsd < 0.6, String(costUsd));
  world.vendors.scripts.all = ready();
  assert.equal((await world.resume(id, { maxCostUsd: 1 })).verdict, "approved");
});

test("where a vendor may go on writing, the whole reservation stays booked", async (t) => {
  const google = await World.withChange(t, ["gemini"]);
  const { worstUsd } = await google.plan();
  assert.equal((await cancelled(google)).costUsd, worstUsd);

  const gateway = await World.withChange(t, ["claude"]);
  gateway.vendors.scripts.all = { status: 504 };
  const plan = await gateway.plan();
  assert.equal((await gateway.review()).costUsd, 2 * plan.worstUsd);
});

test("an overload before any reply costs the counted prompt at most, and is retried", async (t) => {
  const world = await World.withChange(t, ["claude"]);
  const overload = typed({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } });
  const opening = typed({ type: "message_start", message: { usage: { input_tokens: 1000, output_tokens: 1 } } });
  world.vendors.scripts.all = [{ frames: overload }, { frames: opening + overload }, { frames: overload }];
  const { peers, costUsd } = await world.review();
  assert.deepEqual([peers[0]?.problem?.kind, world.vendors.calls.length, costUsd], ["unavailable", 3, 0.005]);
});

test("a retry that money keeps out names the broken stream first", async (t) => {
  const world = await World.withChange(t, ["gemini"]);
  world.vendors.scripts.all = { ...ready(), breakOff: "close" };
  const { reasons } = await world.review({ maxCostUsd: 0.1 });
  assert.match(
    reasons.join(),
    /gemini broke off its reply .*, and then was not called for lack of money.*after up to \$0\.10 for calls that/,
  );
});
