import assert from "node:assert/strict";
import { test } from "node:test";
import type { ChangeRequest } from "../../src/engine";
import { CHANGED_LINE, FILE, notReady } from "../support/replies";
import { fileOutcomes, World } from "../support/world";

function patch(content: string | Buffer): Partial<ChangeRequest> {
  return { target: { kind: "patch", name: "change.patch", bytes: Buffer.from(content) } };
}

const diffIn = (sent: string): string | undefined => /<<<BEGIN DIFF[\s\S]*<<<END DIFF/.exec(sent)?.[0];

test("a patch is reviewed outside any repository, with lines of the new file", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = notReady();
  const report = await world.review({ ...patch(world.repo.git("diff", "-U0")), folder: world.folder });
  assert.deepEqual(
    [report.verdict, report.findings[0]?.line, report.scope],
    ["changes_requested", 3, "patch change.patch"],
  );
});

test("a patch gives the same diff however it was saved or mailed", async (t) => {
  const world = await World.withChange(t);
  world.repo.write({ "größe 2.ts": `const größe = "${"lang ".repeat(30)}";\n\nexport {};\n` });
  world.repo.commit({}, "Count one more\n\nWhy: the last item was left out.");
  const show = (...options: string[]): string => world.repo.git("diff", ...options, "HEAD~1");
  const clean = show();
  const mail = world.repo.git("format-patch", "--stdout", "-1");
  const headers = (encoding: string): string =>
    `From: Test <test@example.com>\nSubject: [PATCH] Count one more\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: ${encoding}\n\n`;
  const quotedPrintable = [...Buffer.from(clean)]
    .map((byte) => (byte > 126 || byte === 61 ? `=${byte.toString(16).toUpperCase()}` : String.fromCharCode(byte)))
    .join("")
    .replaceAll("lang lang ", "lang =\nlang ");
  const variants = {
    CRLF: clean.replaceAll("\n", "\r\n"),
    BOM: `\uFEFF${clean}`,
    "PowerShell's UTF-16": Buffer.from(`\uFEFF${clean.replaceAll("\n", "\r\n")}`, "utf16le"),
    CR: clean.replaceAll("\n", "\r"),
    "blank lines around": `\n\n${clean}\n\n`,
    "a last line of spaces": `${clean}   \n`,
    "no final line break": clean.trimEnd(),
    colour: show("--color=always"),
    "no prefix": show("--no-prefix"),
    "e-mail": mail,
    "e-mail with CRLF": mail.replaceAll("\n", "\r\n"),
    "e-mail with trimmed lines": mail.replace(/ +$/gm, ""),
    "e-mail with an attachment": world.repo.git("format-patch", "--stdout", "--attach", "-1"),
    "quoted-printable e-mail": headers("quoted-printable") + quotedPrintable,
    "base64 e-mail": headers("base64") + Buffer.from(clean).toString("base64"),
    "git show": world.repo.git("show"),
  };
  const expected = diffIn((await world.plan(patch(clean))).sent);
  assert.ok(expected?.includes(`+  ${CHANGED_LINE}`) && expected.includes("+++ b/größe 2.ts"));
  for (const [name, content] of Object.entries(variants))
    assert.equal(diffIn((await world.plan(patch(content))).sent), expected, name);
  assert.match(
    (await world.plan(patch(mail))).sent,
    /INTENT \w+>>>\nCount one more\n\nWhy: the last item was left out\.\n<<<END/,
  );
});

test("a series of e-mails that changes one file twice is sent whole", async (t) => {
  const world = await World.empty(t);
  for (const text of ["zero\n", "first\n", "second\n"]) world.repo.commit({ "a.ts": text });
  const plan = await world.plan(patch(world.repo.git("format-patch", "--stdout", "-2")));
  assert.deepEqual(fileOutcomes(plan), { "a.ts": "sent" });
  assert.match(plan.sent, /\+first[\s\S]*\+second/);
});

test("binary files in a patch are in the manifest, in each way that git and diff write them", async (t) => {
  const world = await World.withChange(t);
  world.repo.commit({ "logo.png": Buffer.from([0, 1]), "hidden.js": "\0steal()" });
  for (const options of [[], ["--binary"]]) {
    const plan = await world.plan(patch(world.repo.git("diff", ...options, "HEAD~1")));
    assert.deepEqual(fileOutcomes(plan), { "hidden.js": "looks binary", "logo.png": "binary", [FILE]: "sent" });
  }
  const plain =
    "--- old/a.c\t2026-01-01\n+++ new/a.c\t2026-01-02\n@@ -1 +1 @@\n-x\n+y\nBinary files old/b.c and new/b.c differ\n";
  assert.deepEqual(fileOutcomes(await world.plan(patch(plain))), { "a.c": "sent", "b.c": "looks binary" });
});

test("a broken patch is refused with its cause", async (t) => {
  const world = await World.withChange(t);
  const whole = world.repo.git("diff");
  const broken: [string, RegExp][] = [
    ["Dear team, please review.\n", /holds no unified diff/],
    [whole.split("\n").slice(0, -4).join("\n"), /line count did not match/],
    [whole.slice(0, whole.indexOf("@@")), /cut off after the header/],
    [whole.replace("   let sum", "wrapped words\n   let sum"), /line that is no diff line/],
    ["--- a/a.ts\n+++ b/a.ts\n@@ -1,2 +1 @@\n-a\n-b\n", /lacks a line that its header counts/],
    ["--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n+b\n", /lacks a line that its header counts/],
    ["@@ -1 +1 @@\n-a\n+b\n", /no file name/],
    [`${whole}diff --cc a.ts\n--- a/a.ts\n+++ b/a.ts\n@@@ -1,1 -1,1 +1,1 @@@\n- a\n -b\n++c\n`, /combined diff/],
  ];
  for (const [content, cause] of broken) await assert.rejects(world.plan(patch(content)), cause);
  assert.deepEqual(fileOutcomes(await world.plan(patch(""))), {});
});

test("a patch without prefixes may hold a file that has only a header", async (t) => {
  const world = await World.withChange(t);
  world.repo.commit({ "pkg/__init__.py": "", "größe leer.py": "" });
  const plan = await world.plan(patch(world.repo.git("diff", "--no-prefix", "HEAD~1")));
  assert.deepEqual(Object.keys(fileOutcomes(plan)), ["größe leer.py", "pkg/__init__.py", FILE]);
});
