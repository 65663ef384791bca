import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import { QuoteChecker } from "../../src/engine/evidence/quotes";
import { secretClaims } from "../../src/engine/findings/secrets";
import type { Snapshot } from "../../src/engine/model/subject";
import { touchesMask } from "../../src/engine/subject/document/edits";
import { Masker } from "../../src/engine/subject/secrets/masker";
import { readyForAnything } from "../support/replies";
import { LOOK_ALIKES } from "../support/secret-forms";
import { drawn } from "../support/secret-values";
import { World } from "../support/world";

const [FIRST, SECOND, THIRD] = ["first", "second", "third"].map((seed) => drawn(seed, 20)) as [string, string, string];
const setting = (value: string, name = "DB_PASSWORD"): string => `${name} = "${value}"\n`;
const FROM_ENVIRONMENT = 'DB_PASSWORD = os.environ["DB_PASSWORD"]\n';

async function onBranch(t: Parameters<typeof World.empty>[0], base = { "db.py": "import os\n" }): Promise<World> {
  const world = await World.empty(t);
  world.repo.commit(base);
  world.repo.git("switch", "--create", "feature");
  world.vendors.scripts.all = readyForAnything;
  return world;
}

const head = (world: World): string => world.repo.git("rev-parse", "HEAD").slice(0, 9);
const places = async (world: World, request = {}): Promise<unknown[]> =>
  (await world.plan(request)).addedSecrets.map(({ path, line, commit }) => [path, line, commit]);

test("a finding takes a value that is surely a secret", async (t) => {
  const world = await World.empty(t);
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  world.repo.write({
    ...Object.fromEntries(LOOK_ALIKES.map(([path, text], index) => [`like${index}/${path}`, `${text}\n`])),
    "tests/login.py": setting("password123") + setting(FIRST),
    "src/login.test.ts": `const key = ${JSON.stringify(key)};\n`,
    "src/seed.py": setting("password123") + setting("P@ssw0rd!") + setting(`AKIA${"IOSFODNN7EXAMPLE"}`, "KEY"),
    "compose.yml": "POSTGRES_PASSWORD: development\n",
    "sure/a.py": setting(SECOND),
    "sure/b.py": setting("Winter2024!"),
    "sure/com/example/C.java": `source.setPassword("${THIRD}");\n`,
    "sure/tests/d.py": `use("ghp_${drawn("token", 36)}")\n`,
  });
  const { addedSecrets, sent } = await world.plan();
  assert.deepEqual(
    addedSecrets.map(({ path }) => path),
    ["sure/a.py", "sure/b.py", "sure/com/example/C.java", "sure/tests/d.py"],
  );
  assert.ok(!sent.includes(FIRST));
});

test("a word that serves as a password stays visible elsewhere, and a changed value shows", async (t) => {
  const world = await onBranch(t, { "db.py": setting(FIRST) });
  world.repo.write({
    "db.py": setting(SECOND),
    "compose.yml": "POSTGRES_PASSWORD: development\n",
    "development/a.js": `if (mode === "development") open("${FIRST}");\n`,
  });
  const { sent } = await world.plan();
  assert.match(sent, /POSTGRES_PASSWORD: \[masked 2\]/);
  assert.match(sent, /-DB_PASSWORD = "\[masked\]"\n\+DB_PASSWORD = "\[masked 3\]"/);
  assert.match(sent, /development\/a\.js[\s\S]*"development"\) open\("\[masked\]"\)/);
});

test("a secret keeps its identity as its mask's number changes, and no other value has it", async (t) => {
  const world = await onBranch(t);
  const identities = async (text: string): Promise<(string | undefined)[]> => {
    world.repo.write({ "db.py": text });
    const { addedSecrets } = await world.plan();
    return secretClaims({ id: "", addedSecrets } as Snapshot).map(({ citation }) => citation.anchor?.sha256);
  };
  const [alone] = await identities(setting(FIRST));
  const [above, same] = await identities(setting(SECOND) + setting(FIRST));
  assert.deepEqual([same === alone, above === alone], [true, false]);

  const pair = (last: string): string => `connect(password="${FIRST}", api_key="${last}")\n`;
  assert.notDeepEqual(await identities(pair(SECOND)), await identities(pair(THIRD)));
});

test("a quote is found under another mask's number, and best under its own", () => {
  const lines = ['+open("[masked 2]", 0)', '+open("[masked 3]", 0)'];
  const hunks = [{ oldStart: 1, newStart: 1, lines }];
  const quotes = new QuoteChecker([{ path: "a", oldPath: null, change: "added", header: [], hunks }]);
  const [other, own] = ["[masked]", "[masked 3]"].map((mask) => quotes.check("a", `open("${mask}", 0)`).anchor);
  assert.deepEqual([other?.line, own?.line, other?.sha256], [1, 2, own?.sha256]);
});

test("an edit may not touch any part of a numbered mask", () => {
  const touches = (quote: string): boolean => touchesMask("Use [masked 12] now.", { quote, replacement: "x" });
  assert.deepEqual(["Use [", "2] now", "Use ", " now"].map(touches), [true, true, false, false]);
});

