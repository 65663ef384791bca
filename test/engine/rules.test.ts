import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { renderDryRun, renderReport } from "../../src/engine";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE } from "../support/replies";
import { type Files, numberedLines } from "../support/repository";
import { World } from "../support/world";

const POLICY = ".cross-review.json";
const policy = (value: object): Files => ({ [POLICY]: JSON.stringify(value) });
const marksIn = (text: string): string[] =>
  (/<<<BEGIN RULES[\s\S]*?<<<END RULES/.exec(text)?.[0].match(/(?<=RULE-)\w+/g) ?? []).sort();

async function withBase(t: TestContext, files: Files): Promise<World> {
  const world = await World.empty(t);
  world.repo.commit({ ...files, [FILE]: cartSource(SOUND_LINE) });
  world.repo.git("switch", "-c", "feature");
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  return world;
}

test("each rule file goes along only with the files that it covers", async (t) => {
  const headed = (header: string, mark: string): string => `---\n${header}\n---\nRULE-${mark}\n`;
  const cursor = {
    bare: "description: Types: strict\nglobs: *.go,*.ts\nalwaysApply: false",
    braces: "globs: docs/**, src/**/*.{js,ts} # sources",
    flow: 'globs: ["lib/**", "src/*.ts"]',
    bareFlow: "globs: [*.go, **/*.ts]",
    block: "globs:\n  - **/*.go\n  - src/",
    quoted: "globs: '*.go', '*.ts'",
    always: "globs: *.go\nalwaysApply: true",
    noOther: "globs: *.py",
    noSpared: "globs: *.ts, !src/cart.ts",
    noManual: "description: Releases\nglobs:\nalwaysApply: false",
  };
  const world = await withBase(t, {
    ...Object.fromEntries(
      Object.entries(cursor).map(([mark, head]) => [`.cursor/rules/${mark}.mdc`, headed(head, mark)]),
    ),
    ".cursor/rules/deep/saved.mdc": `\uFEFF${headed("globs: src/**", "saved").replaceAll("\n", "\r\n")}`,
    "src/.cursor/rules/a.mdc": headed("globs: ./cart.ts", "nested"),
    "lib/.cursor/rules/a.mdc": headed("alwaysApply: true", "noNested"),
    ".cursor/BUGBOT.md": "RULE-bugbot",
    "src/.cursor/BUGBOT.md": "RULE-nestedBugbot",
    "lib/.cursor/BUGBOT.md": "RULE-noBugbot",
    ".github/instructions/web/a.instructions.md": headed('applyTo: "**/*.tsx, **/*.ts"', "copilot"),
    ".github/instructions/b.instructions.md": headed("applyTo: '**'\nexcludeAgent: code-review", "noReviews"),
    ".github/instructions/c.instructions.md": "RULE-noApplyTo",
    "REVIEW.md": "RULE-review",
    "src/review.md": "RULE-noPage",
    "src/GEMINI.md": "RULE-gemini",
    "src/CLAUDE.md": "RULE-gemini",
    "GEMINI.md": "RULE-noExcluded",
    ".coderabbit.yaml": `reviews:\r\n  path_instructions:\r\n    - path: "src/**/*.{ts,tsx}"\r\n      instructions: |\r\n        RULE-rabbit\r\n    - { path: "*.ts", instructions: RULE-noRabbit }\r\n`,
    ...policy({
      exclude: ["/GEMINI.md"],
      rules: [
        { paths: ["src"], text: "RULE-policy" },
        { Paths: "app/(shop)/[id]/*.ts", Text: "RULE-route" },
        { paths: ["src/**", "!*.ts"], text: "RULE-noPolicy" },
      ],
    }),
  });
  world.repo.write({ "app/(shop)/[id]/page.ts": "export {};\n" });
  const plan = await world.plan({ paths: ["src"] });
  const expected =
    "always bare bareFlow block braces bugbot copilot flow gemini nested nestedBugbot policy quoted rabbit review saved";
  assert.deepEqual(marksIn(plan.sent), expected.split(" "));
  assert.doesNotMatch(plan.sent, /alwaysApply|applyTo/);
  assert.match(renderDryRun(plan, "text", false), /Review rules are sent from \.cross-review\.json, REVIEW\.md/);
  assert.ok(marksIn((await world.plan()).sent).includes("route"));
});

test("a review with no rules hears nothing of them", async (t) => {
  const world = await withBase(t, policy({ rules: [{ paths: ["docs"], text: "Spell well." }] }));
  world.vendors.scripts = { all: ready() };
  await world.review();
  for (const call of world.vendors.calls) assert.doesNotMatch(JSON.stringify(call), /RULES|"rule\\?"/);
});

