import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { finding, notReady } from "../support/replies";
import { until, World } from "../support/world";

const LINE = "print(card_number)";

test("a finding shows its rule, and becomes a rule in the user's words", async (t) => {
  const world = await World.empty(t);
  const { repo, vendors } = world;
  const policy = repo.path(".cross-review.json");
  repo.commit({ "REVIEW.md": "Nothing prints a card number." });
  repo.write({ "pay.py": `${LINE}\n` });
  const leak = finding({
    path: "pay.py",
    quote: LINE,
    title: "Card is printed",
    rule: "Nothing prints a card number.",
  });
  vendors.scripts = { all: notReady(leak) };
  const editor = await Editor.start(t, { folder: repo.root, env: world.env });

  await editor.step(t, "the panel shows the rule, and offers to make one once the finding is marked", async () => {
    await editor.command("Cross Review: Cross-review current diff");
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Changes requested/);
    await editor.panel.getByText("Rule in REVIEW.md: Nothing prints a card number.").waitFor();
    assert.equal(await editor.panel.getByText("Make this a rule…").count(), 0);
    await editor.panel.getByText("Mark…").click();
    await editor.pick("Real");
    await editor.panel.getByText("Make this a rule…").click();
  });

  await editor.step(t, "it is written only after both answers", async () => {
    await editor.answer(/Word the rule/, "Card data is never logged.");
    assert.equal(existsSync(policy), false);
    await editor.answer(/Which files/, "*.py");
    await until(() => existsSync(policy));
    const { rules } = JSON.parse(readFileSync(policy, "utf8"));
    assert.deepEqual(rules, [{ paths: ["*.py"], text: "Card data is never logged." }]);
    await editor.notification(/The rule is added/).waitFor();
  });
});
