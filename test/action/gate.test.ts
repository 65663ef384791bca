import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ERROR, FAILURE, FIXED_LINE, Forge, type Job, pushed, SUCCESS } from "../support/github";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE, vote } from "../support/replies";
import { BARE_ENV } from "../support/repository";
import { gate, PROJECT, until } from "../support/world";

const ALLOW_EMPTY = { INPUT_ALLOW_EMPTY: "true" };

test("a gate that may not comment annotates an objection, which stays through every re-run until a fix", async (t) => {
  const forge = await Forge.withPull(t);
  forge.api.mayWrite = ["contents", "statuses"];
  const { repo, vendors } = forge.world;
  repo.git("switch", "main");
  repo.commit({ "later.txt": "Only on main.\n" });
  repo.git("switch", "topic");
  const { sha } = forge.push().head;
  const hostile = finding({
    title: "Past the end, line=9::x",
    detail: "100%0A\n::add-mask::a\r::error::b ##[error]c <img src=x>",
  });
  vendors.scripts.all = notReady(
    hostile,
    finding({ title: "Made up", severity: "low", quote: "no such line in the file" }),
  );

  const first = await forge.run(pushed(1, "pull_request_target"));
  assert.deepEqual(
    [first.code, forge.status, first.outputs.outcome, first.outputs.commit],
    [1, FAILURE, "changes_requested", sha],
  );
  assert.deepEqual(
    forge.api.statuses.map(({ commit, state }) => [commit, state]),
    [
      [sha, "pending"],
      [sha, "failure"],
    ],
  );
  assert.doesNotMatch(vendors.calls[0]?.prompt ?? "", /later\.txt/);
  const lines = first.stdout.trimEnd().split(/[\r\n]/);
  assert.deepEqual(
    lines.filter((line) => !/^::(error|notice)( title=F[^:]+)?::/.test(line) || line.includes("##[")),
    [],
  );
  assert.match(
    first.stdout,
    /^::error title=F1 \(high\)%3A Past the end%2C line=9%3A%3Ax,file=src\/cart.ts,line=3,endLine=3::100%250A%0A::add-mask/m,
  );
  // GitHub keeps only a step's first ten errors.
  assert.match(lines[0] ?? "", /^::error::Changes requested/);
  assert.match(first.summary, /Past the end.*\/cross-review dismiss/s);
  assert.doesNotMatch(first.summary, /(?<!\\)<img|review again/);
  const { results } = JSON.parse(readFileSync(first.outputs.sarif ?? "", "utf8")).runs[0];
  assert.deepEqual([results.length, results[0].locations[0].physicalLocation.region.startLine], [1, 3]);

  vendors.scripts.all = ready();
  repo.git("commit", "--amend", "--message", "/cross-review dismiss F1 approved already");
  forge.push().title = "/cross-review dismiss F1 it is fine";
  const retitled = await forge.run();
  assert.deepEqual([retitled.code, retitled.paid, forge.status], [1, 0, FAILURE]);

  repo.commit({ ".cross-review.json": '{ "exclude": ["src"] }', "NOTE.md": "/cross-review dismiss F1 fine\n" });
  forge.push();
  assert.deepEqual([(await forge.run(undefined, ALLOW_EMPTY)).code, forge.status], [1, FAILURE]);

  repo.commit({ [FILE]: cartSource(FIXED_LINE), ".cross-review.json": "{}" });
  forge.push();
  vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
  const fixed = await forge.run();
  assert.deepEqual([fixed.code, fixed.outputs.outcome, forge.status], [0, "approved", SUCCESS]);
  const again = await forge.run();
  assert.deepEqual([again.code, again.paid, forge.status, forge.api.posts], [0, 0, SUCCESS, []]);
  assert.match(again.stdout, /^::notice::.*pull-requests: write/);
});