test("a change cannot add, drop or shed a rule, and one that main gains makes an approval stale", async (t) => {
  const old = { paths: ["src/**"], text: "RULE-old" };
  const world = await withBase(t, { "REVIEW.md": "RULE-file", ...policy({ rules: [old] }) });
  const { repo, engine } = world;
  repo.git("mv", FILE, "cart.ts");
  repo.commit({ "REVIEW.md": "RULE-own", ...policy({ rules: [{ paths: ["**"], text: "RULE-own" }] }) });
  assert.deepEqual(marksIn((await world.plan()).sent), ["file", "old"]);

  world.vendors.scripts = { all: ready(CHANGED_LINE, "cart.ts") };
  const { id, verdict } = await world.review();
  assert.deepEqual([verdict, await engine.isStale(id)], ["approved", false]);
  for (const [path, isStale] of [
    ["docs", false],
    ["*.ts", true],
  ] as const) {
    repo.git("switch", "main");
    repo.commit(policy({ rules: [old, { paths: [path], text: "RULE-new" }] }));
    repo.git("switch", "feature");
    assert.deepEqual([await engine.isStale(id), (await world.plan()).storedAnswer], [isStale, isStale ? null : id]);
  }
});

test("rules are masked, and the user is told of those that are too large or broken", async (t) => {
  const world = await World.empty(t);
  const key = world.env.OPENAI_API_KEY as string;
  world.repo.commit({
    "AGENTS.md": `RULE-large ${"word ".repeat(13_000)}`,
    "CLAUDE.md": "RULE-small",
    ".coderabbit.yaml": "reviews: [",
    ...policy({ rules: [{ paths: ["src"], text: `RULE-key Never log ${key}.` }] }),
  });
  world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
  const { sent, notes } = await world.plan();
  assert.deepEqual(marksIn(sent), ["key", "small"]);
  assert.match(notes.join(), /\.coderabbit\.yaml were not sent.*AGENTS\.md were not sent: a review takes 64/);
  world.vendors.scripts = { all: ready() };
  assert.deepEqual((await world.review()).reasons.slice(-2), notes);
  assert.ok(!sent.includes(key) && !world.storedBytes().includes(key));
});

test("a shard gets only the rules for its own files", async (t) => {
  const world = await World.empty(t);
  world.env.CROSS_REVIEW_OPENAI_CONTEXT_TOKENS = "20000";
  world.repo.commit({ "a/REVIEW.md": "RULE-a", "b/REVIEW.md": "RULE-b" });
  world.repo.write({ "a/one.ts": numberedLines(330, "a").join("\n"), "b/two.ts": numberedLines(330, "b").join("\n") });
  const { prompts } = await world.plan();
  assert.deepEqual(
    prompts.map(({ messages }) => marksIn(messages[0]?.text ?? "")),
    [["a"], ["b"]],
  );
});

test("a finding's rule is checked against those that cover its file, and is shown", async (t) => {
  const [loops, docs] = ["Loops never use an index.", "Pages are written in English."];
  const world = await withBase(t, { "REVIEW.md": `# Style\n\n- ${loops}\n`, "docs/REVIEW.md": docs });
  world.repo.write({ "docs/a.md": "Hello.\n" });
  const other = finding({ title: "Sum is German", detail: "Language.", quote: "let sum = 0;", rule: docs });
  world.vendors.scripts = { codex: notReady(finding({ rule: loops }), other), claude: ready() };
  const { id } = await world.review();
  const report = await world.engine.show(id);
  assert.deepEqual(
    report.findings.map(({ rule, blocking }) => [rule, blocking]),
    [
      [{ path: "REVIEW.md", quote: loops }, true],
      [{ path: null, quote: docs }, true],
    ],
  );
  for (const format of ["text", "markdown", "prompt"] as const)
    assert.match(renderReport(report, format), /Rule in REVIEW\.md: Loops never.*not found for this file: Pages/s);
  assert.match(world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "", /rule: Loops never use an index/);
});

test("the repository can make the blocking severity stricter, and never looser", async (t) => {
  const rule = (path: string) => ({ rules: [{ paths: [path], text: "Take care.", blockingSeverity: "medium" }] });
  for (const [written, severity, verdict] of [
    [{ blockingSeverity: "medium" }, "medium", "changes_requested"],
    [{ blockingSeverity: "critical" }, "high", "changes_requested"],
    [rule("src"), "medium", "changes_requested"],
    [rule("*.md"), "medium", "approved"],
  ] as const) {
    const world = await withBase(t, policy(written));
    world.repo.write({ "notes.md": "Notes.\n", [POLICY]: "{}" });
    world.vendors.scripts = {
      codex: ready(CHANGED_LINE, FILE, { findings: [finding({ severity })] }),
      claude: ready(),
    };
    assert.equal((await world.review()).verdict, verdict, JSON.stringify(written));
  }
});

test("a rule with a mistake is refused by name", async (t) => {
  const world = await withBase(t, policy({ rules: [{ path: "src", text: "A rule." }] }));
  await assert.rejects(world.plan(), /"rules" in \.cross-review\.json.*"paths"/);
});
