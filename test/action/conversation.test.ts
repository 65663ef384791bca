import assert from "node:assert/strict";
import { test } from "node:test";
import { wishesIn } from "../../src/action/commands";
import { ERROR, FAILURE, FIXED_LINE, Forge, pushed, SUCCESS } from "../support/github";
import { asking, CHANGED_LINE, cartSource, FILE, finding, notReady, ready, vote, voting } from "../support/replies";

const PROOF = "sum += items[i];";
const upholding = voting("NOT_READY", vote("F1", "uphold", PROOF, FILE, "Nothing pads the list."));
const withdrawing = ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", PROOF, FILE, "I misread it.")] });
const lastIn = (forge: Forge): string => forge.thread().posts.at(-1)?.body ?? "";
const kept = (forge: Forge): string => forge.remote.git("show", "refs/cross-review/pull/1:review.json");

test("from an objection with a suggestion, through a reply and that fix, to green with every thread resolved", async (t) => {
  const forge = await Forge.withPull(t);
  const { api, world } = forge;
  const { repo, vendors } = world;
  forge.isBuilt = true;
  api.longestPage = 100;
  vendors.scripts.all = notReady(finding({ quote: "i <= items.length; i++", fix: "i !== items.length; i++" }));
  const first = await forge.run();
  assert.deepEqual([first.code, forge.status, forge.said("review").length, api.threads.length], [1, FAILURE, 1, 1]);
  assert.doesNotMatch(first.stdout, /title=F1/);
  assert.match(forge.summary, /Changes requested.*\[F1 \(high\)\]\(.*#line-\d+\).*cost .*of /s);

  vendors.scripts.all = upholding;
  const replied = await forge.run(forge.reply("author", "The list is padded with a zero.\r\n"));
  assert.deepEqual([replied.code, replied.paid, forge.thread().isResolved], [1, 2, false]);
  assert.match(
    vendors.calls.at(-1)?.prompt ?? "",
    /reply of author \(author\), unverified: The list is padded with a zero\./,
  );
  assert.match(replied.summary, /- author \(author\) replied: The list is padded/);
  assert.match(lastIn(forge), /stands by it.*Nothing pads the list/s);

  const fix = forge.withSuggestion(forge.thread());
  assert.deepEqual(fix, { [FILE]: cartSource(FIXED_LINE) });
  repo.commit(fix);
  forge.push();
  vendors.scripts.all = ready(FIXED_LINE, FILE, { votes: [vote("F1", "fixed", FIXED_LINE)] });
  const fixed = await forge.run();
  assert.deepEqual([fixed.code, forge.status, api.threads.map(({ isResolved }) => isResolved)], [0, SUCCESS, [true]]);
  assert.match(lastIn(forge), /Fixed as of/);
  assert.match(forge.summary, /Approved.*for the pull request so far/s);

  const refs = forge.remote.git("for-each-ref");
  const again = await forge.run();
  assert.deepEqual([again.code, again.paid, again.writes, forge.status], [0, 0, 0, SUCCESS]);
  assert.deepEqual([forge.remote.git("for-each-ref"), forge.said("review").length], [refs, 1]);
});

test("an author's replies end at their limit, in all reviews together, and another maintainer's is remembered", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { repo, vendors } = forge.world;
  vendors.scripts.all = upholding;
  // The job of the first was cancelled while it waited.
  forge.reply("author", "It is padded.");
  forge.reply("author", "@maintainer what do you think?");
  assert.equal((await forge.run(forge.reply("author", "With a zero."))).paid, 2);
  assert.match(vendors.calls.at(-1)?.prompt ?? "", /It is padded\.\s+With a zero\./);
  assert.equal((await forge.run(forge.reply("author", "x".repeat(2001)))).paid, 0);
  assert.match(lastIn(forge), /over the limit of 2000/);
  assert.equal((await forge.run(forge.comment("author", "/cross-review reply f1: Really."))).paid, 2);
  assert.match(forge.said("comment").at(-1) ?? "", /@author.*F1 is still open/s);

  repo.commit({ "more.ts": "export const more = 1;\n" });
  forge.push();
  await forge.run();
  const third = await forge.run(forge.reply("author", "Please."));
  assert.match(lastIn(forge), /has had its 2 replies/);
  const fourth = await forge.run(forge.reply("author", "Please!"));
  assert.deepEqual([third.paid, fourth.paid, fourth.writes], [0, 0, 0]);

  vendors.scripts.all = withdrawing;
  await forge.run(forge.reply("maintainer", "It is padded indeed."));
  assert.deepEqual([forge.status, forge.thread().isResolved], [SUCCESS, true]);
  assert.match(lastIn(forge), /Withdrawn.*I misread it.*sum \+= items/s);
  assert.match(kept(forge), /finding_remembered/);
  assert.equal((await forge.run(forge.reply("author", "Thanks."))).writes, 0);
});

test("an outsider's reply waits for a maintainer, and no reply is proof or is remembered", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { vendors } = forge.world;
  const claim = "The list always ends in a zero.";
  const statuses = forge.api.statuses.length;
  const early = await forge.run(forge.reply("reader", claim));
  assert.deepEqual([early.code, early.paid, early.writes, forge.api.statuses.length], [0, 0, 0, statuses]);
  await forge.run();
  assert.match(forge.summary, /passes 1 waiting reply on/);

  const changed = forge.reply("reader", "Harmless.");
  const command = forge.comment("maintainer", "/cross-review");
  Object.assign(changed.post, { body: "Slipped in.", edit: { by: "reader", at: new Date().toISOString() } });
  vendors.scripts.all = ready(CHANGED_LINE, FILE, { votes: [vote("F1", "reject", claim)] });
  await forge.run(command);
  assert.deepEqual([forge.status, forge.thread().isResolved], [FAILURE, false]);
  assert.match(lastIn(forge), /quoted no code/);
  assert.deepEqual([kept(forge).includes(claim), kept(forge).includes("Slipped in")], [true, false]);

  vendors.scripts.all = withdrawing;
  await forge.run(forge.reply("author", "See the next line."), { INPUT_AUTHOR_MAY_OVERRIDE: "true" });
  assert.deepEqual([forge.status, forge.thread().isResolved], [SUCCESS, true]);
  assert.doesNotMatch(kept(forge), /finding_remembered/);
});

