import { loadPricing } from "../budget/prices";
import { UserError } from "../errors";
import { PEER_IDS, PEERS, type PeerId } from "../peers/catalog";
import type { Network } from "../peers/network";
import type { Problem } from "../peers/problem";
import { remedy } from "../peers/remedy";
import { type Seat, seatFor } from "../peers/seats";
import { lookUp } from "../peers/send";
import { configPath } from "../settings/config-file";
import { NO_POLICY } from "../settings/policy";
import type { Settings } from "../settings/settings";
import { gitVersion } from "../subject/git";
import { maskKeys } from "../subject/secrets/masker";
import { formatUsd } from "../wording";
import type { Services } from "./host";
import { readBudget } from "./reading";

export interface Checkup {
  id: string;
  /** "unset" is a choice of the user's, not a fault. */
  state: "ok" | "problem" | "unset";
  message: string;
}

export interface PeerCheckup extends Checkup {
  id: PeerId;
  model: string;
  problems: Problem[];
}

export interface Diagnosis {
  /** At least one peer works, and nothing that is set up is at fault. */
  ok: boolean;
  peers: PeerCheckup[];
  setup: Checkup[];
}

/** Uses only the vendors' free model look-ups, and sends no code. */
export async function diagnoseSetup(services: Services): Promise<Diagnosis> {
  const settings = await services.settings();
  const [pricing, network] = await Promise.all([loadPricing(), services.network()]);
  const seats = PEER_IDS.map((peer) => seatFor(peer, settings, pricing, NO_POLICY));
  const peers = await Promise.all(seats.map((seat) => checkPeer(seat, settings, network)));
  const setup = await Promise.all([
    attempt("git", () => gitVersion(services.surroundings.git)),
    attempt(
      "store",
      () => `${formatUsd(readBudget(services).spentTodayUsd)} spent today; settings in ${configPath(services.dataDir)}`,
    ),
    ceilingCheck(settings),
  ]);
  const ok =
    peers.some(({ state }) => state === "ok") && [...peers, ...setup].every(({ state }) => state !== "problem");
  return { ok, peers, setup };
}

async function checkPeer(seat: Seat, settings: Settings, network: Network): Promise<PeerCheckup> {
  const { peer: id, model, barred, route } = seat;
  if (route.key === "")
    return { id, model, state: "unset", problems: [], message: `No key. Set ${PEERS[id].keyVariables[0]} to seat it.` };
  if (!settings.peers[id].enabled) return { id, model, state: "unset", problems: [], message: "Turned off." };

  const problems = barred ? [barred] : [];
  const line = { network, route, mask: (text: string) => maskKeys(text, settings.allKeys) };
  const listing = barred?.kind === "key" ? null : await lookUp(line, model);
  if (listing && "kind" in listing) problems.unshift(listing);
  else if (listing && !listing.found)
    problems.unshift({ kind: "model", message: `has no model ${model} for this key` });
  if (problems.length > 0) {
    const sentences = problems.map((problem) => `It ${problem.message}. ${remedy(id, problem) ?? ""}`.trim());
    return { id, model, state: "problem", problems, message: sentences.join(" ") };
  }

  const rates = seat.models[0]?.tariff.rates(0, new Date());
  const price = `${formatUsd(rates?.input ?? 0)} in and ${formatUsd(rates?.output ?? 0)} out per million tokens`;
  const retires =
    listing && "retiresAt" in listing && listing.retiresAt
      ? ` The model retires on ${listing.retiresAt.slice(0, 10)}.`
      : "";
  return { id, model, state: "ok", problems, message: `${seat.host} answers; ${price}.${retires}` };
}

async function attempt(id: string, check: () => string | Promise<string>): Promise<Checkup> {
  try {
    return { id, state: "ok", message: await check() };
  } catch (error) {
    if (error instanceof UserError) return { id, state: "problem", message: error.message };
    throw error;
  }
}

function ceilingCheck({ maxCostUsd }: Settings): Checkup {
  if (maxCostUsd !== null) return { id: "ceiling", state: "ok", message: `${formatUsd(maxCostUsd)} for one review` };
  return { id: "ceiling", state: "unset", message: "None yet. The first review asks; scripts pass --max-cost." };
}
