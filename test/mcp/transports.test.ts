// Every client on every way in. All replies are scripted.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { UserActionNeeded } from "../../src/engine";
import { announce } from "../../src/mcp/editors";
import { type Connection, McpAgent, SDKS, startListener, withoutKeys } from "../support/mcp";
import { cartSource, FILE, notReady, ready, SOUND_LINE, vote } from "../support/replies";
import { gate, until, World } from "../support/world";

const WAYS: Record<string, (t: TestContext, world: World, connection: Connection) => Promise<McpAgent>> = {
  stdio: (t, world, connection) => McpAgent.onStdio(t, world, connection),
  HTTP: async (t, world, connection) => McpAgent.onHttp(t, await startListener(t, world), connection),
  "stdio through an editor": async (t, world, connection) => {
    await startListener(t, world);
    return McpAgent.onStdio(t, world, { ...connection, env: withoutKeys(world) });
  },
};
const MENDED_LINE = "for (let i = 0; i !== items.length; i++) {";
const HANGS = { ...ready(), breakOff: "hang" } as const;

for (const [way, connect] of Object.entries(WAYS)) {
  for (const sdk of SDKS) {
    test(`${way}, SDK ${sdk}: review with progress, fix, approval, and a cancelled call`, async (t) => {
      const world = await World.withChange(t, ["codex", "gemini"]);
      const { vendors, repo } = world;
      const agent = await connect(t, world, { sdk, name: "claude-code", roots: [repo.root] });
      assert.ok(Buffer.byteLength(JSON.stringify({ tools: agent.tools })) < 8000);
      assert.deepEqual(
        agent.tools.map(({ name, outputSchema, annotations }) => [name, outputSchema?.type, annotations?.readOnlyHint]),
        [
          ["review_diff", "object", undefined],
          ["review_spec", "object", undefined],
          ["second_opinion", "object", undefined],
          ["get_review", "object", true],
          ["answer", "object", undefined],
          ["cancel", "object", undefined],
          ["status", "object", true],
        ],
      );
      assert.doesNotMatch(JSON.stringify(agent.tools), /additionalProperties|\$schema|anyOf|\$ref/);

      const told = gate();
      let progress = "";
      const onprogress = ({ message = "" }): void => {
        progress += message;
        if (message.includes("waiting")) told.open();
      };
      vendors.scripts.all = { ...notReady(), pause: told.opened };
      const first = await agent.review({}, { onprogress });
      assert.match(progress, new RegExp(`waiting for codex and gemini \\(review ${first.id}\\)`));
      assert.deepEqual(
        [first.verdict, first.needsPerson, first.findings.map(({ id, path, line }) => [id, path, line])],
        ["changes_requested", false, [["F1", FILE, 3]]],
      );
      assert.equal(world.engine.report(first.id).author, "claude");

      repo.write({ [FILE]: cartSource(MENDED_LINE) });
      vendors.scripts.all = ready(MENDED_LINE, FILE, { votes: [vote("F1", "fixed", MENDED_LINE)] });
      const second = await agent.call("answer", { id: first.id, fixed: true });
      assert.deepEqual([second.verdict, second.findings, vendors.calls.length], ["approved", [], 4]);
      await assert.rejects(agent.call("get_review", { id: "0123456789ab" }), { message: /^No such review\.[^/]*$/ });

      repo.write({ [FILE]: cartSource(`${SOUND_LINE} // once more`) });
      assert.equal((await agent.call("get_review", { id: second.id })).verdict, "undecided");
      vendors.scripts.all = HANGS;
      const cancelling = new AbortController();
      const call = agent.review({}, { signal: cancelling.signal });
      await until(() => vendors.calls.length === 6);
      cancelling.abort();
      await assert.rejects(call, /aborted/);
      await Promise.all(vendors.calls.map(({ closed }) => closed));
      await until(() => world.engine.report(world.engine.recent(1)[0]?.id ?? "").state === "cancelled");
    });
  }

  test(`${way}: a long review returns its id and goes on, until it ends or is cancelled`, async (t) => {
    const world = await World.withChange(t);
    world.env.CROSS_REVIEW_MCP_WAIT_MS = "50";
    const agent = await connect(t, world, {});
    const slow = gate();
    world.vendors.scripts.all = { ...ready(), pause: slow.opened };
    const { id, verdict, next } = await agent.review();
    assert.deepEqual([verdict, /get_review/.test(next)], ["running", true]);
    assert.equal((await agent.review({ task: "Asked twice" })).id, id);
    slow.open();
    assert.deepEqual([(await agent.outcomeOf(id)).verdict, world.vendors.calls.length], ["approved", 2]);

    world.repo.write({ "notes.md": "More.\n" });
    world.vendors.scripts.all = HANGS;
    const other = await agent.review();
    await until(() => world.vendors.calls.length === 4);
    await agent.call("cancel", { id: other.id });
    await Promise.all(world.vendors.calls.map(({ closed }) => closed));
    assert.match((await agent.outcomeOf(other.id)).next, /It was cancelled/);
  });
}

test("a killed server's review resumes without paying twice", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: ready(), claude: [HANGS, ready()] };
  const killed = await McpAgent.onStdio(t, world);
  const call = killed.review();
  await until(() => world.vendors.calls.length === 2);
  const id = world.engine.recent(1)[0]?.id ?? "";
  await until(() => world.engine.report(id).peers[0]?.status === "READY");
  process.kill(killed.pid as number, "SIGKILL");
  await assert.rejects(call, /Connection closed/);

  const agent = await McpAgent.onStdio(t, world);
  assert.match((await agent.call("get_review", { id })).next, /interrupted/);
  const resumed = await agent.review({ task: "Put in other words" });
  assert.deepEqual([resumed.id, resumed.verdict], [id, "approved"]);
  assert.deepEqual([world.vendors.callsOf("codex").length, world.vendors.callsOf("claude").length], [1, 2]);
});

