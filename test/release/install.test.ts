// The package as a user gets it: installed outside the checkout, and started by the name that npm gives it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { listFiles, PackageManager } from "@vscode/vsce";
import { McpAgent } from "../support/mcp";
import { notReady, ready } from "../support/replies";
import { PROJECT, World } from "../support/world";

const run = promisify(execFile);
const LICENCES = "dist/THIRD-PARTY-LICENCES.txt";
const isWindows = process.platform === "win32";

function npm(cwd: string, ...args: string[]): Promise<unknown> {
  // What npm tells this test's own script must not steer the next npm.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/i.test(name)),
  );
  return run(process.execPath, [process.env.npm_execpath as string, ...args, "--loglevel=error"], { cwd, env });
}

const SOURCES: Record<string, (folder: string) => Promise<string>> = {
  async "npm pack"(folder) {
    await npm(PROJECT, "pack", "--pack-destination", folder);
    return join(folder, readdirSync(folder).find((name) => name.endsWith(".tgz")) as string);
  },
  "a git URL": async () => `git+${pathToFileURL(PROJECT)}`,
};

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the command line and the MCP server each run a review`, async (t) => {
    const world = await World.withChange(t);
    const prefix = join(world.folder, "prefix");
    await npm(world.folder, "install", "--global", "--engine-strict", "--prefix", prefix, await source(world.folder));
    const installed = join(prefix, isWindows ? "" : "lib", "node_modules", "cross-review");
    const launch = isWindows
      ? { command: "cmd", args: ["/c", join(prefix, "cross-review.cmd")] }
      : { command: join(prefix, "bin", "cross-review"), args: [] };
    const cli = (...args: string[]) =>
      run(launch.command, [...launch.args, ...args], { cwd: world.repo.root, env: world.env });

    world.vendors.scripts.all = ready();
    const { id, verdict } = JSON.parse((await cli("diff", "--format", "json")).stdout);
    assert.equal(verdict, "approved");
    assert.match((await cli("show", id, "--format", "html")).stdout, /^<!doctype html>/);

    world.repo.write({ "notes.txt": "A second change.\n" });
    world.vendors.scripts.all = notReady();
    const agent = await McpAgent.onStdio(t, world, { launch: { ...launch, args: [...launch.args, "mcp"] } });
    assert.equal((await agent.call("review_diff", { model: "grok-4.5" })).verdict, "changes_requested");

    assert.match(
      readFileSync(join(installed, LICENCES), "utf8"),
      /^@anthropic-ai\/sdk \d[\s\S]+Permission is hereby granted/m,
    );
    assert.deepEqual(
      ["src", "test", "skills"].filter((folder) => existsSync(join(installed, folder))),
      ["skills"],
    );
  });
}

test("the .vsix holds the licence of every library that the project bundles", async () => {
  assert.ok((await listFiles({ cwd: PROJECT, packageManager: PackageManager.None })).includes(LICENCES));
  const text = readFileSync(join(PROJECT, LICENCES), "utf8");
  const bundled = [
    "openai",
    "@google/genai",
    "@modelcontextprotocol/server",
    "zod",
    "preact",
    "lit-html",
    "@vscode/codicons",
  ];
  assert.deepEqual(
    bundled.filter((name) => !text.includes(`\n${name} `)),
    [],
  );
});
