// The errors of the editor's own TypeScript server, as evidence. All replies are scripted.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Editor } from "../support/editor";
import { McpAgent } from "../support/mcp";
import { showTab } from "../support/panel";
import { CHANGED_LINE, cartSource, FILE, notReady, SOUND_LINE } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { until, World } from "../support/world";

const CALLER = "src/checkout.ts";
const withParameters = (parameters: string): string => cartSource(CHANGED_LINE).replace("items: number[]", parameters);

test("errors from language servers", async (t) => {
  const world = await World.empty(t);
  const { repo, vendors } = world;
  repo.commit({
    [FILE]: cartSource(SOUND_LINE),
    [CALLER]: 'import { total } from "./cart";\nexport const due = total([1, 2]);\n',
    "tsconfig.json": '{ "compilerOptions": { "noUnusedParameters": true } }\n',
  });
  repo.write({ [FILE]: withParameters("items: number[], rate: Rate") });
  vendors.scripts.all = notReady();
  const editor = await Editor.start(t, {
    folder: repo.root,
    env: world.env,
    settings: { "typescript.validate.enable": true },
  });
  /** The errors that the newest prompt holds, each as its place and source. */
  const errorsSent = (): string[] => vendors.calls.at(-1)?.prompt.match(/^src\/\w+\.ts:\d+: [\w ]+(?=: )/gm) ?? [];

  await editor.step(t, "those of the change and of its broken caller go along, and the warning does not", async () => {
    for (const path of [CALLER, FILE]) await editor.open(path);
    await editor.problems(/Errors: 2, Warnings: 1/);
    await editor.command("Cross Review: Cross-review current diff");
    await editor.dialog(/Send your code to/, "Send");
    await editor.headline(/^Changes requested/);
    assert.deepEqual(errorsSent(), [`${FILE}:1: ts 2304`, `${CALLER}:2: ts 2554`]);
    await showTab(editor.panel, "Evidence");
    await editor.panel.getByText(`errors in ${CALLER}`).waitFor();
  });

  await editor.step(t, "the command line gets the same verdict, with no call", async () => {
    const calls = vendors.calls.length;
    assert.deepEqual([(await world.review()).reused, vendors.calls.length], [true, calls]);
  });

  let agent: McpAgent;
  await editor.step(t, "an agent's review gets those of what it has just written, and none of our own", async () => {
    await editor.problems(/Errors: 3/);
    await editor.command("Cross Review: Copy MCP configuration for an agent…");
    await editor.pick("Claude Code");
    const listeners = join(world.dataDir, "editors");
    await until(() => existsSync(listeners) && readdirSync(listeners).length === 1);
    const launch = { command: join(world.dataDir, "bin", "cross-review"), args: ["mcp"] };
    agent = await McpAgent.onStdio(t, world, { name: "claude-code", launch, env: BARE_ENV });
    await editor.open(FILE);
    repo.write({ [FILE]: withParameters("items: number[], price: number") });
    await editor.page.locator(".view-line", { hasText: "price" }).first().waitFor();
    await agent.review();
    assert.deepEqual(errorsSent(), [`${CALLER}:2: ts 2554`]);
  });

  await editor.step(t, "those of unsaved text stay behind", async () => {
    repo.write({ [FILE]: withParameters("items: number[], count: number") });
    await editor.open(CALLER);
    await editor.goToLine(3);
    await editor.page.keyboard.type("unsaved;");
    await editor.problems(/Errors: 3/);
    await agent.review();
    assert.deepEqual([vendors.calls.at(-1)?.prompt.includes("count: number"), errorsSent()], [true, []]);
  });

  assert.deepEqual(editor.pageErrors, []);
});