test("a server that is told to end takes its checks with it", { skip: process.platform === "win32" }, async (t) => {
  const world = await World.withChange(t);
  const socket = createServer((_request, response) => response.flushHeaders());
  await once(socket.listen(0, "127.0.0.1"), "listening");
  t.after(() => socket.close().closeAllConnections());
  const url = `http://127.0.0.1:${(socket.address() as AddressInfo).port}`;
  const command = `"${process.execPath}" -e "require('http').get('${url}')"`;
  world.repo.write({
    "../data/config.json": JSON.stringify({ checks: [{ repository: world.repo.root, command, agents: true }] }),
  });
  world.vendors.scripts.all = ready();
  const agent = await McpAgent.onStdio(t, world);
  const call = assert.rejects(agent.review(), /Connection closed/);
  const [, held] = await once(socket, "request", { signal: AbortSignal.timeout(30_000) });
  process.kill(agent.pid as number, "SIGTERM");
  await call;
  await until(() => held.destroyed, "the check to end");
});

test("an editor finishes the review of a server that was killed, and waits as long as that server's client", async (t) => {
  const world = await World.withChange(t);
  await startListener(t, world);
  const slow = gate();
  world.vendors.scripts.all = { ...ready(), pause: slow.opened };
  const killed = await McpAgent.onStdio(t, world, { env: withoutKeys(world) });
  const call = killed.review();
  await until(() => world.vendors.calls.length === 2);
  process.kill(killed.pid as number, "SIGKILL");
  await assert.rejects(call, /Connection closed/);

  const agent = await McpAgent.onStdio(t, world, { env: { ...withoutKeys(world), CROSS_REVIEW_MCP_WAIT_MS: "20" } });
  const { id, verdict } = await agent.review({}, { signal: AbortSignal.timeout(30_000) });
  assert.equal(verdict, "running");
  slow.open();
  assert.deepEqual([(await agent.outcomeOf(id)).verdict, world.vendors.calls.length], ["approved", 2]);
});

test("the environment's keys serve when the editor has no reviewers, has closed, or is another program by now", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  await startListener(t, world, { env: withoutKeys(world) });
  (await startListener(t, world)).close();
  const stranger = createServer((_request, response) => response.end("Hello"));
  await once(stranger.listen(0, "127.0.0.1"), "listening");
  t.after(() => stranger.close());
  announce(world.dataDir, { port: (stranger.address() as AddressInfo).port, token: "old", folders: [] });
  const agent = await McpAgent.onStdio(t, world, { args: ["--peers", "codex,claude"] });
  assert.equal((await agent.review()).verdict, "approved");
});

test("when nobody has reviewers, the editor tells the person", async (t) => {
  const world = await World.withChange(t, []);
  const told: UserActionNeeded[] = [];
  await startListener(t, world, { tellPerson: (needed) => told.push(needed) });
  const agent = await McpAgent.onStdio(t, world);
  await assert.rejects(agent.review(), /Nothing was sent\. Only a person can help here\. Do not retry/);
  assert.deepEqual(
    told.map(({ kind }) => kind),
    ["reviewers"],
  );
});

test("one client's cancel does not stop another's call of the same number", async (t) => {
  const world = await World.withChange(t);
  const listener = await startListener(t, world);
  const [reader, author] = [await McpAgent.onHttp(t, listener), await McpAgent.onHttp(t, listener)];
  const slow = gate();
  world.vendors.scripts.all = { ...ready(), pause: slow.opened };
  const users = await world.start({ peers: "codex", protocol: "opinion" as const });
  const [cancelling, reading] = [new AbortController(), gate()];
  const read = reader.call("get_review", { id: users.id }, { signal: cancelling.signal, onprogress: reading.open });
  await reading.opened;
  const review = author.review();
  await until(() => world.vendors.calls.length === 3);
  cancelling.abort();
  await assert.rejects(read, /aborted/);
  await reader.call("status");
  slow.open();
  assert.deepEqual([(await review).verdict, (await users.done).opinion?.status], ["approved", "clean"]);
});

test("the listener turns away a wrong token, Host or Origin, and only its user can read the token", async (t) => {
  const world = await World.withChange(t);
  const { port, token } = await startListener(t, world);
  const statusOf = async (path: string, headers: Record<string, string>, body = "{}"): Promise<number> => {
    const sent = request({ host: "127.0.0.1", port, path, method: "POST", headers, agent: false });
    const [response] = await once(sent.end(body), "response");
    response.resume();
    return response.statusCode;
  };
  const authorization = `Bearer ${token}`;
  for (const path of ["/mcp", "/calls/1"]) {
    assert.equal(await statusOf(path, {}), 401);
    assert.equal(await statusOf(path, { authorization: `Bearer ${"x".repeat(token.length)}` }), 401);
    assert.equal(await statusOf(path, { authorization, host: `rebound.example:${port}` }), 403);
    for (const origin of ["https://page.example", "null", `http://127.0.0.1:${port}`])
      assert.equal(await statusOf(path, { authorization, origin }), 403);
    assert.equal(await statusOf(path, { authorization, "content-length": "10000001" }), 413);
    assert.equal(await statusOf(path, { authorization }, "{ broken"), 400);
  }
  assert.equal(await statusOf("/other", { authorization }), 404);

  const folder = join(world.dataDir, "editors");
  const modes = [folder, ...readdirSync(folder).map((name) => join(folder, name))].map((path) => statSync(path).mode);
  if (process.platform !== "win32")
    assert.deepEqual(
      modes.map((mode) => mode & 0o777),
      [0o700, 0o600],
    );
});