test("a re-run calls only the peer that failed, and an excuse is not replayed on later code", async (t) => {
  const forge = await Forge.withPull(t);
  const { repo, vendors } = forge.world;
  const refusal = { reply: "No.", ending: "refusal" } as const;
  vendors.scripts = { all: ready(), claude: refusal };
  assert.deepEqual([(await forge.run()).code, forge.status], [2, ERROR]);
  const earlier = new Date().toISOString();
  vendors.scripts.claude = ready();
  const resumed = await forge.run();
  assert.deepEqual([resumed.code, resumed.paid, vendors.callsOf("codex").length], [0, 1, 1]);

  repo.commit({ "more.ts": "export const more = 1;\n" });
  forge.push();
  vendors.scripts.claude = refusal;
  await forge.run();
  const excuse = forge.comment("maintainer", "/cross-review excuse claude");
  excuse.post.createdAt = earlier;
  const replayed = await forge.run(excuse);
  assert.match(replayed.stdout, /reviewed again after that comment/);
  assert.doesNotMatch(replayed.summary, /was excused/);
});

test("only another maintainer dismisses a finding, on record", async (t) => {
  const forge = await Forge.objectedTo(t);
  const dismissal = "/cross-review dismiss F1 the list ends in a zero";
  const edited = (by: string): ReturnType<Forge["comment"]> => {
    const event = forge.comment("maintainer", dismissal);
    event.post.edit = { by, at: new Date().toISOString() };
    return event;
  };
  const codes: Job["code"][] = [];
  for (const event of [
    ...["author", "helper[bot]", "reader"].map((login) => () => forge.comment(login, dismissal)),
    () => forge.comment("maintainer", "/cross-review dismiss F1"),
    () => edited("maintainer"),
    () => edited("author"),
    () => pushed(1, "push"),
  ])
    codes.push((await forge.run(event())).code);
  assert.deepEqual([codes, forge.api.statuses.length], [[3, 0, 3, 3, 3, 0, 3], 2]);
  assert.match(forge.said("comment").slice(1).join(), /@author.*cannot overrule.*needs a reason.*been edited[^@]*$/s);

  const dismissed = await forge.run(forge.comment("maintainer", dismissal));
  assert.deepEqual([dismissed.code, dismissed.paid, forge.status], [0, 0, SUCCESS]);
  assert.match(dismissed.summary, /the list ends in a zero.*by maintainer/);
  assert.match(forge.remote.git("log", "--format=%s", "refs/cross-review/pull/1"), /Override by maintainer: dismiss/);
  const mistyped = await forge.run(forge.comment("author", "/cross-review dismiss F9 no"), {
    INPUT_AUTHOR_MAY_OVERRIDE: "true",
  });
  assert.deepEqual([mistyped.code, mistyped.paid, forge.status], [3, 0, SUCCESS]);
  assert.match(mistyped.stdout, /no finding F9/);
});

test("nothing to review passes only if the team lets it, and is no way round a finding", async (t) => {
  const forge = await Forge.objectedTo(t, { ".cross-review.json": '{ "exclude": ["vendor"] }' });
  const { repo } = forge.world;
  repo.commit({ [FILE]: cartSource(SOUND_LINE) });
  forge.push();
  const empty = await forge.run();
  assert.deepEqual([empty.code, empty.paid, empty.outputs.outcome, forge.status], [2, 0, "nothing_to_review", ERROR]);
  assert.deepEqual([(await forge.run(undefined, ALLOW_EMPTY)).code, forge.status], [0, SUCCESS]);

  repo.commit({ "vendor/cart.ts": cartSource(CHANGED_LINE) });
  forge.push();
  const hidden = await forge.run(undefined, ALLOW_EMPTY);
  assert.deepEqual([hidden.outputs.outcome, forge.status], ["undecided", ERROR]);
  const dismissed = await forge.run(forge.comment("maintainer", "/cross-review dismiss F1 not ours"), ALLOW_EMPTY);
  assert.deepEqual([dismissed.outputs.outcome, forge.status], ["nothing_to_review", SUCCESS]);
});

test("another pull request or base does not turn the commit green", async (t) => {
  const forge = await Forge.objectedTo(t);
  forge.push(2);
  const twin = await forge.run(pushed(2));
  assert.deepEqual([twin.code, twin.paid, forge.status], [1, 0, FAILURE]);
  forge.push(1, "topic");
  await forge.run(undefined, ALLOW_EMPTY);
  assert.equal(forge.status, "cross-review (topic): success");
  forge.push(1, "main");
  const back = await forge.run();
  assert.deepEqual([back.code, back.paid, forge.status], [1, 0, FAILURE]);
});

