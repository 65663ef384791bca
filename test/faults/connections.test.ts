import assert from "node:assert/strict";
import { type AddressInfo, connect, createServer } from "node:net";
import { test } from "node:test";
import { ready } from "../support/replies";
import { World } from "../support/world";

// llama.cpp does this after a stream. The client sees it only once its next request is under way.
test("a server that closes a used connection costs no call", async (t) => {
  const world = await World.withChange(t, ["deepseek"]);
  const relay = createServer((client) => {
    const server = connect(world.vendors.port, "127.0.0.1");
    client.on("data", (bytes) => (server.bytesRead > 0 ? client.destroy() : server.write(bytes)));
    server.pipe(client);
    for (const socket of [client, server]) socket.on("error", () => {});
    client.on("close", () => server.destroy());
  });
  await new Promise<void>((listening) => relay.listen(0, "127.0.0.1", listening));
  t.after(() => relay.close());
  world.env.CROSS_REVIEW_DEEPSEEK_BASE_URL = `http://127.0.0.1:${(relay.address() as AddressInfo).port}/deepseek`;
  world.vendors.scripts.all = [{ reply: "Fine." }, ready()];
  const { peers, costEstimated } = await world.review();
  assert.deepEqual([peers[0]?.status, peers[0]?.rounds[0]?.calls, costEstimated], ["READY", 2, false]);
});