test("a reply outlives a reviewer's failure, and one that the ceiling has no room for changes nothing", async (t) => {
  const forge = await Forge.withPull(t);
  const { vendors } = forge.world;
  const minor = ready(CHANGED_LINE, FILE, { findings: [finding({ severity: "medium" })] });
  vendors.scripts = { all: ready(), claude: minor };
  await forge.run();
  const unpaid = await forge.run(forge.reply("author", "Why?"), { INPUT_MAX_COST: "0.05" });
  assert.deepEqual([unpaid.paid, forge.status], [0, SUCCESS]);
  assert.match(lastIn(forge), /ceiling of .*leaves no room/);

  vendors.scripts.claude = { reply: "No.", ending: "refusal" };
  await forge.run(forge.reply("author", "Why, then?"));
  assert.match(lastIn(forge), /No reviewer has answered yet/);
  vendors.scripts.claude = ready(CHANGED_LINE, FILE, { votes: [vote("F1", "uphold", PROOF, FILE, "Because.")] });
  const resumed = await forge.run(forge.comment("maintainer", "/cross-review"));
  assert.deepEqual([resumed.paid, forge.status], [1, SUCCESS]);
  assert.match(lastIn(forge), /Because/);
});

test("the author answers an ask", async (t) => {
  const forge = await Forge.withPull(t);
  const { vendors } = forge.world;
  vendors.scripts = { all: ready(), claude: asking(["other", "Who calls total?"]) };
  await forge.run();
  assert.equal(forge.status, ERROR);
  assert.match(forge.summary, /A1, by claude: Who calls total\?.*`\/cross-review answer A1 TEXT`/s);
  vendors.scripts.claude = ready();
  const answer = forge.comment("author", "/cross-review answer a1\r\nOnly the till does.");
  assert.deepEqual([(await forge.run(answer)).paid, forge.status], [1, SUCCESS]);
  assert.match(vendors.calls.at(-1)?.prompt ?? "", /Only the till does/);
  assert.match(forge.said("comment").at(-1) ?? "", /A1 is satisfied/);
  const again = await forge.run(answer);
  assert.deepEqual([again.paid, again.writes], [0, 0]);
});

