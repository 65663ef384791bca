// A peer keeps the answers to its look-ups in the next review, so that it need not pay a call to ask again.

import { sha256 } from "../../base/bytes";
import { evidenceFor, type Found, itemsOf } from "../../evidence/items";
import { isLookUp, type LookUpTools, MOST_LOOK_UPS, roomForLookUps } from "../../evidence/look-up-tools";
import type { Ask, Review } from "../../model/review";
import type { Seat } from "../../model/seat";
import { evidenceIdsOf } from "../shared/voting/briefing";
import { type PromptInput, partBytes, shardFinder, windowBytes } from "../shared/voting/prompt-input";

/** For the instructions, and the findings that the first round shows. */
const BESIDE_BYTES = 20_000;

interface Setting {
  last: Review;
  /** What its peers were given, and what they get now. */
  before: PromptInput;
  promptInput: PromptInput;
  seats: readonly Seat[];
  lookUps: LookUpTools;
}

/** What a review starts with, and the newest look-ups of the last one that still get the same answer. */
export async function withEarlierAnswers(
  start: { asks: Ask[]; evidence: Found[] },
  { last, before, promptInput, seats, lookUps }: Setting,
): Promise<{ asks: Ask[]; evidence: Found[] }> {
  const [asks, evidence] = [[...start.asks], [...start.evidence]];
  const shardOf = shardFinder(promptInput);
  const answers = new Map<string, ReturnType<LookUpTools["file"]>>();
  const kept: { ask: Ask; bytes: number }[] = [];
  for (const ask of last.asks.toReversed()) {
    const { peer, kind, target } = ask;
    const seat = seats.find((seated) => seated.peer === peer);
    const old = last.evidence.find(({ id }) => id === evidenceIdsOf([ask]).at(-1));
    if (!seat || !isLookUp(kind) || ask.state !== "satisfied" || old?.origin !== "repository") continue;
    const shard = shardOf(before.shards[ask.shard]?.paths[0] ?? "");
    const part = promptInput.shards[shard];
    const own = kept.filter((one) => one.ask.peer === peer && one.ask.shard === shard);
    const bytes = own.reduce((sum, one) => sum + one.bytes, 0);
    const isKept = own.some((one) => one.ask.kind === kind && one.ask.target === target);
    if (part === undefined || isKept || own.length === MOST_LOOK_UPS) continue;
    const promptBytes = partBytes(part) + BESIDE_BYTES + bytes;
    if (old.bytes > roomForLookUps({ bytes, promptBytes, windowBytes: windowBytes([seat]) })) continue;

    const name = `${kind} ${target}`;
    if (!answers.has(name)) answers.set(name, lookUps[kind](target));
    const found = await answers.get(name);
    if (!found || "declined" in found || sha256(found.text) !== old.sha256) continue;
    const { id } = evidenceFor(itemsOf(evidence), found, false);
    evidence.push({ ...found, forAll: false });
    const carried = { ...ask, id: `A${asks.length + 1}`, shard, carried: true, answers: [{ evidence: id }] };
    asks.push(carried);
    kept.push({ ask: carried, bytes: old.bytes });
  }
  return { asks, evidence };
}