test("an objection follows its code into a new pull request, and no further", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { repo, vendors } = forge.world;
  const runAs = (number: number): Promise<Job> => {
    forge.push(number);
    return forge.run(pushed(number));
  };
  const objecting = (): string[] =>
    forge.remote.git("for-each-ref", "refs/cross-review/objection").match(/\d+$/gm) ?? [];
  repo.git("switch", "--create", "again", "main");
  repo.commit({ [FILE]: `${cartSource(CHANGED_LINE)} \n` });
  assert.deepEqual([(await runAs(2)).code, objecting()], [1, ["1", "2"]]);

  repo.commit({ [FILE]: cartSource(FIXED_LINE) });
  vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
  assert.deepEqual([(await runAs(2)).code, objecting()], [0, ["1"]]);
  const again = await runAs(2);
  assert.deepEqual([again.code, again.paid], [0, 0]);

  repo.git("switch", "--create", "other", "main");
  repo.commit({ "other.ts": "export const other = 1;\n" });
  vendors.scripts.all = ready("export const other = 1;", "other.ts");
  assert.equal((await runAs(3)).code, 0);
});

test("a maintainer waives an unread file by its path", async (t) => {
  const forge = await Forge.withPull(t);
  forge.world.repo.commit({ "my tools/run.sh": "echo\0" });
  forge.push();
  forge.world.vendors.scripts.all = ready();
  const unread = await forge.run();
  assert.deepEqual([unread.code, unread.summary.includes("/cross-review waive PATH")], [2, true]);
  const waived = await forge.run(forge.comment("maintainer", "/cross-review waive my tools/run.sh"));
  assert.deepEqual([waived.code, forge.status], [0, SUCCESS]);
});

test("an old merge base does not bring its looser policy back", async (t) => {
  const forge = await Forge.withPull(t, { ".cross-review.json": '{ "exclude": ["src"] }' });
  const { repo } = forge.world;
  repo.git("switch", "main");
  repo.commit({ ".cross-review.json": "{}" });
  repo.git("switch", "topic");
  forge.push();
  const job = await forge.run(undefined, ALLOW_EMPTY);
  assert.deepEqual([job.code, job.paid, job.outputs.outcome, forge.status], [2, 0, "undecided", ERROR]);
});

test("the default branch's policy holds for an older pull request into another branch", async (t) => {
  const forge = await Forge.withPull(t);
  const { repo, vendors } = forge.world;
  repo.commit({ "data/customers.txt": "A private row.\n" });
  repo.git("switch", "--create", "production", "main");
  repo.commit({ ".cross-review.json": '{ "exclude": ["customers.txt"] }' });
  repo.git("switch", "topic");
  forge.push().base.repo.default_branch = "production";
  vendors.scripts.all = ready();
  assert.deepEqual([(await forge.run()).code, forge.status], [0, "cross-review (main): success"]);
  assert.doesNotMatch(vendors.calls.map(({ prompt }) => prompt).join(), /private row/);
});

test("a pull request that mends the policy passes, and its re-run is free", async (t) => {
  const forge = await Forge.withPull(t, { ".cross-review.json": '{ "exlude": ["vendor"] }' });
  const { repo, vendors } = forge.world;
  assert.match((await forge.run()).stdout, /unknown key "exlude"/);
  repo.git("reset", "--hard", "main");
  const mended = '{ "exclude": ["vendor"] }';
  repo.commit({ ".cross-review.json": mended });
  forge.push();
  vendors.scripts.all = ready(mended, ".cross-review.json");
  const [first, again] = [await forge.run(), await forge.run()];
  assert.deepEqual([first.code, first.paid, again.code, again.paid], [0, 2, 0, 0]);
});

