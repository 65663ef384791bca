// The built command line on Windows' Node, in what needs no git. All replies are scripted.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Report, ReviewSummary } from "../../src/engine";
import { Launcher } from "../../src/engine";
import { announce, openEditors } from "../../src/mcp/editors";
import { AS_OUTSIDER, McpAgent, startListener, withoutKeys } from "../support/mcp";
import { finding, notReady, ready } from "../support/replies";
import { Repository, removeFolder, scratchFolder } from "../support/repository";
import { FAULTY_SPEC, pipelineScript, SOUND_SPEC, SPEC_PATH } from "../support/specs";
import { Vendors } from "../support/vendors";
import { CLI, type Exit, PROJECT, until } from "../support/world";

const PATCH = readFileSync(join(PROJECT, "examples", "discount.patch"), "utf8");
const CITED = { path: "src/checkout.js", quote: "return Math.round(amount * coupon.percent);" };
const APPROVES = ready(CITED.quote, CITED.path);
const HANGS = { ...APPROVES, breakOff: "hang" } as const;
const REVIEW = ["diff", "--patch", "change.patch"];

/** As PowerShell 5 writes what is redirected to a file. */
const asPowerShellSaves = (content: string): Buffer =>
  Buffer.from(`\uFEFF${content.replaceAll("\n", "\r\n")}`, "utf16le");

/** A user whose name is hard on cmd.exe, with a folder that is no repository. */
async function userOf(t: TestContext) {
  const [top, vendors] = [scratchFolder(), await Vendors.start()];
  t.after(() => vendors.close().then(() => removeFolder(top)));
  const home = join(top, "Zoë & Co (R+D)");
  const repo = new Repository(join(home, "my project"));
  repo.write({ "change.patch": PATCH, [SPEC_PATH]: FAULTY_SPEC });
  const dataDir = join(home, "cross-review");
  const env: Record<string, string | undefined> = {
    SystemRoot: process.env.SystemRoot,
    PATH: join(process.env.SystemRoot ?? "", "System32"),
    ...vendors.env(["codex", "claude"]),
    CROSS_REVIEW_DATA_DIR: dataDir,
    CROSS_REVIEW_MAX_SESSION_COST_USD: "50",
  };
  const start = (args: string[], input = "") => {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: repo.root, env, timeout: 60_000 });
    child.stdin.on("error", () => {}).end(input);
    const exit = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
      ([[code], stdout, stderr]): Exit => ({ code, stdout, stderr }),
    );
    return { child, exit };
  };
  const json = async <T = Report>(...args: string[]): Promise<T> => {
    const { stdout, stderr } = await start([...args, "--format", "json"]).exit;
    return stdout === "" ? assert.fail(stderr) : JSON.parse(stdout);
  };
  const latest = async (): Promise<string> => (await json<ReviewSummary[]>("list"))[0]?.id ?? "";
  return { repo, dataDir, env, vendors, start, json, latest };
}

test("this is Windows' Node", () => assert.equal(process.platform, "win32"));

test("a patch is reviewed from PowerShell's file and from a pipe, and a missing git is named", async (t) => {
  const { repo, vendors, start, json } = await userOf(t);
  repo.write({ "saved/change.patch": asPowerShellSaves(PATCH) });
  vendors.scripts.all = notReady(finding(CITED));
  const { verdict, findings } = await json("diff", "--patch", "saved\\change.patch");
  assert.deepEqual([verdict, findings.map(({ path, line }) => [path, line])], ["changes_requested", [[CITED.path, 9]]]);

  vendors.scripts.all = ready(CITED.quote, "src/café.js");
  const piped = await start(["diff", "--patch", "-"], PATCH.replaceAll(CITED.path, "src/café.js")).exit;
  assert.equal(piped.code, 0, piped.stdout + piped.stderr);

  const { code, stderr } = await start(["diff"]).exit;
  assert.deepEqual([code, /Git was not found/.test(stderr)], [3, true]);
});

test("spec --write keeps the encoding, and waits for a program that has the file open", async (t) => {
  const { repo, vendors, json } = await userOf(t);
  repo.write({ [SPEC_PATH]: asPowerShellSaves(FAULTY_SPEC) });
  vendors.scripts.all = pipelineScript();
  const { id } = await json("spec", "specs\\uploads.md");

  const held = openSync(repo.path(SPEC_PATH), "r");
  const writing = json("spec", repo.path(SPEC_PATH).toUpperCase(), "--write");
  const hasDraft = (): boolean => readdirSync(repo.path("specs")).length > 1;
  await Promise.race([writing, until(hasDraft).then(() => setTimeout(100))]).finally(() => closeSync(held));
  const written = await writing;
  assert.deepEqual([written.id, written.verdict, hasDraft()], [id, "approved", false]);
  assert.deepEqual(readFileSync(repo.path(SPEC_PATH)), asPowerShellSaves(SOUND_SPEC));
});

