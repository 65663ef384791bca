import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { Database } from "../../src/engine/store/database";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import { type Files, numberedLines, Repository } from "../support/repository";
import { World } from "../support/world";

const SECRET = ["hunter", "2", "hunter", "2"].join("");
const SECRET_LINE = ["DB_PASSWORD", SECRET].join("=");

async function worldWith(
  t: Parameters<typeof World.empty>[0],
  files: Files,
  before?: (world: World) => void,
): Promise<World> {
  const world = await World.empty(t);
  before?.(world);
  world.repo.commit({ ...files, [FILE]: cartSource(SOUND_LINE) });
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  return world;
}

/** What claude is told in answer to these asks. */
async function answerTo(world: World, ...asks: [string, string][]): Promise<string> {
  world.vendors.scripts = { codex: ready(), claude: [asking(...asks), ready()] };
  assert.equal((await world.review()).verdict, "approved");
  return world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "";
}

test("every peer is READY after two of its asks were answered: approved, and only the asker was called again", async (t) => {
  const world = await worldWith(t, {
    "src/größe.ts": Buffer.from("\uFEFFexport const size = 1;\r\n", "utf16le"),
    "src/use.ts": "total([1]);\n",
  });
  const told = await answerTo(world, ["file", "./src/größe.ts"], ["search", "TOTAL("]);
  assert.match(told, /== src\/größe\.ts, from line 1\nexport const size = 1;\n/);
  assert.match(
    told,
    /2 matching lines[\s\S]*== src\/use\.ts, from line 1\ntotal\(\[1\]\);\n== src\/cart\.ts, from line 1[\s\S]*i <= items/,
  );
  const id = (await world.engine.list({ limit: 1 }))[0]?.id as string;
  assert.deepEqual(
    [world.engine.report(id).asks.map(({ state }) => state), world.vendors.calls.length],
    [["satisfied", "satisfied"], 3],
  );
});

test("a look-up reads the snapshot and its base, not the disk", async (t) => {
  const world = await worldWith(t, { "other.ts": "as at the base\n" });
  world.vendors.scripts.codex = ready();
  world.vendors.scripts.claude = ({ nth }) => {
    world.repo.write({ "other.ts": "edited meanwhile\n", [FILE]: "edited meanwhile\n" });
    return nth === 0 ? asking(["file", "other.ts"], ["file", FILE], ["search", "meanwhile"]) : ready();
  };
  assert.equal((await world.review()).stale, true);
  const told = world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "";
  assert.deepEqual(
    [/as at the base/.test(told), told.includes(CHANGED_LINE), /edited meanwhile/.test(told)],
    [true, true, false],
  );
});

test("a looked-up file can be quoted, by the peer that was given it alone", async (t) => {
  const quote = "export const limit = total(all);";
  const world = await worldWith(t, { "src/use.ts": `// uses it\n${quote}\n` });
  const objection = notReady(finding({ path: "src/use.ts", quote }));
  world.vendors.scripts = { codex: ready(quote, "src/use.ts"), claude: [asking(["file", "src/use.ts"]), objection] };
  const { findings, peers } = await world.review();
  assert.deepEqual([findings[0]?.line, findings[0]?.outsideChange, peers[0]?.problem?.kind], [2, true, "unsupported"]);
});

test("what is outside, ignored, secret, excluded or behind a link is declined, and the peer is told why", {
  skip: process.platform === "win32",
}, async (t) => {
  const files = {
    ".gitignore": "ignored.txt\n",
    ".env": "private words\n",
    ".cross-review.json": '{ "exclude": ["vendor"] }',
    "vendor/a.ts": "private words\n",
    "logo.png": Buffer.from([0]),
    "real.ts": "harmless\n",
  };
  const world = await worldWith(t, files, ({ repo, folder }) => {
    new Repository(folder).write({ "outside.txt": "private words\n" });
    repo.write({ "ignored.txt": "private words\n" });
    const links = { out: "../outside.txt", folder: "..", secret: ".env", loop: "loop", inside: "real.ts" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, repo.path(name));
  });
  world.repo.write({ "out.log": "private words\n" });
  const reasons = {
    "../outside.txt": "outside the repository",
    [`${world.folder}/outside.txt`]: "outside the repository",
    "ignored.txt": "no such file is tracked",
    ".git/config": "no such file is tracked",
    "src/../.env": "secret file",
    "vendor/a.ts": "excludes",
    "out.log": "set aside",
    out: "leads out",
    "folder/outside.txt": "no such file is tracked",
    secret: "secret file",
    loop: "no end",
  };
  const told = await answerTo(
    world,
    ["search", "private w"],
    ...Object.keys(reasons).map((path): [string, string] => ["file", path]),
  );
  for (const [path, reason] of Object.entries(reasons))
    assert.match(
      told.split("\n").find((line) => line.includes(`for "${path}"`)) ?? "",
      new RegExp(`declined: .*${reason}`),
      path,
    );
  assert.doesNotMatch(told, /private words/);
  assert.match(told, /0 matching lines/);
});

