// Three vendors on one key, for a dollar a review.

import { fromUsd } from "../../base/money";
import { type ApiPeerId, PEERS, UNKNOWN_MODEL } from "../../model/catalog";
import { findPeer, isSameModel, traitsOf } from "../../model/model-names";
import { type CallCosts, estimateCall, moneyToBegin, NO_COSTS } from "../estimate";
import { proposedModels } from "../other-model";
import type { Peer } from "../routes/peer";
import { strongestOfEachVendor } from "../strength";

const SEATS = 3;
/** xAI is last, since no limit bounds what its reasoning costs. */
const VENDORS = ["OpenAI", "Anthropic", "Google", "DeepSeek", "Moonshot", "Alibaba", "Mistral", "Meta", "xAI"];
const CEILING = fromUsd(1);
const PROMPT_BYTES = 50_000;
/** One for look-ups, and one for votes. */
const LATER_ROUNDS = 2;

/** The best model of each of three vendors, with the dearest stepping down until a review should finish. */
export function panelOf(all: readonly Peer[], author: ApiPeerId | "none"): Peer[] {
  const ladders = VENDORS.filter((vendor) => author === "none" || vendor !== PEERS[author].vendor)
    .map((vendor) => bestFirst(all.filter((peer) => peer.vendor === vendor)))
    .filter((ladder) => ladder.length > 0)
    .slice(0, SEATS);
  for (;;) {
    const calls = ladders.map(([peer]) => costsOf(peer));
    const usual = calls.reduce((sum, call) => sum + call.usual, 0);
    const [dearest] = ladders
      .filter((ladder) => ladder.length > 1)
      .sort(([a], [b]) => costsOf(b).least - costsOf(a).least);
    if (dearest === undefined || moneyToBegin(calls, "least") + LATER_ROUNDS * usual <= CEILING)
      return ladders.flatMap((ladder) => ladder.slice(0, 1));
    dearest.shift();
  }
}

/** One vendor's models, each cheaper than the last: those that we would seat on its own key, then the strongest. */
function bestFirst(models: Peer[]): Peer[] {
  const own = findPeer(models[0]?.vendor ?? "");
  const ranked = (own ? proposedModels(own) : []).flatMap(
    (name) => models.find(({ model }) => isSameModel(name, model)) ?? [],
  );
  const known = models.filter(({ model }) => traitsOf(model) !== UNKNOWN_MODEL);
  const rest = new Set(known.length > 0 ? known : models);
  for (let [best] = strongestOfEachVendor([...rest]); best; [best] = strongestOfEachVendor([...rest])) {
    ranked.push(best);
    rest.delete(best);
  }
  const ladder: Peer[] = [];
  for (const peer of ranked)
    if (ladder.length === 0 || costsOf(peer).least < costsOf(ladder.at(-1)).least) ladder.push(peer);
  return ladder;
}

function costsOf(peer: Peer | undefined): CallCosts {
  return peer?.models[0] ? estimateCall(peer, peer.models[0], PROMPT_BYTES, 0) : NO_COSTS;
}
