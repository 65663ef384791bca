// Clients that bend the protocol, and a server that no editor stands behind. All replies are scripted.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { McpAgent, SERVER, startListener, withoutKeys } from "../support/mcp";
import { ready } from "../support/replies";
import { World } from "../support/world";

/** Returns a function that gives the server a list of roots, or an error, and tells which folders it then grants. */
async function clientIn(t: TestContext, world: World): Promise<(uris: string[] | Error) => Promise<unknown>> {
  const client = new Client({ name: "cursor-vscode", version: "1" }, { capabilities: { roots: {} } });
  t.after(() => client.close());
  const env = world.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ ...SERVER, cwd: world.repo.root, env }));
  return async (uris) => {
    client.setRequestHandler(ListRootsRequestSchema, () => {
      if (uris instanceof Error) throw uris;
      return { roots: uris.map((uri) => ({ uri })) };
    });
    const { structuredContent, content } = await client.callTool({ name: "status", arguments: {} });
    return (structuredContent as { roots: string[] } | undefined)?.roots ?? content;
  };
}

test("roots may be bare paths, and one that cannot be used spoils no other", async (t) => {
  const world = await World.withChange(t);
  const grantedBy = await clientIn(t, world);
  const [source, odd] = [world.repo.path("src"), world.repo.path("100% a#b")];
  world.repo.write({ "100% a#b/notes.md": "" });
  assert.deepEqual(await grantedBy([source, odd]), [source, odd]);
  const unusable = ["vscode-remote://ssh-remote+box/work", "file:///a%2Fb", "src", ""];
  assert.deepEqual(await grantedBy([...unusable, pathToFileURL(odd).href]), [odd]);
  assert.deepEqual(await grantedBy(unusable), []);
  assert.deepEqual(await grantedBy([dirname(source)]), [world.repo.root]);
});

test("a client that fails to list its roots gets the repository where it started the server", async (t) => {
  const world = await World.withChange(t);
  const grantedBy = await clientIn(t, world);
  assert.deepEqual(await grantedBy(new Error("Method not found")), [world.repo.root]);
});

test("an agent is told that the editor's server is off, and is served once it is on", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ "../data/config.json": JSON.stringify({ peers: ["codex", "claude"] }) });
  const env = withoutKeys(world);
  const agent = await McpAgent.onStdio(t, world, { env });
  const isOff = /The editor's keys [^.]* its MCP server is off \(the setting crossReview\.mcpServer\)/.source;
  await assert.rejects(agent.review(), { message: new RegExp(`^${isOff}.*Nothing was sent.*Do not retry`) });
  await assert.rejects(agent.call("get_review", { id: "0123456789ab" }), { message: /^No such review/ });

  const sessions = await McpAgent.onStdio(t, world, { env, args: ["--tools", "sessions"] });
  await assert.rejects(sessions.call("ask_peers", { caller: "grok", task: "Check the plan.", draft: "Add a cache." }), {
    message: new RegExp(`^no_eligible_reviewer_peers: ${isOff}`),
  });

  await startListener(t, world);
  world.vendors.scripts.all = ready();
  assert.equal((await agent.review()).verdict, "approved");
});

test("a server with keys of its own does not blame the editor", async (t) => {
  const world = await World.withChange(t);
  const agent = await McpAgent.onStdio(t, world, { env: { ...world.env, CROSS_REVIEW_MAX_SESSION_COST_USD: "" } });
  await assert.rejects(agent.review(), { message: /^No cost ceiling is set/ });
});