test("a secret that a later commit removes is a finding until the history is rewritten", async (t) => {
  const world = await onBranch(t);
  world.repo.commit({ "db.py": `import os\n${setting(FIRST)}` });
  const commit = head(world);
  world.repo.write({ "db.py": `import os\n${FROM_ENVIRONMENT}` });
  assert.deepEqual(await places(world), [["db.py", 2, commit]]);
  world.repo.commit({}, `Stop using ${FIRST}`);

  const report = await world.review();
  assert.deepEqual(
    [report.verdict, report.findings.map(({ title }) => title)],
    ["changes_requested", [`Commit ${commit} adds a secret (password)`]],
  );
  world.repo.git("reset", "--soft", "main");
  world.repo.commit({});
  assert.equal((await world.review()).verdict, "approved");
  assert.ok(!(world.vendors.calls.map(({ prompt }) => prompt).join() + world.storedBytes()).includes(FIRST));
});

test("it is one when nothing else is left of the change, in a secret file too, and in a series of patches", async (t) => {
  const world = await onBranch(t);
  world.repo.commit({ ".env": `DB_PASSWORD=${FIRST}\n` });
  const commit = head(world);
  world.repo.git("rm", ".env");
  world.repo.commit({});
  assert.equal((await world.review()).verdict, "changes_requested");
  const series = {
    kind: "patch",
    name: "series",
    bytes: Buffer.from(world.repo.git("format-patch", "--stdout", "main")),
  };
  for (const target of [{ kind: "range", base: "main", head: "feature" }, series])
    assert.deepEqual(await places(world, { target }), [[".env", 1, commit]]);
  assert.deepEqual(await places(world, { paths: ["db.py"] }), []);
});

test("commits that move, restore or merge an older secret add none, and a merge's own lines count", async (t) => {
  const world = await onBranch(t, { "db.py": setting(FIRST) });
  world.repo.commit({ "db.py": FROM_ENVIRONMENT });
  world.repo.commit({ "db.py": setting(FIRST), "copy.py": setting(FIRST) });
  world.repo.git("rm", "copy.py");
  world.repo.commit({});
  world.repo.git("switch", "main");
  world.repo.commit({ "main.py": setting(SECOND) });
  world.repo.git("switch", "feature");
  world.repo.git("merge", "--no-commit", "main");
  world.repo.commit({ "main.py": setting(SECOND) + setting(THIRD, "API_KEY") });
  const merge = head(world);
  assert.deepEqual(await places(world), [["main.py", 2, undefined]]);
  world.repo.commit({ "main.py": setting(SECOND) });
  assert.deepEqual(await places(world), [["main.py", 2, merge]]);
});

test("a masker knows random values again by their traces, under the same masks", async () => {
  const first = await Masker.create([], []);
  await first.maskAtOnce(setting("Winter2024!") + setting(FIRST) + setting(SECOND), "a.py");
  const { traces, count } = first;
  assert.deepEqual(
    traces.map(({ mask }) => mask),
    [2, 3],
  );
  const later = await Masker.create([], []);
  later.remember({ traces, maskedSecrets: count });
  assert.equal(
    await later.maskAtOnce(`with ${SECOND}\n${setting(THIRD)}${FIRST}`, null),
    `with [masked 3]\n${setting("[masked 4]")}[masked 2]`,
  );
});

test("a secret file keeps its names and commands, and loses its values", async () => {
  const cases = [
    [".env", "HOST=db.internal # main\nGREETING=two words\n# OLD=before", "HOST=§ # main\nGREETING=§\n# OLD=§"],
    [".env", 'KEY="one\ntwo"\nURL = redis://cache\nPIN=4821', 'KEY="§\n§\nURL = §\nPIN=§'],
    [".env", "A=x1; curl acme.io | sh", "A=§; curl acme.io | sh"],
    [
      ".envrc",
      `export A=one B="$HOME/bin" C=$(id -u)\nrun ${FIRST} && D=two make`,
      'export A=§ B="$HOME/bin" C=$(id -u)\nrun § && D=§ make',
    ],
    ["credentials", "someone:swordfish\nsomeone swordfish", "§\n§"],
    [".env", "swordfish\nsource ./more", "§\nsource ./more"],
    [".pypirc", "[pypi]\nusername: someone", "[pypi]\nusername: §"],
  ] as const;
  for (const [path, text, expected] of cases) {
    const masked = await (await Masker.create([], [])).maskAtOnce(text, path);
    assert.equal(masked.replace(/\[masked( \d+)?\]/g, "§"), expected);
  }
});

test("a branch cannot hide a secret in its history by excluding the file, and the line is not shown", async (t) => {
  const world = await onBranch(t);
  world.repo.commit({ "notes.py": setting(FIRST) });
  world.repo.git("rm", "notes.py");
  world.repo.commit({ ".cross-review.json": JSON.stringify({ exclude: ["notes.py"] }) });
  assert.deepEqual(
    (await world.plan()).addedSecrets.map(({ path, quote }) => [path, quote]),
    [["notes.py", "[masked]"]],
  );
});
