import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { withRule } from "../../src/engine/settings/add-rule";
import { parsePolicy } from "../../src/engine/settings/policy";
import { FILE, notReady, ready } from "../support/replies";
import { World } from "../support/world";

const POLICY = ".cross-review.json";

test("a rule is added to any policy file, and nothing else in it changes", () => {
  const rule = { paths: ["src/**"], text: 'Say "no".\nTwice.' };
  for (const before of [
    "",
    "// Ours",
    "{}",
    '{"exclude":["a"]}',
    '{\r\n\t"exclude": ["a"] // private, really\r\n}\r\n',
    '{ "Rules": [ /* none */ ], }',
    '{\n  "rules": [\n    {"paths":["a"],"text":"Old."}, // kept\n  ],\n  "maxCostUsd": 1\n}\n',
  ]) {
    const after = withRule(before, rule);
    const old = parsePolicy(before, "");
    assert.deepEqual(parsePolicy(after, ""), { ...old, rules: [...old.rules, rule] });
    assert.match(after, new RegExp([...before].map((letter) => letter.replace(/[^\w\s]/, "\\$&")).join(".*?"), "s"));
    if (before.includes("\r")) assert.doesNotMatch(after, /[^\r]\n/);
  }
  assert.deepEqual(parsePolicy(withRule('{ "rules": null }', rule), "").rules, [rule]);
});

test("a person turns a dismissal or a real finding into a rule, which holds once it is committed", async (t) => {
  const world = await World.withChange(t);
  const { repo, engine } = world;
  const onDisk = (): string => readFileSync(repo.path(POLICY), "utf8");
  world.vendors.scripts = { codex: notReady(), claude: ready() };
  const { id } = await world.review();
  await assert.rejects(engine.makeRule(id, "F1", { text: "A rule." }), /neither dismissed nor marked real/);
  await engine.mark(id, "F1", "real");
  assert.equal(engine.draftRule(id, "f1").text, "Report defects like this: Loop reads past the end.");
  await engine.override(id, { kind: "dismiss", finding: "F1", reason: "Lists end in a sentinel." });
  await assert.rejects(world.agentsEngine.makeRule(id, "F1", { text: "A rule." }), /An agent cannot make a rule/);
  await assert.rejects(engine.makeRule(id, "F1", { text: " " }), /The rule is empty/);

  assert.match((await world.cli("rule", id, "F1")).stdout, /\+.*Lists end in a sentinel.*Nothing was written/s);
  assert.equal(existsSync(repo.path(POLICY)), false);
  assert.equal((await world.cli("rule", id, "F1", "Every list has a sentinel.", "--path", "src/**")).code, 0);
  assert.equal(
    onDisk(),
    '{\n  "rules": [\n    { "paths": ["src/**"], "text": "Every list has a sentinel." }\n  ]\n}\n',
  );

  repo.write({ [POLICY]: `\uFEFF${onDisk()}` });
  await engine.makeRule(id, "F1", { text: "A second rule." });
  assert.match(
    onDisk(),
    /^\uFEFF.*sentinel\." \},\n {4}\{ "paths": \["src\/cart\.ts"\], "text": "A second rule\." \}\n/s,
  );
  await assert.rejects(engine.makeRule(id, "F1", { text: "A second rule." }), /has that rule already/);

  assert.doesNotMatch((await world.plan()).sent, /BEGIN RULES/);
  repo.commit({});
  repo.git("switch", "-c", "next");
  repo.commit({ [FILE]: "export {};\n" });
  assert.match((await world.cli("diff", "main..next", "--print-prompt")).stdout, /BEGIN RULES.*has a sentinel/s);
});
