import assert from "node:assert/strict";
import { test } from "node:test";
import MarkdownIt from "markdown-it";
import { placementOf } from "../../src/action/placement";
import type { FindingReport } from "../../src/engine";
import { ERROR, FAILURE, FIXED_LINE, Forge, pushed, SUCCESS } from "../support/github";
import { BOT, SITE } from "../support/github-api";
import { CHANGED_LINE, cartSource, FILE, finding, notReady, ready, SOUND_LINE, vote, voting } from "../support/replies";
import { numberedLines } from "../support/repository";

const markdown = new MarkdownIt({ html: true, linkify: true });
const threadOn = (forge: Forge, path: string) =>
  forge.thread(forge.api.threads.findIndex((thread) => thread.path === path));
const text = (lines: string[], ending = "\n"): string => lines.map((line) => line + ending).join("");

test("each finding stands where GitHub takes it, and a suggestion commits exactly its fix", async (t) => {
  const rates = numberedLines(30, "rate");
  const guide = ["# Guide", "", "Run it with npm go.", "", "That is all."];
  const forge = await Forge.withPull(t, {
    "rates.ts": text(rates),
    "guard.ts": text(["lock(door);", "leave(house);"]),
  });
  const { repo, vendors } = forge.world;
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  repo.commit({
    "dos (1).ts": text(["function pay() {", "  open(till);", "  take(cash);", "}"], "\r\n"),
    "guide.md": text(guide),
    "rates.ts": text(rates.with(1, "const rate2 = guess(2);")),
    "guard.ts": text(["leave(house);"]),
    "login.ts": text([`connect(retries, "${key}");`]),
    "spare.ts": text(["keep(this_one);", "drop(that_one);"]),
  });
  forge.push();
  const on = (path: string, title: string, quote: string, fix: string | null = null, rest = {}): object =>
    finding({ path, title, quote, fix, detail: `${title}.`, ...rest });
  const findings = [
    on("dos (1).ts", "Till is left open", "open(till);\n  take(cash);", "open(till);\n  take(cash);\n  shut(till);"),
    on("guide.md", "Wrong command", "Run it with npm go.", "Run it:\n\n```sh\nnpm start\n```"),
    on("rates.ts", "Stale rate far below", rates[25] ?? "", "const rate26 = fresh(26);"),
    on("guard.ts", "Door is not locked", "lock(door);"),
    on("login.ts", "Endless retries", "connect(retries,", "connect(3,"),
    on("spare.ts", "Drops what is needed", "drop(that_one);", "[delete]", { severity: "medium" }),
    on(FILE, "Counter has a short name", CHANGED_LINE, null, { severity: "low" }),
  ];
  vendors.scripts = { all: ready(), claude: notReady(...findings) };
  forge.api.burst = 9;
  await forge.run();

  assert.deepEqual(forge.withSuggestion(threadOn(forge, "dos (1).ts")), {
    "dos (1).ts": text(["function pay() {", "  open(till);", "  take(cash);", "  shut(till);", "}"], "\r\n"),
  });
  assert.deepEqual(forge.withSuggestion(threadOn(forge, "guide.md")), {
    "guide.md": text(guide.with(2, "Run it:\n\n```sh\nnpm start\n```")),
  });
  assert.deepEqual(forge.withSuggestion(threadOn(forge, "spare.ts")), { "spare.ts": "keep(this_one);\n" });
  assert.deepEqual([threadOn(forge, "guard.ts").side, threadOn(forge, "guard.ts").line], ["LEFT", 1]);
  const onLogin = forge.api.threads.filter(({ path }) => path === "login.ts").map(({ posts }) => posts[0].body);
  assert.deepEqual([onLogin.length, /```suggestion/.test(onLogin.join())], [2, false]);
  assert.ok(!JSON.stringify(forge.api.posts).includes(key));
  const [review = "", ...more] = forge.said("review");
  assert.deepEqual([more, review.match(/\*\*F\d+ .*/g)?.length], [[], 1]);
  assert.match(review, /Stale rate far below.*rates\.ts#L26.*fresh\(26\)/s);
  assert.match(forge.summary, /<details><summary>1 lesser finding<.*Counter has a short name/s);
  assert.ok(markdown.render(forge.summary).includes("/dos%20%281%29.ts#L2"));

  repo.git("commit", "--amend", "--message", "Pushed by force");
  forge.push();
  const forced = await forge.run();
  assert.deepEqual([forced.paid, forced.writes, forge.said("review").length], [0, 1, 1]);
});

test("a fix across two hunks is no suggestion, and one on the last line of a CRLF file is", () => {
  const patch = "@@ -1,2 +1,2 @@\n-was\r\n+one\r\n two\r\n@@ -4,2 +4,2 @@\n four\r\n-was\r\n+five\r";
  const placed = (line: number, ...replaced: string[]): unknown[] => {
    const place = { line, endLine: line + replaced.length - 1 };
    const cited = { path: "a.txt", side: "new", ...place } as FindingReport;
    const placement = placementOf(cited, patch, { ...place, replaced, lines: ["fixed"] });
    return [placement?.place.start_line, placement?.place.line, placement?.lines];
  };
  assert.deepEqual(placed(1, "one", "two", "three", "four"), [1, 2, null]);
  assert.deepEqual(placed(5, "five"), [undefined, 5, ["fixed"]]);
});

test("what a model wrote is inert and fits, however much of it there is", async (t) => {
  const forge = await Forge.withPull(t);
  const { repo, vendors } = forge.world;
  const lines = numberedLines(90, "step");
  repo.commit({ "steps.ts": text(lines) });
  forge.push();
  const bait = "@octocat #12 GH-12 deadbeef1 https://evil.example www.evil.example ![a](b) <img src=x> </details>";
  const detail = `${bait}\n/approve\n\n\`@dependabot close\` and \`a < b\`\n\n\`\`\`suggestion\n/lgtm\n<!-- cross-review summary -->\n\`\`\``;
  const findings = lines.map((quote, index) =>
    finding({
      ...{ path: "steps.ts", quote, title: `${bait} ${index}`, severity: index < 60 ? "high" : "low" },
      detail: `${detail}\n\n${"<&>".repeat(600)}\n\n\`\`\`\n${"never closed\n".repeat(200)}`,
    }),
  );
  const reply = { ...(notReady(...findings).reply as object), overview: detail };
  vendors.scripts = { all: ready(), claude: { reply } };
  forge.api.longestPage = 30;
  const { stdout } = await forge.run();
  assert.doesNotMatch(stdout, /Not all was posted/);
  assert.equal(forge.api.threads.length, 40);

  for (const { body } of forge.api.posts) {
    const html = markdown.render(body);
    const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, name]) => name));
    const links = [...html.matchAll(/href="(.*?)"/g)].filter(([, url]) => !url?.startsWith(`${SITE}/team/shop/`));
    assert.deepEqual([tags.has("img"), links], [false, []]);
    assert.equal(html.split("<details>").length, html.split("</details>").length);
    assert.doesNotMatch(body.slice(1), /^\/|^<!--|@\w|```suggestion/m);
    assert.doesNotMatch(html.replace(/<[^>]*>/g, ""), /#12|GH-12|deadbeef1/);
  }
  assert.match(markdown.render(forge.thread().posts[0].body), /<code>a &lt; b<\/code>/);
  assert.match(forge.summary, /has each in full\.\s+<\/details>\s+<sub>/);
  const named = forge.api.posts.flatMap(({ body }) => body.match(/^\*\*F\d+ /gm) ?? []);
  assert.deepEqual([named.length, new Set(named).size], [90, 90]);
  assert.equal((await forge.run()).writes, 0);
});

test("a post that fails is made once by the next run, and keeps the status from green", async (t) => {
  const forge = await Forge.withPull(t);
  const { api, world } = forge;
  const { repo, vendors } = world;
  vendors.scripts.all = () => {
    Object.assign(api.pulls[1]?.head ?? {}, { sha: repo.git("rev-parse", "main").trim() });
    return notReady();
  };
  api.faults = [{ on: /POST .*comments$/, status: 502, isDone: true }];
  await forge.run();
  assert.deepEqual(forge.said("review"), [], "A push during the review leaves the posting to its own run.");

  forge.push();
  api.faults = [
    { on: /POST .*reviews$/, status: 502, times: 1 },
    { on: /GET .*files$/, status: 503, times: 2 },
  ];
  const failed = await forge.run();
  assert.deepEqual([failed.code, forge.status, api.threads.length], [1, FAILURE, 0]);
  assert.match(failed.stdout, /Not all was posted.*title=F1/s);

  api.faults = [{ on: /POST .*reviews$/, status: 502, isDone: true }];
  assert.deepEqual([(await forge.run()).paid, api.threads.length], [0, 1]);
  assert.match(forge.summary, /#line-/);

  repo.commit({ [FILE]: cartSource(FIXED_LINE) });
  forge.push();
  vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
  api.faults = [{ on: /resolveReviewThread/, status: 500 }];
  assert.deepEqual([(await forge.run()).code, forge.status], [3, ERROR]);
  api.faults = [];
  const mended = await forge.run();
  assert.deepEqual([mended.paid, forge.status, forge.thread().isResolved], [0, SUCCESS, true]);
  assert.deepEqual([api.threads.length, forge.thread().posts.length], [1, 2]);
});

test("where GitHub refuses a line, the findings go into the body, and a forged mark hides nothing", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { api } = forge;
  const copied = api.posts.splice(0).map(({ body }) => body);
  api.threads.length = 0;
  const tag = /finding (\S+)/.exec(copied.join())?.[1];
  for (const body of copied) forge.comment("github-actions", body);
  api.add("review", 1, "reader", `<!-- cross-review review ${tag} -->`);
  api.add("comment", 1, BOT, "Another workflow says:\n<!-- cross-review summary -->");
  api.faults = [{ on: /POST .*reviews$/, status: 422, times: 1 }];
  await forge.run();
  assert.match(forge.said("review").join(), /reply F1 TEXT.*Loop reads past the end/s);
  assert.match(forge.summary, /#review-/);
  assert.deepEqual([api.posts.filter(({ edit }) => edit), (await forge.run()).writes], [[], 0]);
});

test("a thread follows its finding to a new number, and opens again when the finding is raised anew", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { repo, vendors } = forge.world;
  const line = "export const share = 1 / 0;";
  const division = finding({ title: "Division by zero", detail: "It is infinite.", path: "share.ts", quote: line });
  repo.git("switch", "--create", "second", "main");
  repo.commit({ "share.ts": `${line}\n` });
  forge.push(2);
  vendors.scripts.all = notReady(division);
  await forge.run(pushed(2));

  // Both pull requests have an F1, and the second now brings the first's code in.
  repo.git("merge", "topic");
  forge.push(2);
  vendors.scripts.all = voting("NOT_READY", vote("F1", "uphold"), vote("F2", "uphold"));
  await forge.run(pushed(2));
  const headings = (): string[] =>
    forge.api.threads.slice(1).map(({ posts }) => /F\d.*/.exec(posts[0].body)?.[0].replace(/ \(.*\*/, "") ?? "");
  assert.deepEqual(headings(), ["F2 Division by zero", "F1 Loop reads past the end"]);

  repo.git("switch", "topic");
  forge.push();
  vendors.scripts.all = ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", "sum += items[i];")] });
  await forge.run(forge.reply("author", "It is padded."));
  assert.equal(forge.thread().isResolved, true);
  repo.commit({ "more.ts": `// ${SOUND_LINE}\n` });
  forge.push();
  vendors.scripts.all = notReady();
  await forge.run();
  assert.deepEqual([forge.status, forge.thread().isResolved, forge.api.threads.length], [FAILURE, false, 3]);
});