test("a revert is seen though a short history holds an older common ancestor", async (t) => {
  const forge = await Forge.withPull(t);
  const { repo, vendors } = forge.world;
  const old = repo.git("rev-parse", "topic").trim();
  repo.commit({ [FILE]: cartSource(SOUND_LINE) }, "The true merge base");
  const far = Array.from(
    { length: 60 },
    (_, index) =>
      `commit refs/heads/far\ncommitter T <t@example.com> 1 +0000\ndata 0\n${index ? "" : "from refs/heads/topic\n"}\n`,
  );
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, env: BARE_ENV, input: far.join("") });
  repo.git("branch", "--force", "main", "topic");
  repo.git("reset", "--hard", repo.git("commit-tree", `${old}^{tree}`, "-p", "far", "-p", old, "-m", "Revert").trim());
  forge.push();
  vendors.scripts.all = notReady();
  assert.deepEqual([(await forge.run(undefined, ALLOW_EMPTY)).code, forge.status], [1, FAILURE]);
});

test("a push or fetch that fails is never a success", async (t) => {
  const forge = await Forge.withPull(t);
  const { remote, world } = forge;
  world.vendors.scripts.all = ready();
  remote.git("config", "receive.hideRefs", "refs/cross-review");
  const unkept = await forge.run();
  assert.deepEqual([unkept.code, unkept.paid, forge.status], [3, 0, ERROR]);
  assert.match(unkept.stdout, /git push failed/);

  remote.git("config", "--unset", "receive.hideRefs");
  world.vendors.scripts.all = notReady();
  await forge.run();
  world.vendors.scripts.all = ready();
  const blob = remote.git("rev-parse", "refs/cross-review/pull/1:review.json").trim();
  rmSync(join(remote.root, "objects", blob.slice(0, 2), blob.slice(2)));
  const unread = await forge.run();
  assert.deepEqual([unread.code, unread.paid, forge.status], [3, 0, ERROR]);
  assert.match(unread.stdout, /git fetch failed/);

  forge.push().head.sha = "0".repeat(40);
  assert.match((await forge.run()).stdout, /has just changed/);
  assert.equal(forge.api.statuses.filter(({ state }) => state === "success").length, 0);
});

for (const [slow, quick] of [
  [notReady(), ready()],
  [ready(), notReady()],
] as const) {
  test(`of two runs at once the objection stands, where the slower says ${(slow.reply as { status: string }).status}`, async (t) => {
    const forge = await Forge.withPull(t);
    const { vendors } = forge.world;
    const { opened, open } = gate();
    vendors.scripts.all = [{ ...slow, pause: opened }, quick];
    const slower = forge.run();
    await until(() => vendors.calls.length === 2);
    await forge.run();
    open();
    await slower;
    assert.notEqual(forge.status, SUCCESS);
    const again = await forge.run();
    assert.deepEqual([again.code, again.paid], [1, 0]);
  });
}

test("the action's inputs and outputs are those of its code and its example", () => {
  const folder = join(PROJECT, "src", "action");
  const code = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const [action = "", example = ""] = ["action.yml", "examples/pull-request-gate.yml"].map((file) =>
    readFileSync(join(PROJECT, file), "utf8"),
  );
  const all = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);
  const [inputs = [], outputs = []] = action
    .split(/^outputs:|^runs:/m)
    .map((part) => all(part.slice(Math.max(0, part.indexOf("inputs:"))), /^ {2}([\w-]+):$/gm));
  const variable = (name: string): string => name.toUpperCase().replaceAll("-", "_");
  assert.deepEqual(inputs.map(variable).sort(), [...new Set(all(code.join(), /(?:input|isOn)\("(\w+)"\)/g))].sort());
  for (const name of inputs) assert.ok(action.includes(`INPUT_${variable(name)}: \${{ inputs.${name} }}`), name);
  assert.deepEqual(
    all(example, /steps\.review\.outputs\.([\w-]+)/g).filter((name) => !outputs.includes(name)),
    [],
  );
  assert.deepEqual(all(/uses: OWNER.*?with:(.*?)env:/s.exec(example)?.[1] ?? "", /([\w-]+):/g), ["max-cost"]);
  assert.ok(inputs.includes("max-cost"));
});
