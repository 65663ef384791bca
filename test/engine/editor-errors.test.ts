import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { type ChangeRequest, type EditorError, openEngine, type Report } from "../../src/engine";
import { CHANGED_LINE, cartSource, FILE, notReady, ready, SOUND_LINE, vote, voting } from "../support/replies";
import type { Files } from "../support/repository";
import { keyOf } from "../support/vendors";
import { findingsIn, statuses, World } from "../support/world";

const CALLER = "src/checkout.ts";
const MESSAGE = "Object is possibly undefined.";

/** A change to `FILE`, and an engine whose editor reports what the test says. */
async function inEditor(t: TestContext, files: Files = {}) {
  const world = await World.empty(t);
  world.repo.commit({ [FILE]: cartSource(SOUND_LINE), [CALLER]: "pay(total(basket));\n", ...files });
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  world.vendors.scripts.all = ready();
  const [errors, openTexts] = [[] as EditorError[], new Map<string, string>()];
  const engine = openEngine({ env: world.env, editorState: async () => ({ errors, openTexts }) });
  t.after(() => engine.close());
  const prepare = (request: Partial<ChangeRequest>) =>
    engine.prepare({ folder: world.repo.root, target: { kind: "current" }, ...request });
  const sent = async (request: Partial<ChangeRequest> = {}): Promise<string> =>
    (await prepare(request)).plan.prompts.flatMap(({ messages }) => messages.map(({ text }) => text)).join("\n");
  return {
    ...{ world, errors, engine, sent },
    report: (path: string, line = 1, message = MESSAGE, source = "ts 2532") =>
      errors.push({ file: world.repo.path(path), line, message, source }),
    open: (path: string, text: string) => openTexts.set(world.repo.path(path), text),
    review: async (request: Partial<ChangeRequest> = {}): Promise<Report> =>
      (await (await prepare(request)).start()).done,
    filesSent: async (request: Partial<ChangeRequest> = {}): Promise<string[]> =>
      (await sent(request)).match(/(?<=language servers: "errors in ).*?(?=")/g) ?? [],
  };
}

test("errors of changed and unchanged files go to every peer with their lines, are listed, and block nothing", async (t) => {
  const { world, report, review, filesSent } = await inEditor(t);
  report(CALLER, 1, "Expected 2 arguments,\n  but got 1.");
  report(FILE, 4);
  report(FILE, 4);
  const { verdict, evidence } = await review();
  assert.deepEqual(
    [verdict, evidence.flatMap(({ origin, name }) => (origin === "editor" ? name : []))],
    ["approved", [`errors in ${FILE}`, `errors in ${CALLER}`]],
  );
  assert.equal(world.vendors.calls.length, 2);
  for (const { prompt } of world.vendors.calls) {
    assert.equal(prompt.split(`${FILE}:4: ts 2532: ${MESSAGE}\n    sum += items[i];`).length, 2);
    assert.ok(prompt.includes(`${CALLER}:1: ts 2532: Expected 2 arguments, but got 1.\n    pay(total(basket));`));
  }
  assert.deepEqual(await filesSent({ protocol: "opinion" }), [FILE, CALLER]);
});

test("errors that come and go make no new question, in the editor or outside it", async (t) => {
  const { world, errors, report, review } = await inEditor(t);
  report(FILE, 4);
  const { id } = await review();
  errors.length = 0;
  report(CALLER);
  assert.deepEqual([(await review()).id, (await world.review()).id, world.vendors.calls.length], [id, id, 2]);
});

test("errors go along only if they are about the reviewed text", async (t) => {
  const { world, report, open, filesSent } = await inEditor(t, { "other.ts": "a();\n", "notes.md": "a\n" });
  const { repo } = world;
  const [staged, commit] = [{ target: { kind: "staged" } }, { target: { kind: "commit", ref: "HEAD" } }] as const;
  report(FILE, 4);
  report(CALLER);
  open(FILE, cartSource(CHANGED_LINE).replaceAll("\n", "\r\n"));
  open("notes.md", "unsaved\n");
  assert.deepEqual(await filesSent(), [FILE, CALLER]);
  open("other.ts", "unsaved();\n");
  assert.deepEqual(await filesSent(), [FILE]);
  open("other.ts", "a();\n");
  open(FILE, cartSource("unsaved {"));
  assert.deepEqual(await filesSent(), []);
  open(FILE, cartSource(CHANGED_LINE));

  repo.git("add", FILE);
  assert.deepEqual(await filesSent(staged), [FILE, CALLER]);
  repo.write({ [FILE]: cartSource("unstaged {") });
  open(FILE, cartSource("unstaged {"));
  assert.deepEqual(await filesSent(staged), []);
  repo.write({ [FILE]: cartSource(CHANGED_LINE), "new.ts": "unstaged();\n" });
  open(FILE, cartSource(CHANGED_LINE));
  assert.deepEqual(await filesSent(staged), [FILE]);

  const bytes = Buffer.from(repo.git("diff", "--cached"));
  assert.deepEqual(await filesSent({ target: { kind: "patch", name: "a", bytes } }), []);
  repo.commit({}, "Count one more");
  assert.deepEqual([await filesSent(commit), await filesSent({ ...commit, asCase: true })], [[FILE, CALLER], []]);
  repo.commit({ "later.ts": "a();\n" });
  assert.deepEqual(await filesSent({ target: { kind: "commit", ref: "HEAD^" } }), []);
});

