import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../../package.json";
import { COMMAND_NAMES } from "../../src/extension/names";
import { FOLDED, groupsOf } from "../../src/extension/palette/folded";

const { commands, menus } = manifest.contributes;

test("a command that the palette never lists is in one of its entries, or is a button", () => {
  const hidden = new Set(menus.commandPalette.flatMap(({ command, when }) => (when === "false" ? command : [])));
  const folded = (Object.keys(FOLDED) as (keyof typeof FOLDED)[])
    .flatMap(groupsOf)
    .flatMap(([, entries]) => entries.map(([name]) => name));
  const buttons = [
    ...commands.filter((command) => !("category" in command)),
    ...menus["comments/commentThread/title"],
  ].map(({ command }) => command);
  const others = COMMAND_NAMES.filter(
    (name) => hidden.has(`crossReview.${name}`) && !buttons.includes(`crossReview.${name}`) && !folded.includes(name),
  );
  // "Cross-review…" offers each of these.
  assert.deepEqual(others, [
    "reviewWithFocus",
    "secondOpinion",
    "reviewStaged",
    "reviewBranch",
    "reviewCommit",
    "reviewFiles",
  ]);
});