test("processes that open a new store at once share it, and one question is paid once", async (t) => {
  const { vendors, json } = await userOf(t);
  vendors.scripts.all = APPROVES;
  const [first, twin, other] = await Promise.all([
    json(...REVIEW),
    json(...REVIEW),
    json("opinion", ...REVIEW.slice(1)),
  ]);
  assert.deepEqual([first.verdict, twin.id, vendors.calls.length], ["approved", first.id, 3]);
  const listed = await json<ReviewSummary[]>("list");
  assert.deepEqual(listed.map(({ id }) => id).sort(), [first.id, other.id].sort());
});

test("a review is cancelled from another process, killed, and resumed without paying twice", async (t) => {
  const { vendors, start, json, latest } = await userOf(t);
  vendors.scripts = { codex: APPROVES, claude: [HANGS, HANGS, APPROVES] };
  const cancelled = json(...REVIEW);
  await until(() => vendors.calls.length === 2);
  const id = await latest();
  await start(["cancel", id]).exit;
  assert.equal((await cancelled).state, "cancelled");

  const { child, exit } = start(["resume", id]);
  await until(() => vendors.calls.length === 3);
  child.kill();
  await exit;
  assert.deepEqual([(await json("resume", id)).verdict, vendors.callsOf("codex").length], ["approved", 1]);
});

test("cancelling ends an agent CLI that hangs", async (t) => {
  const { repo, env, start, json, latest } = await userOf(t);
  const socket = createServer((_request, response) => response.flushHeaders());
  await once(socket.listen(0, "127.0.0.1"), "listening");
  t.after(() => socket.close().closeAllConnections());
  repo.write({ "hangs.js": `require("http").get("http://127.0.0.1:${(socket.address() as AddressInfo).port}")` });
  env.CROSS_REVIEW_CLAUDE_CLI_COMMAND = repo.path("hangs.js");
  const review = json(...REVIEW, "--peers", "claude-cli");
  const [, held] = await once(socket, "request", { signal: AbortSignal.timeout(30_000) });
  await start(["cancel", await latest()]).exit;
  assert.equal((await review).state, "cancelled");
  await until(() => held.destroyed, "the program to end");
});

test("an agent starts the launcher, and has a spec reviewed: by the server, and by an editor", async (t) => {
  const user = await userOf(t);
  const { repo, dataDir, vendors } = user;
  vendors.scripts.all = pipelineScript();
  const extension = join(dataDir, "..", ".vscode", "extensions", "cross-review");
  await cp(join(PROJECT, "dist"), join(extension, "dist"), { recursive: true });
  const launcher = new Launcher(dataDir, extension);
  const connection = { launch: launcher.install("mcp"), roots: [repo.root] };
  const agent = await McpAgent.onStdio(t, user, { ...connection, env: { ...user.env, CROSS_REVIEW_DATA_DIR: "" } });
  launcher.refresh();
  const { id, verdict } = await agent.call("review_spec", { ...AS_OUTSIDER, file: "specs\\uploads.md" });
  assert.deepEqual([verdict, await user.latest()], ["changes_requested", id]);
  await assert.rejects(agent.call("review_spec", { ...AS_OUTSIDER, file: "..\\other.md" }), /outside your roots/);

  await startListener(t, user);
  repo.write({ "sound.md": SOUND_SPEC });
  const keyless = await McpAgent.onStdio(t, user, { ...connection, env: withoutKeys(user) });
  assert.equal((await keyless.call("review_spec", { ...AS_OUTSIDER, file: "sound.md" })).verdict, "approved");
});

test("the editor that has the agent's folder open comes first, however its drive is written", async (t) => {
  const { dataDir } = await userOf(t);
  announce(dataDir, { port: 1, token: "another drive", folders: ["d:\\work\\shop"] });
  announce(dataDir, { port: 2, token: "near", folders: ["c:\\work\\shop"] });
  assert.equal(openEditors(dataDir, ["C:\\Work\\shop\\src"])[0]?.token, "near");
});
