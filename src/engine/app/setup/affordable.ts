// A ceiling that is too low for the panel, and the panel that would fit under it.

import { UserError } from "../../base/errors";
import { formatUsd, listed } from "../../base/format";
import { toWholeCentsUsd } from "../../base/money";
import { apiPartsOf, type PeerId } from "../../model/catalog";
import type { PeerDirectory } from "../../peers/directory";
import { type CallCosts, estimateCall, moneyToBegin, NO_COSTS } from "../../peers/estimate";
import { proposedModels } from "../../peers/other-model";
import type { AnyRequest } from "../../protocols";
import type { Plan } from "../../protocols/shared/plan";
import type { Services } from "../host";
import { prepare } from "../reviews/prepare";
import type { PreparedReview } from "../reviews/prepared";
import { removalNotices } from "./seating";

/** The instructions alone take more. */
const SMALLEST_PROMPT_BYTES = 4000;
/** After the first round, a usual review has one for look-ups and one for votes. */
const LATER_ROUNDS = 2;

export interface PanelOffer {
  peers: PeerId[];
  /** It stands in for the user's whole panel, and not for the few that an opinion, a spec or `--peers` seats. */
  canBeSaved: boolean;
  /** The same request, before that panel. */
  prepared: PreparedReview;
  /** Its models and figures, in a sentence. */
  text: string;
}

/** Null if the review would begin under this ceiling. */
export function whyCeilingIsTooLow(plan: Plan, ceilingUsd: number | null = plan.ceilingUsd): string | null {
  const least = plan.leastCeilingUsd;
  if (ceilingUsd === null || ceilingUsd >= least || plan.storedAnswer !== null) return null;
  return `A ceiling of ${formatUsd(ceilingUsd)} cannot start this review. Its worst case takes ${formatUsd(least)}, though ${usualCost(plan)}.`;
}

function usualCost({ pipeline, usualUsd }: Plan): string {
  return `${pipeline ? "all stages" : "a round"} should cost about ${formatUsd(pipeline?.usualUsd ?? usualUsd)}`;
}

/** Under a lower ceiling, the user's panel could not review even one line. */
export async function leastCeilingUsd(services: Services): Promise<number> {
  const directory = await services.directory();
  const panel = (directory.settings.panel ?? directory.byDefault()).filter((peer) => directory.knows(peer));
  const calls = panel.map((peer) => costsOf(directory, peer, SMALLEST_PROMPT_BYTES));
  return toWholeCentsUsd(moneyToBegin(calls, "least"));
}

/**
 * The panel nearest to the plan's that should finish under this ceiling, or else one that can begin. Null if there is
 * none, and for an agent, which may not choose reviewers.
 */
export async function affordablePanel(
  services: Services,
  request: AnyRequest,
  plan: Plan,
  ceilingUsd: number,
): Promise<PanelOffer | null> {
  if (services.shellAgent !== null || request.byAgent) return null;
  const directory = await services.directory();
  const usersPanel = directory.settings.panel ?? directory.byDefault();
  const canBeSaved =
    plan.peers
      .map(({ id }) => id)
      .sort()
      .join() === usersPanel.toSorted().join();
  let offer: PanelOffer | null = null;
  // A panel that is named gets no notice about the saved one.
  const notices = removalNotices(directory);
  const first = { ...plan, warnings: plan.warnings.filter((warning) => !notices.includes(warning)) };
  for (let current = first; ; ) {
    const prepared = await oneStepCheaper(services, directory, request, current);
    if (prepared === null) return offer;
    current = prepared.plan;
    if (whyCeilingIsTooLow(current, ceilingUsd) !== null) continue;
    const { peers, leastCeilingUsd: least, pipeline, usualUsd } = current;
    offer = {
      peers: peers.map(({ id }) => id),
      canBeSaved,
      prepared,
      text: `With ${listed(peers.map(({ model }) => model))} it fits: the worst case takes ${formatUsd(least)}, and ${usualCost(current)}.`,
    };
    if (least + (pipeline?.usualUsd ?? LATER_ROUNDS * usualUsd) <= ceilingUsd) return offer;
  }
}

/** The dearest peer that can give way takes a cheaper model, or else leaves. */
async function oneStepCheaper(
  services: Services,
  directory: PeerDirectory,
  request: AnyRequest,
  plan: Plan,
): Promise<PreparedReview | null> {
  const bytes = Math.max(...plan.peers.map(({ promptBytes, calls }) => promptBytes / Math.max(1, calls)));
  const leastOf = (peer: PeerId): number => costsOf(directory, peer, bytes).least;
  const panel = plan.peers.map(({ id }) => id);
  for (const dear of panel.filter((peer) => leastOf(peer) > 0).sort((a, b) => leastOf(b) - leastOf(a))) {
    const key = apiPartsOf(dear)?.key;
    const cheaper = (key ? proposedModels(key).map((model) => `${key}:${model}`) : [])
      .filter((peer) => leastOf(peer) < leastOf(dear) && !panel.includes(peer))
      .slice(0, 1);
    const peers = panel.flatMap((peer) => (peer === dear ? cheaper : peer));
    const prepared = peers.length === 0 ? null : await preparedIfPossible(services, { ...request, peers });
    // The repository may require that peer, and a warning more says that the panel could no longer approve.
    const isAsGood = (next: Plan): boolean =>
      next.cannotStart === null &&
      next.warnings.length <= plan.warnings.length &&
      next.peers.every(({ id }) => peers.includes(id));
    if (prepared && isAsGood(prepared.plan)) return prepared;
  }
  return null;
}

async function preparedIfPossible(services: Services, request: AnyRequest): Promise<PreparedReview | null> {
  try {
    return await prepare(services, request);
  } catch (error) {
    if (error instanceof UserError) return null;
    throw error;
  }
}

function costsOf(directory: PeerDirectory, name: PeerId, bytes: number): CallCosts {
  const peer = directory.find(name);
  const [model] = peer.unavailable ? [] : peer.models;
  return model ? estimateCall(peer, model, bytes, directory.settings.timeoutMs) : NO_COSTS;
}
