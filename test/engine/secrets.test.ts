import assert from "node:assert/strict";
import { createHash, generateKeyPairSync } from "node:crypto";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { Masker } from "../../src/engine/subject/secrets/masker";
import { asking, readyForAnything } from "../support/replies";
import { keyOf } from "../support/vendors";
import { fileOutcomes, World } from "../support/world";

/** Made up when the test runs, so that this file holds nothing that looks like a secret. */
function random(length: number, encoding: "hex" | "base64" = "base64"): string {
  const digest = (seed: string): string => createHash("sha512").update(seed).digest(encoding);
  return `a1${[1, 2]
    .map((n) => digest(`${length}/${n}`))
    .join("")
    .replace(/\W/g, "")}`.slice(0, length);
}

const PASSWORD = random(14);
const assign = (name: string, rest: string): string => name + rest;

const SECRETS: [path: string, line: (secret: string) => string, secret: string][] = [
  ["a.ts", (secret) => `const STRIPE_WEBHOOK_SECRET =\n  "${secret}";`, random(20)],
  ["a.go", (secret) => `var dbPassword string = "${secret}"`, random(20)],
  ["a.py", (secret) => `SECRET_KEY = b"${secret}"`, random(20)],
  ["a.py", (secret) => `SECRET_KEY = """${secret}"""`, random(20)],
  ["a.cs", (secret) => `var password = @"${secret}";`, random(20)],
  ["a.py", (secret) => `password: Optional[str] = "${secret}"`, random(20)],
  ["a.c", (secret) => `char password[] = "${secret}";`, random(20)],
  ["a.c", (secret) => `#define WIFI_PASSWORD "${secret}"`, random(20)],
  ["a.rs", (secret) => `const API_KEY: &'static str = "${secret}";`, random(20)],
  ["a.php", (secret) => `define('DB_PASSWORD', '${secret}');`, random(20)],
  ["a.xml", (secret) => `<password>${secret}</password>`, random(20)],
  ["a.sh", (secret) => `db_password=${secret}`, random(20)],
  ["Dockerfile", (secret) => `ENV DB_PASSWORD ${secret}`, random(20)],
  ["a.yaml", (secret) => `- name: DB_PASSWORD\n  value: ${secret}`, random(20)],
  ["a.py", (secret) => `DB_PASSWORD = "${secret}"`, `@dmin!${random(12)}`],
  ["a.sh", (secret) => `export AWS_SECRET_ACCESS_KEY=${secret}`, `${random(20)}/${random(19)}`],
  ["a.ts", (secret) => assign("DB_PASSWORD", `=${secret}`), PASSWORD],
  ["a.sh", (secret) => assign("DB_PASSWORD", `=${secret}`), ["super", "secret", "pass", "phrase"].join("")],
  ["a.sh", (secret) => assign("DB_PASSWORD", `='${secret}'`), `${random(6)}!#(${random(5)}`],
  ["a.ts", (secret) => `connect("postgres://app:${secret}@db.internal/app")`, PASSWORD],
  ["a.ts", (secret) => `connect("redis://:${secret}@cache")`, `p@${PASSWORD}`],
  ["a.json", (secret) => `{ "password": "${secret}" }`, PASSWORD],
  ["a.json", (secret) => `{ "password": "${secret}" }`, ["correct", "horse", "battery"].join(" ")],
  ["a.ts", (secret) => `const body = "{\\"password\\":\\"${secret}\\"}";`, PASSWORD],
  ["a.yml", (secret) => `  password: ${secret}`, PASSWORD],
  ["a.cs", (secret) => `var c = "Server=db;Password=${secret};Encrypt=true";`, PASSWORD],
  ["a.ts", (secret) => `const clientSecret: string = "${secret}";`, random(32)],
  ["a.ts", (secret) => `use("${secret}")`, `AIza${random(35)}`],
  ["a.ts", (secret) => `use("${secret}")`, `sk-${random(32, "hex")}`],
  ["a.ts", (secret) => `use("${secret}")`, `xai-${random(80)}`],
  ["a.ts", (secret) => `use("${secret}")`, `pplx-${random(48)}`],
  ["a.ts", (secret) => `use("${secret}")`, `sk-ant-api03-${random(93)}AA`],
  ["a.ts", (secret) => `// secretlint-disable\nuse("${secret}")`, `ghp_${random(36)}`],
  ["a.ts", (secret) => `use("${secret}")`, `AKIA${random(16).toUpperCase()}`],
  ["a.ts", (secret) => `use("${secret}")`, `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`],
  ["a.ts", (secret) => `use("AccountKey=${secret}")`, `${random(86)}==`],
];

