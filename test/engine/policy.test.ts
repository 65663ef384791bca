import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { NO_POLICY, POLICY_FILE, type Policy } from "../../src/engine/model/policy";
import { parsePolicy } from "../../src/engine/settings/policy";
import { capture, type Environment, policyNow, type TargetRequest } from "../../src/engine/subject/capture";
import { captureDocument, siteOf } from "../../src/engine/subject/capture-document";
import { exclusionMatcher } from "../../src/engine/subject/exclusion";
import { readyForAnything } from "../support/replies";
import { BARE_ENV, type Files } from "../support/repository";
import { World } from "../support/world";

const PRIVATE = "data/customers.txt";
const CURRENT = { kind: "current" } as const;
const around: Environment = {
  git: { path: "git", env: BARE_ENV },
  dataDir: "",
  encoding: () => null,
  openText: () => undefined,
};

const policyFile = (policy: Partial<Policy>): Files => ({ [POLICY_FILE]: `${JSON.stringify(policy, null, 2)}\n` });
const policyOf = async ({ repo }: World, target: TargetRequest = CURRENT): Promise<Policy> =>
  (await capture(around, repo.root, target, [])).policy;
const patchOf = ({ repo }: World, ...refs: string[]): TargetRequest => ({
  kind: "patch",
  name: "x.patch",
  bytes: Buffer.from(repo.git("diff", ...refs)),
});

/** The branch "feature" adds `PRIVATE` and some code. Then main gains `later`. */
async function olderBranch(t: TestContext, atBase: Files, later: Files): Promise<World> {
  const world = await World.empty(t);
  const { repo } = world;
  repo.commit({ "a.ts": "first();\n", ...atBase });
  repo.git("branch", "feature");
  repo.commit(later);
  repo.git("switch", "feature");
  repo.commit({ "a.ts": "second();\n", [PRIVATE]: "A private row.\n" });
  return world;
}

async function fateOfPrivate(world: World, target: TargetRequest = CURRENT): Promise<string> {
  const { files, sent } = await world.plan({ target });
  if (sent.includes("A private row.")) return "sent";
  return files.find(({ path }) => path === PRIVATE)?.unread ? "unread" : "left out";
}

test("main's policy holds on an older branch, for every target", async (t) => {
  const world = await olderBranch(t, {}, policyFile({ exclude: ["customers.txt"] }));
  const { repo } = world;
  const range = { kind: "range", base: "HEAD~1", head: "HEAD" } as const;
  for (const target of [CURRENT, range, { kind: "commit", ref: "HEAD" } as const, patchOf(world, "HEAD~1")])
    assert.equal(await fateOfPrivate(world, target), "left out", target.kind);
  const file = repo.path(PRIVATE);
  await assert.rejects(captureDocument(around, file, await siteOf(around, file, repo.root)), /excludes data/);
  repo.git("reset", "--soft", "HEAD~1");
  assert.equal(await fateOfPrivate(world, { kind: "staged" }), "left out");
  world.vendors.scripts.all = readyForAnything;
  const { id } = await world.review();
  repo.write({ [PRIVATE]: "Another row.\n" });
  assert.equal(await world.engine.isStale(id), false);
});

test("each key takes its stricter value, and falseSecrets are main's", async (t) => {
  const atBase: Policy = {
    allowedVendors: ["OpenAI", "Google"],
    requiredPeers: ["codex"],
    maxCostUsd: 1,
    maxDailyCostUsd: 9,
    independentVendors: 1,
    blockingSeverity: "medium",
    exclude: ["customers.txt"],
    falseSecrets: [{ value: "withdrawn" }],
  };
  const onMain: Policy = {
    allowedVendors: ["Anthropic", "OpenAI"],
    requiredPeers: ["claude"],
    maxCostUsd: 2,
    maxDailyCostUsd: 8,
    independentVendors: 2,
    blockingSeverity: "critical",
    exclude: ["*.csv", "!customers.txt"],
    falseSecrets: [{ value: "new" }],
  };
  const world = await olderBranch(t, policyFile(atBase), policyFile(onMain));
  const { exclude, ...rest } = await policyOf(world);
  assert.deepEqual(rest, {
    allowedVendors: ["OpenAI"],
    requiredPeers: ["codex", "claude"],
    maxCostUsd: 1,
    maxDailyCostUsd: 8,
    independentVendors: 2,
    blockingSeverity: "medium",
    falseSecrets: [{ value: "new" }],
  });
  assert.deepEqual([PRIVATE, "b.csv", "a.ts"].map(exclusionMatcher(exclude)), [true, true, false]);
  assert.equal(await fateOfPrivate(world), "unread");

  const { independentVendors: _, ...stored } = { ...NO_POLICY, maxCostUsd: 0.5, exclude: ["old"] };
  const gone = { kind: "range", base: "main", head: "deleted" } as const;
  const now = await policyNow(around, { root: world.repo.root, target: gone, paths: [], prefix: "" }, stored as Policy);
  assert.deepEqual([now.maxCostUsd, now.independentVendors, now.falseSecrets], [0.5, 2, []]);
  assert.deepEqual(["old", "b.csv"].map(exclusionMatcher(now.exclude)), [true, true]);

  world.repo.write(policyFile({ allowedVendors: ["Google"] }));
  await assert.rejects(world.plan(), /No vendor is allowed/);
});

