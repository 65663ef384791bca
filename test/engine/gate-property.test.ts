// Whole reviews through the real SDKs, judged by what the servers sent and not by the engine's own record.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { ApiPeerId } from "../../src/engine";
import { CHANGED_LINE, FILE, finding, notReady, ready } from "../support/replies";
import type { Behaviour, Received } from "../support/vendors";
import { World } from "../support/world";

const PANEL: ApiPeerId[] = ["codex", "claude", "gemini", "deepseek"];
const INVENTED = "const invented = neverWritten();";

const voting = (vote: string, quote: string): Behaviour =>
  ready(CHANGED_LINE, FILE, {
    votes: Array.from({ length: 9 }, (_, n) => ({ finding: `F${n + 1}`, vote, reason: "", path: FILE, quote })),
  });

const MOVES = {
  reject: voting("reject", CHANGED_LINE),
  rejectWithoutQuote: voting("reject", INVENTED),
  fixed: voting("fixed", CHANGED_LINE),
  lookUp: { reply: { status: "NEEDS_EVIDENCE", asks: [{ kind: "search", target: "items", reason: "" }] } },
  ready: ready(),
  readyWithoutQuote: ready(INVENTED),
  readyWithBlocker: ready(CHANGED_LINE, FILE, { findings: [finding()] }),
  readyWithAsk: ready(CHANGED_LINE, FILE, { asks: [{ kind: "other", target: "a benchmark", reason: "" }] }),
  objection: notReady(),
  lesserObjection: notReady(finding({ severity: "low", title: "A small thing" })),
  inventedObjection: notReady(finding({ quote: INVENTED, title: "An invented thing" })),
  ask: { reply: { status: "NEEDS_EVIDENCE", asks: [{ kind: "other", target: "a benchmark", reason: "" }] } },
  garbage: { reply: "READY!" },
  swapped: { ...ready(), model: "another-model" },
  cutOff: { ...ready(), ending: "cut_off" },
  refusal: { ...ready(), ending: "refusal" },
  closedEarly: { ...ready(), breakOff: "close" },
  dropped: { ...ready(), breakOff: "drop" },
  badKey: { status: 401 },
  busy: { status: 429 },
  down: { status: 500 },
  cancel: { ...ready(), breakOff: "hang" },
} satisfies Record<string, Behaviour>;

type Move = keyof typeof MOVES;
const TURNED_AWAY: Move[] = ["badKey", "busy", "down"];
const BLOCKERS: Move[] = ["objection", "readyWithBlocker"];

const CONTENT: Move[] = ["ready", "reject", "rejectWithoutQuote", "fixed"];

function standsAfter(moves: Move[], raising: Move[], withdrawing: Move[]): boolean {
  return (
    moves.findLastIndex((move) => raising.includes(move)) > moves.findLastIndex((move) => withdrawing.includes(move))
  );
}

/** Only its raiser takes a verified finding back, and only with a quote. */
const hasBlocker = (moves: Move[]): boolean => standsAfter(moves, BLOCKERS, ["reject"]);

/** What approval needs at the least. */
function mayApprove(played: Map<ApiPeerId, Move[]>, author: ApiPeerId | undefined): boolean {
  const all = PANEL.map((peer) => ({ peer, moves: played.get(peer) ?? [] }));
  const isSettled = (moves: Move[]): boolean => {
    const lastTaken = moves.findLast((move) => !TURNED_AWAY.includes(move));
    const objects = hasBlocker(moves) || standsAfter(moves, ["inventedObjection"], ["reject", "rejectWithoutQuote"]);
    return moves.length > 0 && !objects && (lastTaken === undefined || CONTENT.includes(lastTaken));
  };
  const approvers = all.filter(({ peer, moves }) => peer !== author && CONTENT.includes(moves.at(-1) as Move));
  return all.every(({ moves }) => isSettled(moves)) && approvers.length >= 2;
}

