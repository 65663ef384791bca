import assert from "node:assert/strict";
import { test } from "node:test";
import { Masker } from "../../src/engine/subject/secrets/masker";
import { FORMS, LATER_FORMS, LOOK_ALIKES } from "../support/secret-forms";
import { ALL_KINDS, djangoKey, drawn, PLAIN_KINDS } from "../support/secret-values";

const DRAWS = 3;

const sharedMasker = Masker.create([], []);

/** Drawn secrets all differ, so none is known from another text. A secret is masked if no six characters of it are left in a row. */
async function leaks(path: string, form: string, secret: string, masker = sharedMasker): Promise<boolean> {
  const text = form.replace(/[§¶]/, () => secret);
  const masked = await (await masker).maskAtOnce(text, path);
  const pieces = Array.from({ length: secret.length - 5 }, (_, at) => secret.slice(at, at + 6));
  return pieces.some((piece) => masked.includes(piece) && !form.includes(piece));
}

test("at least 99% of generated secrets are masked, and 85% in each way of writing them", async (t) => {
  const leaked: string[] = [];
  const weakForms: string[] = [];
  let total = 0;
  for (const [path, form] of [...FORMS, ...LATER_FORMS]) {
    const secrets = Object.values(form.includes("§") ? ALL_KINDS : PLAIN_KINDS).flatMap((draw, kind) =>
      Array.from({ length: DRAWS }, (_, n) => draw(`${form} ${kind} ${n}`)),
    );
    const before = leaked.length;
    for (const secret of secrets) if (await leaks(path, form, secret)) leaked.push(`${form}  ${secret}`);
    if (leaked.length - before > secrets.length * 0.15) weakForms.push(form);
    total += secrets.length;
  }
  t.diagnostic(`${total - leaked.length} of ${total} masked, in ${FORMS.length + LATER_FORMS.length} forms`);
  assert.ok(leaked.length <= total / 100 && weakForms.length === 0, [...weakForms, ...leaked].join("\n"));
});

test("none of 300 Django keys is sent", async () => {
  for (let n = 0; n < 300; n++) {
    const key = (n % 2 ? "django-insecure-" : "") + djangoKey(String(n));
    assert.equal(await leaks("settings.py", "SECRET_KEY = '§'", key), false, key);
  }
});

test("what only looks like a secret stays visible", async () => {
  const masked: string[] = [];
  for (const [path, text] of LOOK_ALIKES) masked.push(await (await Masker.create([], [])).maskAtOnce(text, path));
  assert.deepEqual(
    masked.filter((text, index) => text !== LOOK_ALIKES[index]?.[1]),
    [],
  );
});

test("a password that a person chose is masked too", async () => {
  const chosen =
    "!Winter2024 Pa$$word1 100%secure $uperman77 @dmin2024 hunter2 Tr0ub4dor&3 my$ecretOne swordfish 84721093";
  const forms = [
    ["a.py", 'DB_PASSWORD_PROD = "§"'],
    ["a.py", 'os.getenv("DB_PASSWORD", "§")'],
    ["a.js", 'const password = process.env.DB_PASSWORD || "§";'],
    ["a.js", 'connect({ password: "§" });'],
    ["A.java", 'source.setPassword("§");'],
    ["a.sql", "CREATE USER app PASSWORD '§';"],
    ["a.sh", "deploy --password '§'"],
    ["a.properties", "db.password=§"],
    ["a.xml", "<password>§</password>"],
    ["a.js", "const password = process.env.PW || '§';"],
    ["a.js", "const password =\n  flags.p ??\n  read(file, 'utf8') ??\n  '§';"],
    ["a.js", "connect({ password: given || 'First!Fish1' || '§', port });"],
    ["a.py", 'password = os.environ.get("PW") or "§"'],
    ["a.py", 'password = os.environ.get("PW", "§")'],
    ["a.kt", 'val password: String = System.getenv("PW") ?: "§"'],
    ["a.rs", 'let password = env::var("PW").unwrap_or("§".into());'],
    ["A.java", 'DriverManager.getConnection(url(a, b), "root", "§");'],
    ["a.php", "$db = new PDO('mysql:host=db;dbname=a', 'root', '§');"],
    ["a.php", 'mysqli_connect("localhost", "root", "§", "shop");'],
  ] as const;
  const leaked: string[] = [];
  for (const [path, form] of forms)
    for (const password of chosen.split(" "))
      if (await leaks(path, form, password, Masker.create([], []))) leaked.push(`${form} ${password}`);
  assert.deepEqual(leaked, []);
});

test("a password is known by its place in a call", async () => {
  const forms = [
    'smtp.login(u, "§")',
    'requests.get(u, auth=("admin", "§"))',
    'getConnection(\n  url,\n  "root",\n  "§"\n)',
    "await page.fill('#password', '§');",
    "await page.getByLabel('Password').fill('§');",
    "const password = isLive ? given : '§';",
  ];
  for (const form of forms)
    for (const password of ["Summer!Fish42", "hunter2", "Tr0ub4dor&3"])
      assert.equal(await leaks("a.js", form, password, Masker.create([], [])), false, `${form} ${password}`);
});

test("a contract's address, and what only stands near a password, stay visible", async () => {
  const address = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48";
  for (const text of [
    `export const USDC_TOKEN = "${address}";`,
    `address token = ${address};`,
    `const tokens = { usdc: "${address}" };`,
    "const password = given || '', host = other || 'db1-north!';",
    "const password = read(file)\nconst codec = given || 'base64url+v2'",
    'login(page, "ann2@example.org"); login(user, "remember");',
  ])
    assert.equal(await (await Masker.create([], [])).maskAtOnce(text, "a.ts"), text);
  assert.equal(await leaks("a.ts", 'const API_SECRET = "§";', address, Masker.create([], [])), false);
  assert.equal(await leaks("a.ts", 'const USDC_TOKEN = "§";', address + address.slice(2, 26)), false);
});

test("a long encoded key is masked to its end", async () => {
  for (const form of ["CREDENTIALS=§", 'CREDENTIALS="§"'])
    assert.equal(await leaks("a.sh", form, drawn(form, 5000)), false);
});

test("a password in a table's column is masked, and the rest of the table is not", async () => {
  for (const table of [
    "| user | **Password** |\n|---|---|\n| ann7 | none |\n| admin | `§` |\n\n| a | b2-c3! |\n",
    'id,password,role\r\n1,unset,r2d2!\r\n2,"§",r2d2!\r\n',
    "password\tuser\n§\tann7",
  ]) {
    const masked = await (await Masker.create([], [])).maskAtOnce(table.replace("§", "Oct!Fish54"), "users.txt");
    assert.equal(masked, table.replace("§", "[masked]"));
  }
});