test("a policy on the local trunk holds before it is pushed, and does not spare the commits that bring it", async (t) => {
  const unpushed = policyFile({ exclude: ["customers.txt"], maxCostUsd: 40, falseSecrets: [{ value: "mine" }] });
  const world = await olderBranch(t, {}, unpushed);
  const { repo } = world;
  repo.git("update-ref", "refs/remotes/origin/main", "main~1");
  assert.equal(await fateOfPrivate(world), "left out");
  repo.git("switch", "main");
  repo.git("merge", "feature");
  assert.equal(await fateOfPrivate(world), "unread");
  const { maxCostUsd, falseSecrets } = await policyOf(world);
  assert.deepEqual([maxCostUsd, falseSecrets], [40, []]);
});

test("a change's own file only withholds and narrows, wherever it lies", async (t) => {
  const world = await olderBranch(t, policyFile({ maxCostUsd: 30 }), {});
  const { repo } = world;
  const own = { exclude: ["customers.txt"], allowedVendors: ["OpenAI", "Anthropic"] };
  const expectNarrowed = async (target: TargetRequest = CURRENT): Promise<void> => {
    assert.deepEqual(await policyOf(world, target), { ...NO_POLICY, ...own, maxCostUsd: 30 });
    assert.equal(await fateOfPrivate(world, target), "unread");
  };
  repo.write(policyFile({ ...own, maxCostUsd: 0, requiredPeers: ["grok"], falseSecrets: [{ path: "*" }] }));
  await expectNarrowed();
  repo.git("add", POLICY_FILE);
  repo.write(policyFile({}));
  await expectNarrowed();
  repo.git("commit", "--message", "Add a policy");
  repo.git("restore", POLICY_FILE);
  await expectNarrowed();
  repo.git("switch", "main");
  await expectNarrowed({ kind: "range", base: "main", head: "feature" });
  await expectNarrowed(patchOf(world, "main", "feature"));
});

test("a broken policy stops every review but that of its mending, which sends nothing else", async (t) => {
  const world = await olderBranch(t, { [POLICY_FILE]: '{ "exlude": ["customers.txt"] }' }, {});
  const { repo } = world;
  await assert.rejects(world.plan(), /unknown key "exlude"/);
  repo.write(policyFile({}));
  assert.equal(await fateOfPrivate(world), "unread");

  repo.git("restore", POLICY_FILE);
  repo.git("switch", "main");
  repo.write(policyFile({ exclude: ["customers.txt"] }));
  world.vendors.scripts.all = readyForAnything;
  assert.equal((await world.review()).verdict, "approved");
  repo.commit({});
  repo.git("switch", "feature");
  assert.equal(await fateOfPrivate(world), "left out");
  repo.write({ [POLICY_FILE]: "{" });
  await assert.rejects(world.plan(), /in the working tree is not valid JSON/);
});

test("excluded review rules are not sent, and a change cannot drop the others", async (t) => {
  const rules = { "AGENTS.md": "An open rule.", "CLAUDE.md": "A private rule." };
  const world = await olderBranch(t, rules, policyFile({ exclude: ["CLAUDE.md"] }));
  world.repo.write(policyFile({ exclude: ["AGENTS.md"] }));
  assert.deepEqual((await world.plan()).sent.match(/\w+ rule\./g)?.[0], "open rule.");
  assert.doesNotMatch((await world.plan()).sent, /private rule/);
});

test("an exclusion means what it looks like, or is refused by name", () => {
  const read = (entry: string): string[] => parsePolicy(JSON.stringify({ exclude: [entry] }), "on main").exclude;
  for (const [entry, path] of Object.entries({
    " customers.txt ": PRIVATE,
    "data\\customers.txt": PRIVATE,
    "./data/": PRIVATE,
    "app/[id]/page.tsx": "app/[id]/page.tsx",
    "app/(shop)": "app/(shop)/page.tsx",
    "\\#notes": "#notes",
    "{{name}}/my files": "{{name}}/my files/a.txt",
  }))
    assert.deepEqual([path, "a.ts"].map(exclusionMatcher(read(entry))), [true, false], entry);
  for (const code of ["00A0", "200B", "FEFF", "00AD", "202E", "3164", "0009", "000A"]) {
    const sign = String.fromCodePoint(Number.parseInt(code, 16));
    assert.throws(() => read(`a${sign}b`), new RegExp(`"a<U\\+${code}>b" under "exclude" in .* on main`));
    assert.throws(() => read(`a${sign}`), /invisible/);
  }
  for (const entry of ["#notes", "*.{csv,tsv}", "@(a|b)", "../x", "C:\\x", "~/x", "a//b", ".", "/", "a[", "'a'", "!a"])
    assert.throws(
      () => read(entry),
      ({ message }: Error) => message.startsWith(`"${entry}" under "exclude"`),
      entry,
    );
  assert.throws(() => parsePolicy('{ "exclude": ["a"], "Exclude": [] }', "on main"), /"exclude" twice/);
});