/** The most that a vendor could bill for a request: a token a byte, and all of the output. */
function worstTokens({ prompt }: Received): { input: number; output: number } {
  return { input: Buffer.byteLength(prompt), output: 1000 };
}

const move = fc.oneof(
  { arbitrary: fc.constantFrom<Move>("ready", "ready", "reject"), weight: 4 },
  { arbitrary: fc.constant<Move>("objection"), weight: 1 },
  { arbitrary: fc.constantFrom(...(Object.keys(MOVES) as Move[])), weight: 2 },
);
const scenario = fc.record({
  scripts: fc.array(fc.array(move, { minLength: 4, maxLength: 4 }), {
    minLength: PANEL.length,
    maxLength: PANEL.length,
  }),
  author: fc.option(fc.constantFrom(...PANEL), { nil: undefined, freq: 2 }),
  ceiling: fc.constantFrom(50, 50, 50, 0.03, 0.045),
  resume: fc.boolean(),
});

test("no sequence of replies, failures, cancels and resumes approves wrongly or passes the ceiling", async (t) => {
  const world = await World.withChange(t, PANEL);
  Object.assign(world.env, { CROSS_REVIEW_MAX_OUTPUT_TOKENS: "1000", CROSS_REVIEW_MAX_DAILY_COST_USD: "1000" });
  for (const part of ["OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK"]) {
    Object.assign(world.env, {
      [`CROSS_REVIEW_${part}_INPUT_USD_PER_MILLION`]: "1",
      [`CROSS_REVIEW_${part}_OUTPUT_USD_PER_MILLION`]: "2",
    });
  }
  const patch = world.repo.git("diff");
  const verdicts = new Set<string>();
  let scenarios = 0;

  await fc.assert(
    fc.asyncProperty(scenario, async ({ scripts, author, ceiling, resume }) => {
      const played = new Map<ApiPeerId, Move[]>();
      let billedMicros = 0;
      let id = "";
      const focus = `scenario ${scenarios++}.`;
      world.vendors.scripts.all = (request) => {
        // A request of a cancelled scenario can arrive late.
        if (!request.prompt.includes(focus)) return MOVES.down;
        const earlier = played.get(request.peer) ?? [];
        const next = scripts[PANEL.indexOf(request.peer)]?.[earlier.length] ?? "ready";
        played.set(request.peer, [...earlier, next]);
        if (next === "cancel") world.engine.cancel(id);
        if (TURNED_AWAY.includes(next)) return MOVES[next];
        const tokens = worstTokens(request);
        billedMicros += tokens.input + 2 * tokens.output;
        return { ...MOVES[next], tokens };
      };
      const started = await world.start({
        folder: world.folder,
        // Another patch each time, so that no finding is carried over.
        target: { kind: "patch", name: "p", bytes: Buffer.from(`${focus}\n${patch}`) },
        author,
        focus,
        maxCostUsd: ceiling,
      });
      id = started.id;
      let report = await started.done;
      const cancelled = report.state === "cancelled";
      if (resume && !cancelled) report = await world.resume(id, { maxCostUsd: ceiling });

      verdicts.add(report.verdict);
      assert.notEqual(report.state, "running");
      assert.ok(
        billedMicros <= Math.round(report.costUsd * 1e6) && report.costUsd <= ceiling,
        `billed ${billedMicros}, counted ${report.costUsd}`,
      );
      if (report.verdict === "approved") assert.ok(mayApprove(played, author), JSON.stringify([...played]));
      if (report.state === "cancelled" || ceiling < 1) return;
      const all = [...played.values()];
      if (all.some(hasBlocker)) assert.equal(report.verdict, "changes_requested", JSON.stringify([...played]));
      if (all.every((moves) => moves.length === 1) && mayApprove(played, author))
        assert.equal(report.verdict, "approved");
      if (report.verdict === "approved" && all.flat().includes("objection"))
        verdicts.add("approved after a withdrawal");
    }),
    { seed: 7, numRuns: 150 },
  );
  assert.equal(verdicts.size, 4);
});
