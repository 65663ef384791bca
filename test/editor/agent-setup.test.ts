// An agent with no key is set up from the editor, whose keys then serve its stop hook. The replies are scripted.
import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Editor } from "../support/editor";
import { notReady } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { until, World } from "../support/world";

test("setting an agent up in the editor", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const settings = join(editor.profile, ".claude", "settings.json");
  const choose = async (way: string): Promise<void> => {
    await editor.command("Cross Review: Set up a coding agent…");
    await editor.pick("Claude Code");
    await editor.pick(way);
    await editor.notification(/as shown/).waitFor();
  };
  const press = (notice: RegExp, name: string): Promise<void> =>
    editor.notification(notice).getByRole("button", { name }).click();
  const stop = async (): Promise<{ decision?: string; systemMessage: string }> => {
    const { command } = JSON.parse(readFileSync(settings, "utf8")).hooks.Stop[0].hooks[0];
    const running = promisify(exec)(command, { cwd: world.repo.root, env: BARE_ENV });
    running.child.stdin?.end("{}");
    return JSON.parse((await running).stdout);
  };

  await editor.step(t, "the changes are shown, and written once the user agrees", async () => {
    await choose("Review whenever it finishes");
    await editor.page.locator(".view-line", { hasText: /add\sthe\sserver/ }).waitFor();
    await editor.screenshot("agent-set-up");
    assert.equal(existsSync(settings), false);
    await press(/as shown/, "Write");
    await editor.notification(/Restart Claude Code/).waitFor();
    const editors = join(world.dataDir, "editors");
    await until(() => existsSync(editors) && readdirSync(editors).length === 1);
  });

  await editor.step(t, "the hook sends nothing until the user agrees, and then hands the findings back", async () => {
    assert.match((await stop()).systemMessage, /not approved.*not yet agreed/);
    await press(/until you agree/, "Decide");
    await editor.dialog(/Send your code to/, "Send");
    await editor.notification(/Tell your agent to ask again/).waitFor();
    assert.equal((await stop()).decision, "block");
    await editor.headline(/^Changes requested/);
  });

  await editor.step(t, "the set-up is undone", async () => {
    await choose("Undo the set-up");
    await press(/as shown/, "Write");
    await until(() => !existsSync(settings));
  });
});
