import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { ASKING, asksUntilAnswered, QUESTION } from "../support/spec-questions";
import {
  callsFor,
  FAULTY_SPEC,
  gap,
  type Part,
  parts,
  raises,
  SOUND_SPEC,
  SPEC_PATH,
  specOnDisk,
  worldWithSpec,
} from "../support/specs";
import { until } from "../support/world";

const LESSER = { ...ASKING, question: "What happens to an <b>empty</b> upload?", options: [] };

test("a spec's questions, from the panel to a ready verdict", async (t) => {
  const settle: Part = (task) => {
    const isBlocker = (finding: string): boolean => task.call.prompt.includes(`${finding} (high`);
    const dispositions = task.findings.map((finding) => ({ finding, ...(isBlocker(finding) ? ASKING : LESSER) }));
    return task.call.nth === 0 ? { reply: { dispositions } } : asksUntilAnswered(task);
  };
  const world = await worldWithSpec(t, FAULTY_SPEC, parts({ "audit 2": raises(gap()), settle }));
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const questions = editor.panel.locator("[data-question] h3");

  await editor.step(t, "the questions stand above the findings, the blocker's first", async () => {
    await editor.open(SPEC_PATH);
    await editor.lens(/^Cross-review spec/).click();
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Changes requested: the author must decide/);
    await editor.lens(/^Answer 2 questions$/).waitFor();
    assert.deepEqual(await questions.allTextContents(), [QUESTION.question, LESSER.question]);
    assert.equal(await editor.panel.locator("article :is(h3, h4)").first().textContent(), QUESTION.question);
    await editor.screenshot("spec-questions");
  });

  await editor.step(t, "one is answered and one put off, and the answer becomes a verified edit", async () => {
    await editor.click("Answer the questions");
    await editor.quickInput.getByRole("option", { name: /^5 MB/ }).waitFor();
    await editor.screenshot("spec-answer");
    await editor.pick("5 MB");
    await editor.quickInput.getByText(/2 of 2/).waitFor();
    await editor.pick("Leave it for later");
    await editor.headline(/verified edits to accept/);
    assert.match(callsFor(world, "settle")[1]?.call.prompt ?? "", /the author's answer: "5 MB"/);
    await editor.click("Accept the edits");
    await editor.headline(/^Approved/);
    await until(() => specOnDisk(world) === SOUND_SPEC);
    assert.deepEqual(await questions.allTextContents(), [LESSER.question]);
  });
});
