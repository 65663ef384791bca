// A document's edits outlive whatever the user does to its file.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { type TestContext, test } from "node:test";
import { editsOf, type Report } from "../../src/engine";
import {
  RIGHT_LINE,
  refine,
  story,
  TEXT_PATH,
  votes,
  WRONG_LINE,
  WRONG_SPAN,
  WRONG_TEXT,
  worldWithText,
} from "../support/drafts";
import { Repository } from "../support/repository";
import { FAULTY_SPEC, MENDED_LINE, reviewSpec, SPEC_PATH, worldWithSpec } from "../support/specs";

const untrimmed = (text: string): string => text.replace("\n", "  \n");

const KINDS = {
  async "a spec"(t: TestContext) {
    const world = await worldWithSpec(t, untrimmed(FAULTY_SPEC));
    const { id } = await reviewSpec(world, { mode: "fast", profile: "patch" });
    return { world, id, path: SPEC_PATH, mended: MENDED_LINE };
  },
  async "a refined text"(t: TestContext) {
    const world = await worldWithText(t, undefined, { text: untrimmed(WRONG_TEXT) });
    return { world, id: (await refine(world)).id, path: TEXT_PATH, mended: RIGHT_LINE };
  },
};

const standing = (report: Report): string =>
  [report.verdict, report.stale && "stale", editsOf(report)?.diff && "edits"].filter(Boolean).join(" ");

for (const [kind, reviewed] of Object.entries(KINDS))
  test(`${kind} is followed through a trim, an undo, a redo and a rename`, async (t) => {
    const { world, id, path, mended } = await reviewed(t);
    const { engine, repo } = world;
    const { before, after } = await engine.revision(id);
    const withText = async (text: string): Promise<string> => {
      repo.write({ [path]: text });
      return standing(await engine.show(id));
    };
    assert.equal(standing(await engine.acceptEdits(id)), "approved");
    assert.equal(await withText(after.replace(/ +$/gm, "").trimEnd()), "approved");
    assert.equal(await withText(`${after}More.\n`), "approved stale");
    assert.equal(await withText(before), "changes_requested edits");
    if (engine.report(id).pipeline) assert.equal(engine.report(id).findings[0]?.state, "open");
    assert.equal(await withText(after), "approved");
    assert.equal(await withText(`${before}More.\n`), "changes_requested stale edits");

    repo.write({ [path]: before });
    const elsewhere = Repository.create(`${world.folder}/elsewhere`);
    elsewhere.write({ "copy.md": before });
    await assert.rejects(engine.moveDocument(repo.path(path), elsewhere.path("copy.md")), /another repository/);
    renameSync(repo.path(path), repo.path("renamed.md"));
    await assert.rejects(engine.acceptEdits(id), /\.md cannot be opened: there is no such file/);
    assert.ok(engine.revisedText(id).includes(mended));
    await engine.moveDocument(repo.path(path), repo.path("renamed.md"));
    assert.deepEqual(await engine.revision(id), { file: repo.path("renamed.md"), before, after });
    assert.equal(standing(await engine.acceptEdits(id)), "approved");
    repo.write({ "renamed.md": before });
    assert.equal(standing(await engine.acceptEdits(id)), "approved");
    assert.throws(() => engine.exportReview(id), /under another name/);
  });

test("the lead works in a lesser error that two vendors confirm, once, and its limit takes no approval away", async (t) => {
  const lesser = { ...WRONG_SPAN, severity: "medium", fix: RIGHT_LINE };
  const world = await worldWithText(t, (turn) => {
    if (turn.writes || !turn.text.includes(WRONG_LINE)) return false;
    return { reply: { ...(votes(turn, "uphold", [lesser]).reply as object), status: "READY" } };
  });
  const round = ["claude votes", "gemini votes"];
  assert.deepEqual([standing(await refine(world, { maxRounds: 1 })), story(world)], ["approved", round]);
  const report = await refine(world);
  assert.deepEqual(
    [standing(report), story(world, 2)],
    ["changes_requested edits", [...round, "codex writes", ...round]],
  );
  assert.ok(world.vendors.callsOf("codex")[0]?.prompt.includes(`in place of the quote: ${RIGHT_LINE}`));
  assert.equal(report.drafting?.verified, true);
});