test("no error tells of a file that is not sent, or of a secret", async (t) => {
  const password = "correct-horse";
  const { world, errors, report, sent, filesSent } = await inEditor(t, {
    ".cross-review.json": '{ "exclude": ["private"] }',
    ".gitignore": "built.ts\n",
    "private/a.ts": "a();\n",
    ".env": "A=b\n",
    "db.ts": `const DB_PASSWORD = "${password}";\nconnect("primary");\n`,
  });
  world.repo.write({ "built.ts": "a();\n", "private/b.ts": "b();\n", "../outside.ts": "c();\n" });
  for (const path of ["private/a.ts", "private/b.ts", ".env", "built.ts", "../outside.ts", "gone.ts"]) report(path);
  assert.deepEqual(await filesSent(), []);

  errors.length = 0;
  report("db.ts", 1, `Type '"${password}"' is not assignable to type '"primary"'.`);
  report(FILE, 1, `Type '"${password.slice(0, -1)}...' is not assignable to type 'number'.`);
  report(FILE, 2, `Type "Literal['${password}']" is not assignable to "float"`, "Pylance");
  report(FILE, 3, `cannot use key (untyped string constant "${password}") as int, nor ${keyOf("codex")}`, "compiler");
  const text = await sent();
  assert.match(text, /db\.ts:1: ts 2532: Type '"…"' is not assignable to type '"primary"'/);
  assert.match(text, /Literal\['…'\]" is not assignable to "float"/);
  assert.deepEqual([text.includes("correct-hors"), text.includes(keyOf("codex"))], [false, false]);
});

test("a flood of errors is cut to the limits, and those on changed lines come first", async (t) => {
  const paths = Array.from({ length: 9 }, (_, index) => `many/${index}.ts`);
  const { errors, report, sent, review } = await inEditor(t, Object.fromEntries(paths.map((path) => [path, "a();\n"])));
  for (const line of [1, 2, 4, 5, 6, 7, 3]) report(FILE, line);
  for (const path of paths) for (let nth = 0; nth < 100; nth++) report(path, 1, `Error ${nth}`);
  const text = await sent();
  assert.deepEqual(text.match(/(?<=^src\/cart\.ts:)\d(?=: ts)/gm), ["3", "1", "2", "4", "5"]);
  assert.deepEqual([text.match(/: ts 2532: /g)?.length, text.includes("5 of 100 errors")], [20, true]);

  for (const error of errors) error.message += " long".repeat(5000);
  const bytes = (await review()).evidence.map(({ origin, bytes }) => (origin === "editor" ? bytes : 0));
  const total = bytes.reduce((sum, some) => sum + some);
  assert.ok(total > 3000 && total <= 4000, String(total));
});

test("a quote of an error neither shows that the change was read, nor withdraws a finding", async (t) => {
  const { world, report, review } = await inEditor(t);
  report(FILE, 3);
  const errorsId = ({ prompt }: { prompt: string }): string => /(E\d+), reported by the editor/.exec(prompt)?.[1] ?? "";
  world.vendors.scripts.codex = (call) => ready(CHANGED_LINE, errorsId(call));
  const unread = await review();
  assert.deepEqual([unread.verdict, statuses(unread).claude], ["undecided", "READY"]);

  world.vendors.scripts.codex = notReady();
  const { id } = await review({ fresh: true });
  world.vendors.scripts.codex = (call) => voting("NOT_READY", vote("F1", "reject", MESSAGE, errorsId(call)));
  const answered = await world.resume(id, { replies: [{ finding: "F1", text: "The compiler sees no overrun." }] });
  assert.deepEqual(findingsIn(answered), ["F1 open codex"]);
});

test("a review does not go on with the errors of a file that has been excluded since", async (t) => {
  const { world, report, review } = await inEditor(t, { "unrelated.ts": "a();\n" });
  report("unrelated.ts");
  world.vendors.scripts.all = notReady();
  const { id } = await review();
  world.repo.write({ ".cross-review.json": '{ "exclude": ["unrelated.ts"] }' });
  await assert.rejects(world.resume(id), /holds unrelated\.ts, which this repository excludes/);
});
