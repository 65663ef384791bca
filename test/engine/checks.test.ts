import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { asking, FILE, ready } from "../support/replies";
import { Repository } from "../support/repository";
import { keyOf } from "../support/vendors";
import { until, World } from "../support/world";

let scripts = 0;

/** A command that runs this program, which lies outside the repository. */
function command(world: World, source: string): string {
  const name = `check${scripts++}.cjs`;
  new Repository(world.folder).write({ [name]: `const fs = require("node:fs");\n${source}` });
  return `"${process.execPath}" "${join(world.folder, name)}"`;
}

async function agreeing(t: Parameters<typeof World.empty>[0]): Promise<World> {
  const world = await World.withChange(t);
  world.vendors.scripts.all = ready();
  return world;
}

test("a check runs once, beside the blind round, without keys; passing, it costs no further call", async (t) => {
  const world = await agreeing(t);
  world.env.COPY_OF_IT = keyOf("claude");
  const record = join(world.folder, "runs");
  const checks = [
    command(
      world,
      `fs.appendFileSync(${JSON.stringify(record)}, JSON.stringify(process.env) + "\\n"); console.log("3 passed");`,
    ),
  ];
  world.vendors.scripts.all = () => until(() => existsSync(record)).then(() => ready());
  const report = await world.review({ checks });
  assert.deepEqual(
    [report.verdict, report.checks[0]?.state, report.evidence[0]?.origin, world.vendors.calls.length],
    ["approved", "passed", "engine", 2],
  );
  assert.equal(world.engine.evidenceText(report.id, "E1").text, "3 passed");
  const runs = readFileSync(record, "utf8").trim().split("\n");
  assert.deepEqual([runs.length, /credential|API_KEY/.test(runs.join())], [1, false]);
});

test("a check that fails requests changes, whatever the peers say; a resume runs it again and pays nobody", async (t) => {
  const world = await agreeing(t);
  const installed = JSON.stringify(join(world.folder, "installed"));
  const { id, verdict, reasons } = await world.review({
    checks: [command(world, `process.exit(fs.existsSync(${installed}) ? 0 : 7)`)],
  });
  assert.equal(verdict, "changes_requested");
  assert.match(reasons.join(), /failed \(exit code 7\)/);
  new Repository(world.folder).write({ installed: "" });
  assert.deepEqual([(await world.resume(id)).verdict, world.vendors.calls.length], ["approved", 2]);
});

test("a check counts only if the working tree is the snapshot before and after it", async (t) => {
  const world = await agreeing(t);
  const marker = join(world.folder, "ran");
  world.repo.git("add", "--all");
  const staged = {
    target: { kind: "staged" as const },
    checks: [command(world, `fs.writeFileSync(${JSON.stringify(marker)}, "")`)],
  };
  world.repo.write({ "unstaged.ts": "not reviewed\n" });
  assert.equal((await world.review({ ...staged, paths: ["src"] })).checks[0]?.state, "unfinished");
  const before = await world.review(staged);
  assert.deepEqual(
    [before.verdict, before.checks[0]?.detail, existsSync(marker)],
    ["undecided", "the working tree differs from what is reviewed", false],
  );
  world.repo.git("clean", "--force");
  assert.deepEqual([(await world.resume(before.id)).verdict, world.vendors.calls.length], ["approved", 4]);

  const after = await world.review({
    checks: [command(world, `fs.appendFileSync("${FILE}", "// formatted"); process.exit(1)`)],
  });
  assert.deepEqual([after.verdict, after.checks[0]?.detail], ["undecided", "the working tree changed while it ran"]);
});

test("a time limit or a cancel ends a check with all that it started", async (t) => {
  for (const how of ["limit", "cancel"]) {
    const world = await agreeing(t);
    const beat = join(world.folder, "pid");
    const child = `require("node:fs").writeFileSync(${JSON.stringify(beat)}, String(process.pid)); setTimeout(() => {}, 60000)`;
    const checks = [
      command(
        world,
        `require("node:child_process").spawnSync(process.execPath, ["-e", ${JSON.stringify(child)}], { stdio: "inherit" })`,
      ),
    ];
    if (how === "limit") world.env.CROSS_REVIEW_CHECK_TIMEOUT_MS = "3000";
    const { id, done } = await world.start({ checks });
    await until(() => existsSync(beat) && readFileSync(beat, "utf8"));
    if (how === "cancel") world.engine.cancel(id);
    const report = await done;
    assert.deepEqual([report.verdict, report.checks[0]?.state], ["undecided", "unfinished"]);
    const isGone = (pid: string): boolean => {
      try {
        // A killed process that nobody has reaped yet still answers a signal.
        return (
          process.kill(Number(pid), 0) &&
          process.platform === "linux" &&
          / Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
        );
      } catch {
        return true;
      }
    };
    await until(() => isGone(readFileSync(beat, "utf8")));
  }
});

test("a peer can ask for a listed check, and can never supply a command", async (t) => {
  const world = await agreeing(t);
  const marker = join(world.folder, "ran");
  const listed = command(world, `console.error("3 passed, 0 failed", ${JSON.stringify(keyOf("codex"))})`);
  const own = command(world, `fs.writeFileSync(${JSON.stringify(marker)}, "")`);
  world.vendors.scripts.claude = [asking(["check", listed], ["check", own]), ready("3 passed, 0 failed", "E1")];
  assert.deepEqual([(await world.review({ checks: [listed] })).verdict, existsSync(marker)], ["approved", false]);
  assert.match(
    world.vendors.callsOf("claude")[1]?.texts.at(-1) ?? "",
    /declined: only a check that the developer listed[\s\S]*witnessed by the engine.*exit code 0[\s\S]*0 failed \[masked\]/,
  );
});

test("checks in the user's settings go by repository and path, and for agents only where allowed", async (t) => {
  const world = await agreeing(t);
  const repository = world.repo.root;
  const checks = [
    { repository, command: "always" },
    { repository, command: "sources", path: "src", agents: true },
    { repository, command: "docs", path: "*.md" },
    { repository: world.folder, command: "elsewhere" },
  ];
  new Repository(world.dataDir).write({ "config.json": JSON.stringify({ checks }) });
  assert.deepEqual((await world.plan({ checks: ["given"] })).checks, ["always", "sources", "given"]);
  assert.deepEqual((await world.plan({ byAgent: true })).checks, ["sources"]);
  assert.deepEqual((await world.plan({ noChecks: true })).checks, []);
  await assert.rejects(world.plan({ byAgent: true, checks: ["given"] }), /An agent cannot choose/);
  world.repo.commit({ ".cross-review.json": '{ "checks": ["from the repository"] }' });
  await assert.rejects(world.plan(), /unknown key "checks"/);
});