test("a dismissal in a thread resolves it, and one that is undone stays undone", async (t) => {
  const forge = await Forge.objectedTo(t);
  const { repo, vendors } = forge.world;
  const dismissal = forge.reply("maintainer", "/Cross-Review dismiss the list ends in a zero");
  // Its job was cancelled for that of an outsider's comment.
  await forge.run(forge.comment("reader", "/cross-review please"));
  assert.deepEqual([forge.status, forge.thread().isResolved], [SUCCESS, true]);
  assert.match(lastIn(forge), /Dismissed: the list ends in a zero \(by maintainer\)$/);

  const withFile = async (name: string): Promise<void> => {
    repo.commit({ [name]: "export const more = 1;\n" });
    forge.push();
    await forge.run();
  };
  await withFile("second.ts");
  assert.equal(forge.status, SUCCESS);
  const reopened = await forge.run(forge.comment("author", "/cross-review reopen F1"));
  assert.deepEqual([reopened.paid, forge.status, forge.thread().isResolved], [0, FAILURE, false]);
  assert.deepEqual([(await forge.run(dismissal)).writes, forge.status], [0, FAILURE]);

  vendors.scripts.all = upholding;
  await withFile("third.ts");
  repo.git("reset", "--hard", "HEAD~2");
  forge.push();
  await forge.run(pushed());
  assert.deepEqual([forge.status, forge.thread().isResolved, forge.api.threads.length], [FAILURE, false, 1]);
});

test("commands are read as people type them", () => {
  const cases: [string, boolean, object | null][] = [
    ["  /CROSS-REVIEW \r\n", false, { kind: "review", commit: null }],
    ["/cross-review ABCDEF1", false, { kind: "review", commit: "abcdef1" }],
    ["/cross-review dismiss f2, no\r\nreally", false, { kind: "dismiss", finding: "f2", reason: "no\nreally" }],
    ["/cross-review dismiss F16s are fine", true, { kind: "dismiss", finding: null, reason: "F16s are fine" }],
    ["/cross-review dismiss it is fine", false, { kind: "unknown" }],
    ["/cross-review waive `a b.sh` I read it", false, { kind: "waive", ask: "a b.sh" }],
    ["/cross-review waive A1 no need", false, { kind: "waive", ask: "A1" }],
    ["@cross-review why?", true, { kind: "reply", finding: null, text: "@cross-review why?" }],
    ["/cross-reviewer", false, null],
    ["> /cross-review dismiss F1 quoted", false, null],
    ["> He wrote:\n/cross-review dismiss F1 quoted", false, null],
    ["> One\n>\n> Two\n\n> Three\n\n/cross-review reopen", true, { kind: "reopen", finding: null }],
    [
      "/cross-review reply I might\nsay\n/cross-review",
      true,
      { kind: "reply", finding: null, text: "I might\nsay\n/cross-review" },
    ],
    ["@Shop-Gate why?", true, { kind: "reply", finding: null, text: "@Shop-Gate why?" }],
    ["Will this do?", true, { kind: "reply", finding: null, text: "Will this do?" }],
    ["不对", true, { kind: "reply", finding: null, text: "不对" }],
    ["Fixed in 0abc123, thank you :tada:", true, null],
    ["> Only a quote", true, null],
  ];
  for (const [body, isInThread, wish] of cases)
    assert.deepEqual(wishesIn(body, isInThread ? "shop-gate" : null), wish ? [wish] : [], body);
});
