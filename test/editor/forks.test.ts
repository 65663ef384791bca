// The real editor, less what some of its forks lack. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { McpAgent } from "../support/mcp";
import { ready } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { until, World } from "../support/world";

const REVIEW = "Cross Review: Cross-review current diff";

test("an editor that lacks some of what VS Code has", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  const editor = await Editor.start(t, { folder: world.repo.root, env: world.env });
  const extensions = join(editor.profile, "extensions");
  const installed = readdirSync(extensions).find((name) => name.startsWith("cross-review.")) as string;
  const main = join(extensions, installed, "dist", "extension.js");
  const source = readFileSync(main, "utf8");
  const runFirst = (code: string): void => writeFileSync(main, `${code};\n${source}`);

  await editor.step(t, "without the APIs for MCP and models, it reviews, and serves an agent", async () => {
    runFirst('const { lm } = require("vscode"); for (const name of Object.keys(lm)) delete lm[name]');
    await editor.reload();
    await editor.command(REVIEW);
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Approved/);

    await editor.command("Cross Review: Copy MCP configuration for an agent…");
    await editor.pick("Cursor");
    await editor.notification(/Copied/).waitFor();
    const launch = JSON.parse(await editor.clipboard()).mcpServers["cross-review"];
    await until(() => existsSync(join(world.dataDir, "editors")), "the server to start");
    const agent = await McpAgent.onStdio(t, world, { launch, env: BARE_ENV });
    assert.equal((await agent.review()).verdict, "approved");
  });

  await editor.step(t, "without SQLite, it says so and what to do, at its start and for each command", async () => {
    runFirst(
      'const builtIn = process.getBuiltinModule; process.getBuiltinModule = (id) => (id === "node:sqlite" ? undefined : builtIn(id))',
    );
    await Promise.all([editor.page.waitForEvent("load"), editor.command("Developer: Reload Window")]);
    const notice = editor.notification(/could not start\. .*SQLite, which this editor's Node [\d.]+ lacks\. Update/);
    await notice.waitFor();
    await editor.clearNotifications();
    await notice.waitFor({ state: "detached" });
    await editor.command(REVIEW);
    await notice.waitFor();
    await editor.screenshot("no-sqlite");
  });
});
