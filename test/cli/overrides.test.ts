import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { asking, notReady, ready, vote, voting } from "../support/replies";
import { Repository } from "../support/repository";
import { World } from "../support/world";

test("answer, waive, dismiss and excuse lead from the command line to an approval", async (t) => {
  const world = await World.withChange(t, ["codex", "claude", "gemini"]);
  new Repository(world.folder).write({ "bench.log": "12 ms\n", "notes.txt": "Some notes.\n" });
  const asks = asking(["other", "a benchmark"], ["other", "a design"]);
  world.vendors.scripts = { codex: asks, claude: notReady(), gemini: { ...ready(), ending: "refusal" } };
  const first = await world.cli("diff", "--attach", join(world.folder, "notes.txt"), "--check", "exit 0");
  const id = /Review (\w+)/.exec(first.stdout)?.[1] as string;
  assert.match(
    first.stdout,
    /A1 +codex +other: a benchmark +open[\s\S]*exit 0 +passed[\s\S]*E1 +notes\.txt +attached by the user/,
  );

  world.vendors.scripts.codex = {
    reply: { ...(asks.reply as object), ...(voting("NEEDS_EVIDENCE", vote("F1", "unsure")).reply as object) },
  };
  const answered = await world.cli("answer", id, "A1", "It is quick.", "--attach", join(world.folder, "bench.log"));
  assert.match(answered.stdout, /codex was unsure in round 3/);
  assert.match(world.vendors.callsOf("codex").at(-1)?.prompt ?? "", /It is quick\.[\s\S]*12 ms/);
  assert.equal((await world.cli("show", id, "--evidence", "E1")).stdout, "Some notes.\n");

  const steps = [
    ["dismiss", id, "F1"],
    ["dismiss", id, "F1", "--reason", "A sentinel."],
    ["waive", id, "A1"],
    ["waive", id, "A2"],
    ["excuse", id, "gemini"],
  ];
  const codes: (number | null)[] = [];
  for (const step of steps) codes.push((await world.cli(...step)).code);
  assert.deepEqual(codes, [3, 2, 2, 2, 0]);
});

test("diff again says that its verdict is the stored one, and --fresh pays", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  await world.cli("diff");
  const again = await world.cli("diff");
  assert.deepEqual([again.code, world.vendors.calls.length], [0, 2]);
  assert.match(again.stdout, /stored verdict, at no cost[\s\S]*cost \$0\.00/);
  assert.deepEqual([(await world.cli("diff", "--fresh")).code, world.vendors.calls.length], [0, 4]);
});
