// The real reviewdog reads this format in test/reviewdog.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Report } from "../../src/engine";
import { FILE, finding, notReady, ready } from "../support/replies";
import { FAULTY_LINE, FAULTY_SPEC, reviewSpec, SPEC_PATH, worldWithSpec } from "../support/specs";
import { World } from "../support/world";

function diagnostics({ engine }: World, report: Report): string[] {
  const lines = engine.render(report, "rdjsonl").split("\n").slice(0, -1);
  return lines.map((line) => {
    assert.ok(Buffer.byteLength(line) < 65_536);
    const { severity, location, message } = JSON.parse(line);
    return `${severity} ${location.path}:${location.range?.start.line ?? ""} ${message.replace(/\s+/g, " ")}`;
  });
}

test("reviewdog gets nothing for an approval, an error where none was given, and no line too long for it", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const approved = await world.review();
  assert.deepEqual(diagnostics(world, approved), []);
  assert.match(diagnostics(world, { ...approved, stale: true }).join("\n"), /^ERROR : Approved.*$/);
  assert.deepEqual(diagnostics(world, await world.review({ protocol: "opinion" })), []);
  world.vendors.scripts.all = { status: 401 };
  assert.match(diagnostics(world, await world.review({ fresh: true })).join("\n"), /^ERROR : Undecided.*$/);

  world.vendors.scripts.all = notReady(finding());
  const opinion = await world.review({ protocol: "opinion", fresh: true });
  const findings = opinion.findings.map((one) => ({ ...one, detail: "𐐀".repeat(20_000) }));
  assert.deepEqual(diagnostics(world, { ...opinion, findings }), [
    `WARNING ${FILE}:3 **high:** Loop reads past the end The rest is too long to post. See the review.`,
  ]);
});

test("a spec's finding is on its line of the document", async (t) => {
  const world = await worldWithSpec(t);
  const line = FAULTY_SPEC.split("\n").findIndex((text) => text.includes(FAULTY_LINE)) + 1;
  const [first] = diagnostics(world, await reviewSpec(world, { settler: "me" }));
  assert.ok(first?.startsWith(`ERROR ${SPEC_PATH}:${line} `), first);
});
