// The recipe's own scripts and the real reviewdog, against a loopback stand-in for GitLab. All replies are scripted.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { json, text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import Ajv from "ajv-draft-04";
import { parse } from "yaml";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE, vote } from "../support/replies";
import { Repository } from "../support/repository";
import { CLI, type Exit, PROJECT, World } from "../support/world";

const RECIPE = parse(readFileSync(join(PROJECT, "examples", "gitlab-ci.yml"), "utf8"));
const KEPT: string = RECIPE["cross-review"].cache.paths[0];
const TOKEN = "loopback-token-of-gitlab";
const NOTES = "src/größe notes.ts";
const WIDE_LINE = 'export const label = "𐐀 größe" + unit.name;';
const FIXED_LINE = "for (let i = 0; i !== items.length; i++) {";

interface Note {
  body: string;
  position: { new_path: string; new_line: number };
}

/** Merge request 1 of team/shop, from "topic" into "main". */
async function startGitLab(t: TestContext, repo: Repository): Promise<{ url: string; notes: Note[] }> {
  const notes: Note[] = [];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(request.url ?? "").replace(/^\/api\/v4\/projects\/|\?.*/g, "");
    const answers: Record<string, () => unknown> = {
      "GET team/shop/merge_requests/1": () => ({ target_project_id: 7, target_branch: "main" }),
      "GET 7/repository/branches/main": () => ({ commit: { id: repo.git("rev-parse", "main").trim() } }),
      "GET team/shop/merge_requests/1/discussions": () => notes.map((note) => ({ notes: [note] })),
      "POST team/shop/merge_requests/1/discussions": async () => notes.push((await json(request)) as Note) && {},
    };
    const answer = request.headers["private-token"] === TOKEN && (await answers[`${request.method} ${path}`]?.());
    response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer || {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v4`, notes };
}

test("the GitLab recipe gates a merge request, and reviewdog posts its findings", async (t) => {
  const world = await World.empty(t);
  const { repo, vendors } = world;
  const gitLab = await startGitLab(t, repo);
  const runner = new Repository(join(world.folder, "runner"));
  runner.write({ "cross-review": `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  chmodSync(runner.path("cross-review"), 0o755);

  const shell = async (script: string, cwd: string): Promise<Exit> => {
    const env = {
      ...world.env,
      ...{ PATH: [runner.root, process.env.REVIEWDOG_FOLDER, process.env.PATH].join(delimiter), TMPDIR: world.folder },
      ...{ CI_API_V4_URL: gitLab.url, REVIEWDOG_GITLAB_API_TOKEN: TOKEN, CI_DEFAULT_BRANCH: "main" },
      ...{
        CI_PROJECT_NAMESPACE: "team",
        CI_PROJECT_NAME: "shop",
        CI_COMMIT_SHA: repo.git("rev-parse", "topic").trim(),
      },
      ...{ CI_MERGE_REQUEST_IID: "1", CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" },
      CI_MERGE_REQUEST_TITLE: '--fresh "$(exit 9)"',
    };
    const child = spawn("bash", ["-eo", "pipefail", "-c", script], { cwd, env });
    const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { code, stdout, stderr };
  };
  /** As the runner leaves it: the pipeline's commit is fetched, and nothing is checked out. */
  const job = async (name: string, given: string[], kept: string[]): Promise<Exit> => {
    const clone = Repository.create(mkdtempSync(join(world.folder, "job-")));
    clone.git("remote", "add", "origin", repo.root);
    clone.git("fetch", repo.root, "topic:refs/pipelines/1");
    const copy = (files: string[], from: Repository, to: Repository): void => {
      for (const file of files) if (existsSync(from.path(file))) cpSync(from.path(file), to.path(file));
    };
    copy(given, runner, clone);
    const exit = await shell(RECIPE[name].script.join("\n"), clone.root);
    copy(kept, clone, runner);
    return exit;
  };
  const pipeline = async (expected: number): Promise<{ paid: number; posted: Note[] }> => {
    const [calls, notes] = [vendors.calls.length, gitLab.notes.length];
    const artifacts = RECIPE["cross-review"].artifacts.paths;
    const review = await job("cross-review", [KEPT], [KEPT, ...artifacts]);
    assert.equal(review.code, expected, review.stdout + review.stderr);
    const comments = await job("cross-review-comments", artifacts, []);
    assert.equal(comments.code, 0, comments.stderr);
    return { paid: vendors.calls.length - calls, posted: gitLab.notes.slice(notes) };
  };

  repo.commit({ [FILE]: cartSource(SOUND_LINE), ".cross-review.json": '{ "exclude": ["private/**"] }' });
  repo.write({ "private/plans.md": "Never to be sent.\n" });
  repo.git("switch", "-c", "topic");
  repo.commit({ [FILE]: cartSource(CHANGED_LINE), [NOTES]: `${WIDE_LINE}\r\nexport const help = [];\r\n` });
  vendors.scripts.all = notReady(
    finding({
      fix: FIXED_LINE,
      detail: "`i <= n` is one too many.\n/approve\n@team see https://example.com !2 \ud800",
    }),
    finding({ severity: "medium", title: "No unit", path: NOTES, quote: "+ unit.name;", fix: "+ unit?.name;" }),
    finding({
      ...{ severity: "low", title: "Help is empty", detail: "It lists no command.", path: NOTES },
      ...{ quote: "export const help = [];", fix: "export const help = `\n/merge\n`;" },
    }),
    finding({ severity: "low", title: "Invented", detail: "It is nowhere.", path: "a\n/close", quote: "not there" }),
  );

  await t.test("an objection fails the job, and is posted on its lines, with suggestions and no command", async () => {
    const { posted } = await pipeline(1);
    const at = (path: string, line: number): string =>
      posted.find(({ position }) => position.new_path === path && position.new_line === line)?.body ?? "";
    assert.equal(posted.length, 3);
    assert.match(at(FILE, 3), /^🚫 .*\*\*high:\*\* Loop reads past the end\n\n`i <= n` is one too many\./);
    assert.ok(at(FILE, 3).includes(`\`\`\`suggestion:-0+0\n  ${FIXED_LINE}\n\`\`\``), at(FILE, 3));
    assert.ok(at(NOTES, 1).includes(`suggestion:-0+0\n${WIDE_LINE.replace("unit.", "unit?.")}\n`), at(NOTES, 1));
    assert.match(at(NOTES, 2), /Suggested fix:\n\n ```\n export const help = `\n \/merge\n/);
    for (const { body } of posted) assert.doesNotMatch(body, /^\/|@team|https:\/\/example|!2/m);
  });

  await t.test("each line fits reviewdog's schema, and its local reporter shows the one without a place", async () => {
    const file = runner.path("cross-review.rdjsonl");
    const fits = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(process.env.RDF_SCHEMA ?? "", "utf8")));
    const lines = readFileSync(file, "utf8").trimEnd().split("\n");
    for (const line of lines) assert.ok(fits(JSON.parse(line)), JSON.stringify(fits.errors));
    const local = await shell(`reviewdog -f=rdjsonl -filter-mode=nofilter -fail-level=error < "${file}"`, repo.root);
    assert.deepEqual([lines.length, local.code], [4, 1], local.stderr);
    assert.match(local.stdout, /with no quote that checks:\*\* Invented/);
  });

  await t.test("a re-run pays and posts nothing", async () => {
    vendors.scripts.all = ready();
    assert.deepEqual(await pipeline(1), { paid: 0, posted: [] });
  });

  await t.test("a push keeps the objection, whatever review the merge request brings along", async () => {
    repo.commit({ [KEPT]: "{}\n" });
    assert.deepEqual((await pipeline(1)).posted, []);
  });

  await t.test("a fix passes", async () => {
    repo.git("rm", NOTES);
    repo.commit({ [FILE]: cartSource(FIXED_LINE) });
    const votes = ["F1", "F2", "F3", "F4"].map((id) => vote(id, "fixed", FIXED_LINE));
    vendors.scripts.all = ready(FIXED_LINE, FILE, { votes });
    await pipeline(0);
    assert.ok(vendors.calls.every(({ prompt }) => !prompt.includes("Never to be sent")));
  });
});