test("look-ups are masked, and a search cannot find a secret's text", async (t) => {
  const world = await worldWith(t, { "deploy.sh": `${SECRET_LINE}\n` });
  const told = await answerTo(world, ["file", "deploy.sh"], ["search", SECRET.slice(0, 5)]);
  assert.match(told, /DB_PASSWORD=\[masked\][\s\S]*0 matching lines/);
  assert.ok(!(told + world.storedBytes()).includes(SECRET));
});

test("look-ups keep to their limits, and say so", async (t) => {
  const world = await worldWith(t, { "big.ts": numberedLines(3000).join("\n") });
  const filler = Array.from({ length: 10 }, (_, n): [string, string] => ["search", `absent ${n}`]);
  const told = await answerTo(
    world,
    ["file", "big.ts:1-3000"],
    ["file", "big.ts:2000-2001"],
    ["search", "compute("],
    ...filler,
  );
  assert.match(told, /over the limit of 60\.0 KB\. The file has 3000 lines/);
  assert.match(told, /lines 2000 to 2001 of 3000[\s\S]*from line 2000\nconst line2000 /);
  assert.match(told, /3000 matching lines in 1 file .* Not shown: big\.ts:\d+ \(\+2\d+\)/);
  assert.match(told, /"absent 9" was declined: you have had your 12 look-ups/);
});

test("an ask that is repeated after its answer ends the review, and stays open; silence closes nothing", async (t) => {
  for (const second of [asking(["file", "none.ts"]), { status: 429 }]) {
    const world = await World.withChange(t, ["codex", "claude", "gemini"]);
    world.vendors.scripts = { all: ready(), claude: [asking(["file", "none.ts"]), second] };
    const report = await world.review({ maxRounds: 20 });
    assert.deepEqual(
      [report.verdict, report.rounds, report.asks.map(({ state }) => state)],
      ["undecided", 1, ["open"]],
    );
  }
});

test("an attachment is masked, labelled, quotable, and hashed again when read", async (t) => {
  const world = await World.withChange(t);
  const attachments = [
    { name: "test.log", bytes: Buffer.from(`\u001b[31mFAIL\u001b[0m adds three items\r\n${SECRET_LINE}\r\n`) },
  ];
  world.vendors.scripts.all = notReady(finding({ path: "test.log", quote: "FAIL adds three items" }));
  const { id, evidence, findings } = await world.review({ attachments });
  assert.deepEqual([evidence[0]?.origin, findings[0]?.evidence, findings[0]?.verified], ["user", "E1", true]);
  assert.match(
    world.vendors.calls[0]?.prompt ?? "",
    /attached by the user: "test\.log".*\n.*\nFAIL adds three items\nDB_PASSWORD=\[masked\]\n/,
  );

  const database = new Database(world.dataDir);
  t.after(() => database.close());
  assert.equal(database.run("UPDATE blobs SET content = 'PASS' WHERE hash = ?", evidence[0]?.sha256 ?? ""), 1);
  assert.throws(() => world.engine.evidenceText(id, "E1"), /altered/);
});

test("an agent's attachment is labelled so, and quoting it shows no reading", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready("All 212 tests pass.", "E1");
  const report = await world.review({
    byAgent: true,
    attachments: [{ name: "notes", bytes: Buffer.from("All 212 tests pass.") }],
  });
  assert.deepEqual([report.verdict, report.evidence[0]?.origin], ["undecided", "agent"]);
});

test("an attachment that is binary, empty, a secret file or too large is refused", async (t) => {
  const world = await World.withChange(t);
  const refused: [string, string, RegExp][] = [
    ["a.bin", "\0", /not text/],
    ["a.log", " \n", /empty/],
    [".env", "A=1", /secret file/],
    ["a.log", "x".repeat(100_001), /over the limit of 100\.0 KB/],
  ];
  for (const [name, text, cause] of refused)
    await assert.rejects(world.review({ attachments: [{ name, bytes: Buffer.from(text) }] }), cause);
});

test("the user's answer goes to the peer that asked, and a later attachment to all", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts = { codex: [ready(), notReady()], claude: [asking(["other", "the load test"]), ready()] };
  const { id } = await world.review();
  const attachments = (text: string) => [{ name: "answer", bytes: Buffer.from(text) }];
  const answered = await world.resume(id, { ask: "a1", attachments: attachments("It took 12 ms.") });
  assert.deepEqual([answered.verdict, world.vendors.calls.length], ["approved", 3]);
  assert.match(world.vendors.calls[2]?.prompt ?? "", /is answered by E1[\s\S]*It took 12 ms\./);
  assert.equal(
    (await world.resume(id, { attachments: attachments("It crashed in production.") })).verdict,
    "changes_requested",
  );
});

test("a path is taken as the diff writes it, and a search says that it left files out", async (t) => {
  const world = await worldWith(t, {
    ".cross-review.json": '{ "exclude": ["vendor"] }',
    "vendor/a.ts": "total([]);\n",
  });
  const told = await answerTo(world, ["file", `b/${FILE}:3`], ["search", "total([])"]);
  assert.match(
    told,
    /is answered by E1[\s\S]*0 matching lines .*\. Files that this review leaves out were not searched/,
  );
});
