import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { protocolOf } from "../../src/engine/protocols";
import { Charges } from "../../src/engine/store/charges";
import { Leases } from "../../src/engine/store/leases";
import type { Protocol } from "./casts";
import { share } from "./chance";
import { MISHAPS } from "./mishaps";
import { Trials } from "./trial";

const REVIEWS: Record<Protocol, number> = {
  panel: share(50, 300),
  opinion: share(30, 100),
  spec: share(12, 200),
  ship: share(14, 200),
  circular: share(14, 200),
};

async function runTrials(t: TestContext, protocol: Protocol): Promise<Trials> {
  const trials = await Trials.open(t);
  for (let nth = 0; nth < REVIEWS[protocol]; nth++) await trials.run(protocol, nth);
  return trials;
}

for (const [protocol, reviews] of Object.entries(REVIEWS) as [Protocol, number][]) {
  test(`${reviews} ${protocol} reviews with failing peers end, keep their ceilings, and approve nothing falsely`, async (t) => {
    const { outcomes, mishaps } = await runTrials(t, protocol);
    t.diagnostic(`${protocol}: ${outcomes}`);
    t.diagnostic(`mishaps: ${mishaps}`);
    for (const outcome of ["approved", "stopped by the ceiling"])
      assert.ok(outcomes.of(outcome) >= reviews / 10, `too few were ${outcome}`);
    if (protocol !== "panel") return;
    for (const outcome of ["approved after a mishap", "approved after an objection", "changes requested"])
      assert.ok(outcomes.of(outcome) > 0, `none was ${outcome}`);
    for (const mishap of Object.keys(MISHAPS)) assert.ok(mishaps.of(mishap) > 0, `no peer had "${mishap}"`);
  });
}

const GATES = { panel: "panel", opinion: "opinion", spec: "spec", ship: "refine", circular: "refine" } as const;

for (const protocol of Object.keys(GATES) as Protocol[]) {
  test(`the oracle for ${protocol} catches a gate that approves when it is undecided`, async (t) => {
    const gate = protocolOf({ protocol: GATES[protocol] });
    const { decide } = gate;
    t.mock.method(gate, "decide", (...review: Parameters<typeof decide>) => {
      const decision = decide(...review);
      return decision.verdict === "undecided" ? { ...decision, verdict: "approved" } : decision;
    });
    await assert.rejects(runTrials(t, protocol), /false approval/);
  });
}

test("the oracles catch a lease that is never released", async (t) => {
  t.mock.method(Leases.prototype, "release", () => {});
  await assert.rejects(runTrials(t, "panel"), /left running/);
});

test("the oracles catch a ledger that reserves half of a call's worst case", async (t) => {
  const { reserve } = Charges.prototype;
  t.mock.method(
    Charges.prototype,
    "reserve",
    function (this: Charges, ...[charge, ceilings]: Parameters<typeof reserve>) {
      return reserve.call(this, { ...charge, amount: Math.floor(charge.amount / 2) }, ceilings);
    },
  );
  await assert.rejects(runTrials(t, "panel"), /over the ceiling/);
});
