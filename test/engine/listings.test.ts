import assert from "node:assert/strict";
import { test } from "node:test";
import { CHANGED_LINE, cartSource, FILE, ready, SOUND_LINE } from "../support/replies";
import { World } from "../support/world";

test("a folder is listed and a bare name is matched, without what is excluded, secret or deleted", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({
    ...{ [FILE]: cartSource(SOUND_LINE), "src/old.ts": "old\n", "src/tax/Rates.ts": "one\ntwo\nthree\n" },
    ...{ "src/index.ts": "a\n", "test/index.ts": "b\n", "src/.env": "A=1\n", "src/private/index.ts": "c\n" },
    ".cross-review.json": JSON.stringify({ exclude: ["private/"] }),
  });
  world.repo.git("rm", "-q", "src/old.ts");
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE), "src/new.ts": "export const fresh = true;\n" });
  const asks = ["src/", "index.ts", "rates:2-3", "src/private", "../", ".env"].map((target) => ({
    kind: "file",
    target,
  }));
  world.vendors.scripts = { all: ready(), codex: [{ reply: { status: "NEEDS_EVIDENCE", asks } }, ready()] };
  const report = await world.review();
  assert.deepEqual(
    report.asks.map(
      ({ answers: [answer] }) =>
        answer && "evidence" in answer && world.engine.evidenceText(report.id, answer.evidence).text,
    ),
    [
      "src/cart.ts\nsrc/index.ts\nsrc/new.ts\nsrc/tax/",
      "src/index.ts\ntest/index.ts",
      "== src/tax/Rates.ts, from line 2\ntwo\nthree",
      false,
      false,
      false,
    ],
  );
  assert.deepEqual([report.verdict, report.stale], ["approved", false]);

  world.repo.write({ "src/later.ts": "later\n" });
  world.repo.git("add", "src/later.ts");
  world.repo.git("commit", "-q", "-m", "Add a file to the listed folder", "src/later.ts");
  assert.equal(await world.engine.isStale(report.id), true);
});
