import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import type { ApiPeerId } from "../../src/engine";
import {
  leaves,
  refine,
  revises,
  TEXT_PATH,
  type Turn,
  textOnDisk,
  turnOf,
  votes,
  worldWithText,
} from "../support/drafts";
import type { Behaviour } from "../support/vendors";

const PEERS: ApiPeerId[] = ["codex", "claude", "gemini", "grok"];
/** The lead keeps revising, and one voter objects to every version. */
const NEVER_CONTENT = [[5, 5, 5], [2, 2, 2, 2], [9], [9]];
const line = (version: number): string => `This is version ${version} of the rule.`;
const versionIn = (text: string): number => Number(/version (\d+)/.exec(text)?.[1]);

/** Scripted peers that act on a list of dice, and a record of what they said that owes nothing to the engine. */
class Table {
  /** Each peer's last word on each version: whether it let it pass. */
  readonly words = new Map<string, boolean>();
  /** Peers with an objection that they have not taken back. */
  readonly objectors = new Set<string>();
  readonly revisers = new Set<string>();
  private readonly thrown = new Map<string, number>();

  constructor(private readonly dice: number[][]) {}

  answer(turn: Turn): Behaviour {
    const { peer, text, writes } = turn;
    const nth = this.thrown.get(peer) ?? 0;
    this.thrown.set(peer, nth + 1);
    const die = this.dice[PEERS.indexOf(peer)]?.[nth] ?? 9;
    if (die === 0) return { status: 401 };
    if (die === 1) return { reply: "No JSON today." };
    const version = versionIn(text);
    const objects = die < 5;
    const hasWork = turn.findings.length > 0 && die < 9;
    this.words.set(`${peer} ${version}`, !(objects || (writes && hasWork)));
    if (writes) {
      if (!objects && !hasWork) return leaves(turn);
      this.revisers.add(peer);
      // Few versions, so that earlier ones come back.
      return revises({ quote: line(version), replacement: line((version + 1 + (die % 2)) % 3) });
    }
    if (objects) {
      this.objectors.add(peer);
      return votes(turn, "uphold", [{ title: `${peer} doubts the rule`, quote: line(version) }]);
    }
    const isAskedAboutOwn = turn.findings.some(({ isOwn }) => isOwn);
    if (isAskedAboutOwn) this.objectors.delete(peer);
    return votes(turn, die % 2 === 0 ? "fixed" : "reject");
  }
}

test("an approval always means that two vendors besides the author's and the lead's passed exactly the file's text", async (t) => {
  const world = await worldWithText(t, undefined, { peers: PEERS });
  const outcomes = new Set<string>();
  const dice = fc.array(fc.array(fc.nat(9), { minLength: 1, maxLength: 5 }), { minLength: 4, maxLength: 4 });
  const mode = fc.constantFrom("ship", "circular");
  await fc.assert(
    fc.asyncProperty(dice, mode, fc.constantFrom("none", "grok"), async (thrown, mode, author) => {
      const table = new Table(thrown);
      world.vendors.scripts.all = (call) => table.answer(turnOf(call));
      world.repo.write({ [TEXT_PATH]: `# The one rule\n\n${line(0)}\n` });
      const first = await refine(world, { mode, author, maxRounds: mode === "ship" ? 2 : 7 });
      const last = first.drafting?.verified
        ? first
        : await world.resume(first.id, { maxRounds: mode === "ship" ? 3 : 9 });
      // Accepting what is not unanimous must not make it so.
      const { verdict, stale } = last.drafting?.diff ? await world.engine.acceptEdits(last.id) : last;
      outcomes.add(`${mode} ${verdict === "approved"} ${table.revisers.size > 0}`);
      if (verdict !== "approved") return assert.ok(last.nextSteps.length > 0, last.reasons.join());

      const version = versionIn(textOnDisk(world));
      const others = PEERS.filter((peer) => peer !== author && (mode === "circular" || !table.revisers.has(peer)));
      const words = others.map((peer) => table.words.get(`${peer} ${version}`));
      assert.ok(words.filter(Boolean).length >= 2 && !words.includes(false));
      assert.deepEqual([stale, [...table.objectors]], [false, []]);
    }),
    { seed: 8, numRuns: 17, examples: [[NEVER_CONTENT, "ship", "none"]] },
  );
  for (const mode of ["ship", "circular"])
    for (const isApproved of [true, false]) assert.ok(outcomes.has(`${mode} ${isApproved} true`), [...outcomes].join());
});
