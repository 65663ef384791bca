// What reviews send, from the requests that the loopback servers receive, for the worst of six reviewers. Bytes count as
// cacheable if they repeat the start of an earlier request. Whether a vendor's cache then hits is not measured.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type ApiPeerId, PEER_IDS } from "../src/engine";
import { finding, notReady, ready, readyForAnything, vote } from "../test/support/replies";
import type { Received } from "../test/support/vendors";
import type { World } from "../test/support/world";
import type { Figure, Scope } from "./measure";
import { worldWithDiff } from "./review";

const THREAD_LENGTH = 30;
const PLACE = { path: "src/part0.ts", quote: "const b0_1 = compute(1);" };

const bytesOf = (texts: string[]): number => Buffer.byteLength(texts.join(""));
const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

/** Where a request asks for a cache entry to end, in messages. Vendors that cache by themselves take any. */
function cachePoints({ peer, body, texts }: Received): number[] {
  const all = texts.map((_, index) => index + 1);
  if (peer === "claude") return all.filter((end) => body.messages[end - 2]?.content[0].cache_control);
  if (peer === "codex") return all.filter((end) => body.input[end - 1].content[0].prompt_cache_breakpoint);
  return all;
}

/** The bytes at the start of a request that repeat an earlier one's, up to a point that both mark. */
function cachedBytes(request: Received, earlier: Received[]): number {
  const settings = ({ body: { input: _input, messages: _messages, contents: _contents, ...rest } }: Received): string =>
    JSON.stringify(rest);
  const hits = cachePoints(request).filter((end) =>
    earlier.some(
      (other) =>
        settings(other) === settings(request) &&
        cachePoints(other).includes(end) &&
        request.texts.slice(0, end).every((text, index) => text === other.texts[index]),
    ),
  );
  return bytesOf(request.texts.slice(0, Math.max(0, ...hits)));
}

/** Reviews, and returns for each peer the bytes that it was sent and how many of them a cache could serve. */
async function reviewBytes(world: World): Promise<{ sent: number; cached: number }[]> {
  const from = world.vendors.calls.length;
  await world.review();
  return PEER_IDS.map((peer) => {
    const earlier = world.vendors.calls.slice(0, from).filter((call) => call.peer === peer);
    const calls = world.vendors.calls.slice(from).filter((call) => call.peer === peer);
    return {
      sent: bytesOf(calls.flatMap(({ texts }) => texts)),
      cached: calls.reduce((sum, call) => sum + cachedBytes(call, earlier), 0),
    };
  });
}

async function cleanChange(scope: Scope): Promise<Figure> {
  const world = await worldWithDiff(scope, 50_000);
  assert.equal((await world.review()).verdict, "approved");
  const calls = [...new Set(PEER_IDS.map((peer) => world.vendors.callsOf(peer).length))].join(" or ");
  return { name: "Clean change, calls per reviewer", measured: calls, target: "1", met: calls === "1" };
}

async function secondRound(scope: Scope): Promise<Figure> {
  const world = await worldWithDiff(scope, 50_000);
  const rebuttal = ready(PLACE.quote, PLACE.path, { votes: [vote("F1", "reject", PLACE.quote, PLACE.path)] });
  world.vendors.scripts = {
    all: [ready(PLACE.quote, PLACE.path), rebuttal],
    claude: [notReady(finding(PLACE)), rebuttal],
  };
  await world.review();
  const share = (peer: ApiPeerId): number => {
    const [first, second] = world.vendors.callsOf(peer) as [Received, Received];
    return cachedBytes(second, [first]) / bytesOf(second.texts);
  };
  const least = Math.min(...PEER_IDS.map(share));
  return {
    name: "Second round of 50 KB, share that repeats the first",
    measured: percent(least),
    target: ">= 90%",
    met: least >= 0.9,
  };
}

async function thread(scope: Scope): Promise<Figure[]> {
  const world = await worldWithDiff(scope, 200_000);
  world.env.CROSS_REVIEW_MAX_DAILY_COST_USD = "10000";
  const editLine = (n: number): void => {
    const path = `src/part${n % 10}.ts`;
    world.repo.write({
      [path]: readFileSync(world.repo.path(path), "utf8").replace(`= compute(${n + 2});`, `= corrected(${n + 2});`),
    });
  };
  const faulty = { path: "src/part0.ts", quote: "const b0_2 = compute(2);" };
  const shows = ({ prompt }: Received): boolean => prompt.includes(faulty.quote);
  const fixed = ready(PLACE.quote, PLACE.path, { votes: [vote("F1", "fixed", PLACE.quote, PLACE.path)] });
  world.vendors.scripts.all = (request) => (shows(request) ? notReady(finding(faulty)) : readyForAnything(request));
  const fresh = await reviewBytes(world);

  world.vendors.scripts.all = (request) => (request.prompt.includes(PLACE.quote) ? fixed : readyForAnything(request));
  editLine(0);
  const uncached = Math.max(...(await reviewBytes(world)).map(({ sent, cached }) => 1 - cached / sent));
  assert.equal((await world.engine.list({ limit: 1 }))[0]?.verdict, "approved");
  let growth = 0;
  for (let n = 1; n < THREAD_LENGTH; n++) {
    // Every fifth step rewrites a whole file, as the largest updates are the dearest.
    if (n % 5 === 0)
      world.repo.write({
        "src/part9.ts": readFileSync(world.repo.path("src/part9.ts"), "utf8").replace(
          /const \w/g,
          `const ${"cdefg"[n / 5 - 1]}`,
        ),
      });
    editLine(n);
    growth = Math.max(growth, ...(await reviewBytes(world)).map(({ sent }, peer) => sent / (fresh[peer]?.sent ?? 0)));
  }
  return [
    {
      name: "One-line fix to 200 KB, share that no cache can serve",
      measured: percent(uncached),
      target: "< 10%",
      met: uncached < 0.1,
    },
    {
      name: `Largest of ${THREAD_LENGTH} re-reviews, against a fresh one`,
      measured: `${growth.toFixed(2)} times`,
      target: "<= 1.5 times",
      met: growth <= 1.5,
    },
  ];
}

export async function cacheFigures(scope: Scope): Promise<Figure[]> {
  return [await cleanChange(scope), await secondRound(scope), ...(await thread(scope))];
}
