import assert from "node:assert/strict";
import { test } from "node:test";
import { ERROR, FAILURE, FIXED_LINE, Forge, PENDING, SUCCESS } from "../support/github";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, vote, voting } from "../support/replies";
import { numberedLines } from "../support/repository";

const PROOF = "sum += items[i];";
const upholding = voting("NOT_READY", vote("F1", "uphold", PROOF, FILE, "Nothing pads the list."));
const fixing = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
const statusOf = ({ api }: Forge, sha: string): string | undefined =>
  api.statuses.findLast(({ commit }) => commit === sha)?.state;

for (const from of ["team/shop", "stranger/shop"]) {
  test(`going back to an approved commit of ${from} does not shake off a later objection to its code`, async (t) => {
    const forge = await Forge.withPull(t);
    const { repo, vendors } = forge.world;
    const review = async (): Promise<string> => {
      const { sha } = forge.push(1, "main", from).head;
      await forge.run(forge.comment("maintainer", `/cross-review ${sha}`));
      return sha;
    };
    vendors.scripts.all = ready();
    const approved = await review();
    forge.push(1, "main", from).title = "Sum the whole cart";
    assert.equal((await forge.run(forge.comment("maintainer", "/cross-review"))).paid, 0);
    const line = "export const share = 1 / 0;";
    repo.commit({ "share.ts": `${line}\n` });
    vendors.scripts.all = notReady(finding({ title: "Division by zero", path: "share.ts", quote: line }));
    await review();
    assert.deepEqual([forge.status, statusOf(forge, approved)], [FAILURE, "success"]);
    repo.commit({ "share.ts": "export const share = 1;\n" });
    vendors.scripts.all = notReady();
    await review();

    repo.git("reset", "--hard", approved);
    forge.push(1, "main", from);
    // A fork's push starts no job, and a branch's was cancelled for this one.
    await forge.run(forge.comment("reader", "/cross-review"));
    assert.equal(statusOf(forge, approved), from === "team/shop" ? "failure" : "pending");
    assert.equal(statusOf(forge, await review()), "failure");
  });
}

test("what people write in passing costs nothing, and a quote or a list of commands is read as meant", async (t) => {
  const forge = await Forge.withPull(t);
  const { api, world } = forge;
  const second = finding({ title: "Integer overflow on huge carts", detail: "No cap exists.", severity: "critical" });
  world.vendors.scripts = { all: ready(), claude: notReady(finding(), second) };
  await forge.run();
  assert.deepEqual(
    api.threads.map(({ line }) => line),
    [3, 3],
  );

  world.vendors.scripts.claude = voting("NOT_READY", vote("F1", "uphold", PROOF), vote("F2", "uphold", PROOF));
  const quoted = `> ${"The last pass adds undefined. ".repeat(80)}\r\n> Raised by claude\r\n\r\n`;
  forge.reply("reader", "Buy my pills.").post.isMinimized = true;
  forge.reply("author", "Good catch, thanks! Will fix 👍");
  forge.reply("author", `${quoted}@maintainer what do you think?`);
  assert.equal((await forge.run(forge.comment("maintainer", "/cross-review"))).paid, 0);

  const replied = await forge.run(forge.reply("author", `${quoted}It is padded.`));
  assert.equal(replied.paid, 1);
  assert.match(world.vendors.calls.at(-1)?.prompt ?? "", /unverified: > The last pass.{0,200}…\s+It is padded\./);

  await forge.run(
    forge.comment("maintainer", `${quoted}/cross-review dismiss F1 padded\r\n/Cross-Review dismiss F2 capped`),
  );
  assert.deepEqual([forge.status, api.threads.map(({ isResolved }) => isResolved)], [SUCCESS, [true, true]]);
  assert.equal((await forge.run()).writes, 0);
});

