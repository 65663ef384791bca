// What the engine adds to slow reviewers: a review's time, divided by that of its longest chain of calls. One run each.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { finding, idOf, isFirstLook, notReady, readyForAnything, vote, voting } from "../test/support/replies";
import type { Received, Streamed } from "../test/support/vendors";
import type { World } from "../test/support/world";
import { type Figure, type Scope, timed } from "./measure";
import { worldWithDiff } from "./review";

const CALL_MS = 5000;
const TARGET = 1.05;

/** One peer objects, and the others uphold that: two calls in a row. */
function disputed(call: Received): Streamed {
  const [{ path, quote }] = (readyForAnything(call).reply as { evidence: [{ path: string; quote: string }] }).evidence;
  if (!isFirstLook(call)) return voting("NOT_READY", vote(idOf(call, "Wrong sum"), "uphold", quote, path));
  return call.peer === "codex" ? notReady(finding({ title: "Wrong sum", path, quote })) : readyForAnything(call);
}

const WAYS: Record<string, (world: World) => Promise<unknown>> = {
  "in a running process": (world) => world.review(),
  "start to exit": (world) => world.cli("diff"),
};

export async function latencyFigures(scope: Scope): Promise<Figure[]> {
  const figures: Figure[] = [];
  // As in an editor that has reviewed before, the SDKs are loaded.
  await (await worldWithDiff(scope, 50_000)).review();
  for (const [way, review] of Object.entries(WAYS)) {
    for (const [inARow, script] of [
      [1, readyForAnything],
      [2, disputed],
    ] as const) {
      const world = await worldWithDiff(scope, 50_000);
      world.vendors.scripts.all = (call) => setTimeout(CALL_MS, script(call));
      const ratio = (await timed(() => review(world))) / (inARow * CALL_MS);
      assert.equal(world.vendors.callsOf("claude").length, inARow);
      figures.push({
        name: `Reviewers that take 5 s, ${inARow} in a row, ${way}`,
        measured: `${ratio.toFixed(3)} times the calls`,
        target: `at most ${TARGET}`,
        met: ratio <= TARGET,
      });
    }
  }
  return figures;
}