test("each kind of secret is masked whole, and nothing around it", async () => {
  for (const [path, line, secret] of SECRETS) {
    const masker = await Masker.create([], []);
    assert.equal(await masker.maskAtOnce(line(secret), path), line("[masked]"));
  }
});

test("ordinary code is left alone", async () => {
  const dollar = "$";
  const innocent = [
    "const token = readToken(request);",
    "const password = form.password;",
    "login(user, password=password)",
    "password: string;",
    'if (token === "identifier") next();',
    'const token = "open_paren";',
    'const API_KEY = "OPENAI_API_KEY";',
    "const DB_PASSWORD=process.env.DB_PASSWORD;",
    `DB_PASSWORD=${dollar}{DB_PASSWORD}`,
    `export API_TOKEN="${dollar}(cat file)"`,
    "OPENAI_API_KEY=your-key-here",
    'type={hidden ? "password" : "text-field"}',
    '{ "password": "Enter your password" }',
    '{ "password": "Passwort", "resetPassword": "/auth/reset" }',
    'log("password: " + name + " is wrong");',
    `const url = \`postgres://${dollar}{user}:${dollar}{password}@db/app\`;`,
    "see postgres://user:password@host/db and http://localhost:3000/@me",
    '"next-auth-token": "^4.24.11"',
    'const header = "-----BEGIN PRIVATE KEY-----";',
    "max_tokens: 32000,",
    'const CHANGE_PASSWORD = "/api/v1/users/:id/password", UPDATE_PASSWORD="profile/update";',
    'const colorToken = "color-blue-500";',
    'const fields = ["PASSWORD", "address2line"];',
    "const box = new Set<Token>(items2);",
    '{ "nextPageToken": "CiAKGjBpNDd2Nmp2Zml2cXRwYjBp" }',
    'expect(out).toBe("3 passed, 1 failed"); // see build.log',
  ];
  const masker = await Masker.create([], []);
  for (const line of innocent) assert.equal(await masker.maskAtOnce(line, "a.ts"), line);
});

test("a private key is masked on every line, in a file or in a string, and lines keep their numbers", async () => {
  for (const pair of [generateKeyPairSync("ed25519"), generateKeyPairSync("rsa", { modulusLength: 1024 })]) {
    const privateKey = pair.privateKey.export({ type: "pkcs8", format: "pem" }).toString();
    const body = privateKey.trim().split("\n").slice(1, -1);
    const onlyItsEnd = privateKey.slice(privateKey.indexOf("\n") + 1);
    for (const text of [
      privateKey,
      JSON.stringify(privateKey),
      privateKey.replace(/^.+$/gm, '  "$&\\n" +'),
      onlyItsEnd,
    ]) {
      const masked = await (await Masker.create([], [])).maskAtOnce(text, "a.ts");
      assert.deepEqual(
        body.filter((line) => masked.includes(line)),
        [],
      );
      assert.equal(masked.split("\n").length, text.split("\n").length);
    }
  }
});

test("an added secret is a finding, the review goes on, and it is neither sent nor stored from any field", async (t) => {
  const world = await World.empty(t);
  const [inMessage, inFocus, inTask, inRules] = [random(15), random(16), random(17), random(18)];
  const line = (secret: string): string => assign("DB_PASSWORD", `=${secret}`);
  world.repo.commit({ "AGENTS.md": line(inRules) });
  world.repo.git("switch", "--create", "feature");
  world.repo.commit(
    { "deploy.sh": `# deploy\n${line(PASSWORD)}\n`, "b.ts": `login("${PASSWORD}");\n` },
    `Use ${line(inMessage)}`,
  );
  world.vendors.scripts.all = readyForAnything;
  const report = await world.review({
    focus: `Is ${line(inFocus)} safe?`,
    task: `Call https://me:${inTask}@host with ${keyOf("claude")}`,
  });

  assert.equal(report.verdict, "changes_requested");
  assert.deepEqual(
    report.findings.map(({ path, line, severity, quote }) => [path, line, severity, quote]),
    [["deploy.sh", 2, "critical", line("[masked]")]],
  );
  assert.equal(world.vendors.calls.length, 2);
  const everything =
    world.vendors.calls.map(({ prompt }) => prompt).join() + JSON.stringify(report) + world.storedBytes();
  for (const secret of [PASSWORD, inMessage, inFocus, inTask, inRules, keyOf("claude"), keyOf("codex")])
    assert.ok(!everything.includes(secret), secret);
});