test("a reply is paid for once and answered once, though the job breaks off and its thread is deleted", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { api, remote, world } = forge;
  world.vendors.scripts.all = () => {
    remote.git("config", "receive.hideRefs", "refs/cross-review/conversation");
    return upholding;
  };
  const reply = forge.reply("author", "It is padded.");
  assert.deepEqual([(await forge.run(reply)).paid, forge.status], [2, ERROR]);
  remote.git("config", "--unset", "receive.hideRefs");
  world.vendors.scripts.all = upholding;
  api.faults = [{ on: /replies$/, status: 500 }];
  assert.deepEqual([(await forge.run(reply)).paid, forge.status], [0, FAILURE]);

  api.faults = [];
  api.delete(...api.posts.filter(({ kind }) => kind !== "review"));
  await forge.run();
  const answers = (): typeof api.posts =>
    api.posts.filter(({ body }) => /^<!-- cross-review note.*Nothing pads the list/s.test(body));
  assert.match(forge.summary, /#line-/);
  assert.deepEqual([api.threads.length, answers().map(({ kind }) => kind)], [1, ["comment"]]);
  api.delete(...answers());
  assert.deepEqual([(await forge.run()).writes, answers()], [0, []]);
});

test("the gate knows its comments after it gets an App's token, and then a person's", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { api, world } = forge;
  api.viewer = "shop-gate[bot]";
  assert.equal((await forge.run()).writes, 0);

  api.viewer = "maintainer";
  world.vendors.scripts.all = upholding;
  forge.reply("maintainer", "/cross-review dismiss not sure yet").post.isPending = true;
  assert.deepEqual([(await forge.run(forge.reply("maintainer", "Why?"))).paid, forge.status], [2, FAILURE]);
  const again = await forge.run();
  assert.deepEqual([again.paid, again.writes], [0, 0]);

  world.repo.commit({ [FILE]: cartSource(FIXED_LINE) });
  forge.push();
  world.vendors.scripts.all = fixing;
  await forge.run();
  assert.match(forge.summary, /Approved/);
  world.repo.commit({ [FILE]: cartSource(CHANGED_LINE), "more.ts": "export const more = 1;\n" });
  forge.push();
  world.vendors.scripts.all = upholding;
  await forge.run();
  assert.deepEqual([forge.status, api.threads.map(({ isResolved }) => isResolved)], [FAILURE, [false]]);
});

test("the hourly limit stops the posting at once, and a review that GitHub took despite its error counts", async (t) => {
  const rates = numberedLines(30, "rate");
  const forge = await Forge.withPull(t, { "old.ts": `${rates.join("\n")}\n` });
  const { api, world } = forge;
  const { repo, vendors } = world;
  repo.git("mv", "old.ts", "new.ts");
  repo.commit({ "new.ts": `${rates.toSpliced(20, 1).with(1, "const rate2 = guess(2);").join("\n")}\n` });
  forge.push();
  const minor = (title: string, quote = ""): object =>
    finding({ severity: "medium", path: "new.ts", title, detail: `${title}.`, quote });
  const findings = [minor("Guessed value", "const rate2 = guess(2);"), minor("Needed line is gone", rates[20])];
  vendors.scripts = { all: ready(), claude: ready(CHANGED_LINE, FILE, { findings }) };
  api.faults = [{ on: /POST .*reviews$/, status: 502, isDone: true }];
  await forge.run();
  assert.deepEqual(
    [forge.status, api.threads.map(({ path, side, line }) => `${path} ${side} ${line}`)],
    [SUCCESS, ["new.ts RIGHT 2", "new.ts LEFT 21"]],
  );

  const dismissal = forge.comment("maintainer", "/cross-review dismiss F1 meant\n/cross-review dismiss F2 meant");
  const resetAt = Math.floor(Date.now() / 1000) + 3000;
  // Enough to read the pull request, its status and a permission, and to set it pending.
  api.hourly = { ...api.hourly, rest: 4, resetAt };
  const limited = await forge.run(dismissal);
  assert.deepEqual([limited.code, forge.status, api.hourly.rest], [3, PENDING, -2]);
  assert.ok(limited.stdout.includes(`after ${new Date(resetAt * 1000).toISOString().slice(11, 16)} UTC`));
  api.hourly = { resetAt, rest: 100, graphql: 0 };
  assert.match((await forge.run(dismissal)).stdout, /Rate Limit.*after \d\d:\d\d UTC/i);
  api.hourly.graphql = 100;
  assert.deepEqual([(await forge.run(dismissal)).paid, forge.status], [0, SUCCESS]);
  assert.deepEqual(
    api.threads.map(({ posts, isResolved }) => [posts.length, isResolved]),
    [
      [2, true],
      [2, true],
    ],
  );
});
