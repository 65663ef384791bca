import assert from "node:assert/strict";
import { test } from "node:test";
import { renderReport } from "../../src/engine";
import { briefOf } from "../../src/engine/app/agents/brief";
import { CHANGED_LINE, FILE, finding, notReady, ready } from "../support/replies";
import { World } from "../support/world";

const readyWith = (rest: object) => ready(CHANGED_LINE, FILE, rest);

test("a report opens with what the change does, as text, from a reviewer that has read it", async (t) => {
  const world = await World.withChange(t);
  const overview = "It lets the <b>loop</b>\nrun once more.";
  world.vendors.scripts = {
    codex: [ready("not in the change", FILE, { overview: "Invented." }), ready()],
    claude: readyWith({ overview }),
  };
  const report = await world.review();
  assert.match(world.vendors.calls[0]?.prompt ?? "", /"overview": "what the change does/);
  assert.equal(renderReport(report, "text").split("\n")[2], "What it does: It lets the <b>loop</b> run once more.");
  assert.match(renderReport(report, "markdown"), /^What it does: It lets the &lt;b&gt;loop/m);
});

test("an approval with a confirmed lesser finding says so first, and says the finding once", async (t) => {
  const world = await World.withChange(t);
  const details = ["The last pass adds undefined.", "The last pass adds undefined to the sum."];
  const [codex, claude] = details.map((detail) => readyWith({ findings: [finding({ severity: "medium", detail })] }));
  world.vendors.scripts = { codex, claude };
  const report = await world.review();
  assert.equal(report.headline, "Approved, with 1 confirmed finding to fix: 1 finding, 1 file");
  assert.match(briefOf(report, 0, () => "").next, /^It is approved, but the reviewers agree on F1\. Fix that/);
  const times = (format: "text" | "markdown" | "prompt") =>
    renderReport(report, format).split("The last pass").length - 1;
  assert.deepEqual([times("text"), times("markdown"), times("prompt")], [1, 1, 2]);
  assert.equal((await world.engine.mark(report.id, "F1", "wont-fix")).headline, "Approved: 1 finding, 1 file");
});

test("answered look-ups are one line, and a declined one stays among the asks", async (t) => {
  const world = await World.withChange(t);
  const asks = [
    { kind: "file", target: FILE },
    { kind: "search", target: "total(" },
    { kind: "file", target: "gone.ts" },
  ];
  world.vendors.scripts = { all: notReady(), codex: [{ reply: { status: "NEEDS_EVIDENCE", asks } }, notReady()] };
  const text = renderReport(await world.review(), "text");
  assert.match(text, /^Looked up: src\/cart\.ts and "total\("\.$/m);
  assert.deepEqual(text.match(/^ {2}[AE]\d/gm), ["  A3"]);
});
