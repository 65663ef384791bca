// A person's reply to a finding. The peers' replies are scripted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CHANGED_LINE, FILE, notReady, ready, vote, voting } from "../support/replies";
import { keyOf } from "../support/vendors";
import { findingsIn, World } from "../support/world";

async function objected(t: Parameters<typeof World.empty>[0]): Promise<{ world: World; id: string }> {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: notReady(), claude: ready() };
  const { id } = await world.review();
  world.vendors.calls.length = 0;
  return { world, id };
}

const saying = (text: string, finding = "F1") => ({ replies: [{ finding, text }] });

test("a reply goes to the raiser alone, masked, as often as a person likes", async (t) => {
  const { world, id } = await objected(t);
  world.vendors.scripts.codex = voting("NOT_READY", vote("F1", "uphold"));
  for (const text of ["Why?", "Are you sure?", `It works with ${keyOf("codex")}.`])
    assert.equal((await world.resume(id, saying(text))).verdict, "changes_requested");
  assert.deepEqual(
    world.vendors.calls.map(({ peer }) => peer),
    ["codex", "codex", "codex"],
  );
  assert.match(world.vendors.calls[2]?.prompt ?? "", /reply of the developer, unverified: It works with/);
  assert.ok(!(world.vendors.calls[2]?.prompt + world.storedBytes()).includes(keyOf("codex")));
});

test("a raiser that does not answer is asked again, and withdraws only with a quote that checks", async (t) => {
  const { world, id } = await objected(t);
  world.vendors.scripts.codex = [
    voting("NOT_READY"),
    voting("READY", vote("F1", "reject", "a line that is not there")),
  ];
  const report = await world.resume(id, saying("The caller pads the list."));
  assert.match(world.vendors.calls[1]?.prompt ?? "", /Answer the reply to F1/);
  assert.deepEqual([report.verdict, findingsIn(report)], ["changes_requested", ["F1 open codex"]]);
});

test("a reply that nobody can answer is refused before any call", async (t) => {
  const { world, id } = await objected(t);
  await assert.rejects(world.resume(id, saying(" ")), /is empty/);
  await assert.rejects(world.resume(id, saying("x".repeat(2001))), /over the limit/);
  await assert.rejects(world.resume(id, saying("No.", "F9")), /F9/);
  await assert.rejects(
    world.resume(id, { replies: [...saying("No.").replies, ...saying("No!", "f1").replies] }),
    /twice/,
  );
  await world.engine.override(id, { kind: "dismiss", finding: "F1", reason: "Meant so." });
  await assert.rejects(world.resume(id, saying("No.")), /dismissed already/);
  assert.equal(world.vendors.calls.length, 0);
});

test("`reply` prints the exchange, and exits 0 once the finding is withdrawn", async (t) => {
  const { world, id } = await objected(t);
  world.vendors.scripts.codex = [
    voting("NOT_READY", vote("F1", "uphold", CHANGED_LINE, FILE, "Nothing pads it.")),
    ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject")] }),
  ];
  const upheld = await world.cli("reply", id, "F1", "The caller pads the list.");
  assert.equal(upheld.code, 1, upheld.stderr);
  assert.match(upheld.stdout, /The caller pads the list\.[\s\S]*Nothing pads it\./);
  assert.equal((await world.cli("reply", id, "F1", "See pad() in the caller.")).code, 0);
  assert.equal((await world.cli("reply", id, "F1")).code, 3);
});