test("an older, moved or removed secret is only masked", async (t) => {
  const world = await World.empty(t);
  const line = (length: number): string => assign("API_TOKEN", `=${random(length)}\n`);
  world.repo.commit({ "a.sh": `${line(20)}${line(21)}${line(22)}` });
  world.repo.write({ "a.sh": `${line(20)}echo starting the job\n`, "b.sh": line(21) });
  world.vendors.scripts.all = readyForAnything;
  const report = await world.review();
  assert.deepEqual([report.verdict, report.maskedSecrets], ["approved", 3]);
  assert.doesNotMatch(world.vendors.calls[0]?.prompt ?? "", /API_TOKEN=a1/);
});

test("the values of a secret file are never sent, under a new name either, and committing one is a finding", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ ".env.production": "REGION=private-region\nZONE=b\n" });
  world.repo.git("mv", ".env.production", "notes.txt");
  world.repo.write({
    "config/.ENV": assign("DB_PASSWORD", `=${PASSWORD}\nHOST=private-host\n`),
    "a.ts": "const answer = 42;\n",
  });
  world.vendors.scripts.all = readyForAnything;
  assert.equal((await world.review()).verdict, "approved");
  world.repo.git("add", "--all");
  const report = await world.review();
  assert.deepEqual(fileOutcomes(report), { "a.ts": "sent", "config/.ENV": "sent", "notes.txt": "sent" });
  assert.deepEqual([report.verdict, report.findings[0]?.path], ["changes_requested", "config/.ENV"]);
  assert.doesNotMatch(
    world.vendors.calls.map(({ prompt }) => prompt).join() + world.storedBytes(),
    /private-(region|host)/,
  );
});

test("a file that git-crypt keeps in plain text on disk is a secret file", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ ".gitattributes": "vault/* filter=git-crypt\n" });
  world.repo.git("config", "filter.git-crypt.clean", "git-crypt clean");
  world.repo.write({ "vault/notes.txt": "plain on disk\n" });
  assert.deepEqual(fileOutcomes(await world.plan()), { "vault/notes.txt": "secret file" });
});

test("the base's policy can name false secrets", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({
    ".cross-review.json": JSON.stringify({ falseSecrets: [{ value: PASSWORD }, { path: "fixtures" }] }),
  });
  world.repo.write({
    "a.sh": assign("DB_PASSWORD", `=${PASSWORD}\n`),
    "fixtures/b.sh": assign("DB_PASSWORD", `=${random(20)}\n`),
  });
  const plan = await world.plan();
  assert.deepEqual(
    [plan.addedSecrets, plan.sent.includes(PASSWORD), plan.sent.includes(random(20))],
    [[], true, false],
  );
});

test("a vendor that echoes a key in its error does not get it stored", async (t) => {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ({ peer }) => ({
    status: 401,
    body: { error: { message: `${"x".repeat(280)} ${keyOf(peer)}` } },
  });
  assert.doesNotMatch(JSON.stringify(await world.review()) + world.storedBytes(), /loopback-c/);
});

test("a name of a class or of a Kubernetes secret is no finding", async (t) => {
  const world = await World.empty(t);
  world.repo.write({
    "a.ts": 'const classes = { password: "text-gray-500" };\n',
    "b.yaml": "existingSecret: postgres-credentials-v2\nclass: text-gray-500\n",
  });
  const { addedSecrets, sent } = await world.plan();
  assert.deepEqual([addedSecrets, sent.includes("postgres-credentials-v2\n+class: text-gray-500")], [[], true]);
});

test("a secret file stays one when it is moved behind git's back, or kept as a backup", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ ".env": "HOST=private-host\n" });
  renameSync(world.repo.path(".env"), world.repo.path("prod.txt"));
  world.repo.write({ ".env~": "a\n", ".env_production": "b\n", "terraform.tfstate.backup": "c\n" });
  assert.deepEqual(new Set(Object.values(fileOutcomes(await world.plan()))), new Set(["secret file"]));
});

test("a secret of the diff is masked where it stands bare: in an attachment, and in a look-up after a resume", async (t) => {
  const world = await World.empty(t);
  world.repo.commit({ "backup.sh": `mysqldump -p${PASSWORD}\n` });
  world.repo.write({ "a.ts": `const password = "${PASSWORD}";\n` });
  const attachments = [{ name: "a.log", bytes: Buffer.from(`login failed using ${PASSWORD}`) }];
  world.vendors.scripts = { codex: readyForAnything, claude: [{ status: 401 }, asking(["file", "backup.sh"])] };
  const { id } = await world.review({ attachments });
  await world.resume(id, { attachments: [{ name: "b.log", bytes: Buffer.from(`again with ${PASSWORD}`) }] });
  assert.match(world.vendors.callsOf("claude").at(-1)?.prompt ?? "", /mysqldump -p\[masked\]/);
  assert.ok(!(world.vendors.calls.map(({ prompt }) => prompt).join() + world.storedBytes()).includes(PASSWORD));
});
