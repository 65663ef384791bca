import { UserError } from "../../base/errors";
import { formatUsd } from "../../base/format";
import { isApiPeer, isOpenRouterPeer, PEER_IDS, PEERS, type PeerId } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import { remedy } from "../../model/remedy";
import { isSubscription } from "../../model/seat";
import type { Network } from "../../peers/network";
import { withOtherModel } from "../../peers/other-model";
import type { Peer } from "../../peers/routes/peer";
import { lookUp } from "../../peers/send";
import type { Settings } from "../../settings/settings";
import { gitVersion } from "../../subject/git";
import { maskKeys } from "../../subject/secrets/masker";
import { checkOpenRouter } from "../add-reviewer/openrouter-offer";
import type { Services } from "../host";
import { readBudget } from "../reviews/reading";
import { panelChecks } from "./seating";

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
  vendor: string | null;
  hasKey: boolean;
  ms: number;
}

export interface Diagnosis {
  /** At least one peer works, and nothing that is set up is at fault. */
  ok: boolean;
  peers: PeerCheckup[];
  setup: Checkup[];
}

/** Uses only the vendors' free model look-ups, and sends no code. */
export async function diagnoseSetup(services: Services): Promise<Diagnosis> {
  const [directory, network] = await Promise.all([services.directory(), services.network()]);
  const { settings } = directory;
  const routerProblem = settings.panel?.some(isOpenRouterPeer) ? await checkOpenRouter(settings, network) : null;
  // A subscription that the user has not chosen is not so much as started.
  const ids = new Set([...PEER_IDS, ...directory.byDefault(), ...(settings.panel ?? [])]);
  const seats = [...ids]
    .filter((peer) => directory.knows(peer))
    .map((peer) => {
      const seat = directory.find(peer);
      return isOpenRouterPeer(peer) ? { ...seat, route: null, unavailable: routerProblem ?? seat.unavailable } : seat;
    });
  const peers = await Promise.all(
    seats.map(async (seat) => {
      const startedAt = Date.now();
      const checkup = await checkPeer(seat, settings, network);
      return { ...checkup, vendor: seat.vendor, hasKey: seat.unavailable?.kind !== "key", ms: Date.now() - startedAt };
    }),
  );
  const setup = await Promise.all([
    attempt("git", () => gitVersion(services.environment.git)),
    attempt(
      "store",
      () => `${formatUsd(readBudget(services).spentTodayUsd)} spent today; settings in ${services.configFile}`,
    ),
    ceilingCheck(settings),
    ...openRouterCheck(settings),
    ...panelChecks(directory),
    ...ignoredCheck(settings),
  ]);
  const ok =
    peers.some(({ state }) => state === "ok") && [...peers, ...setup].every(({ state }) => state !== "problem");
  return { ok, peers, setup };
}

async function checkPeer(
  seat: Peer,
  settings: Settings,
  network: Network,
): Promise<Omit<PeerCheckup, "vendor" | "hasKey" | "ms">> {
  const { peer: id, model, unavailable, route } = seat;
  if (isApiPeer(id) && !settings.panel?.includes(id)) {
    const { key, enabled } = settings.peers[id];
    const message =
      key === null
        ? `No key. Set ${PEERS[id].keyVariables[0]} to ${settings.panel ? "use" : "seat"} it.`
        : "Turned off.";
    if (key === null || !enabled) return { id, model, state: "unset", problems: [], message };
  }

  const problems = unavailable ? [unavailable] : [];
  const mask = (text: string): string => maskKeys(text, settings.allKeys);
  const listing = route === null || unavailable?.kind === "key" ? null : await lookUp({ network, route, mask }, model);
  if (listing && "kind" in listing) problems.unshift(listing);
  else if (listing && !listing.found)
    problems.unshift({ kind: "model", message: `has no model ${model} for this key` });
  if (problems.length > 0) {
    const offered = await Promise.all(problems.map((problem) => withOtherModel(problem, seat, { network, mask })));
    const sentences = offered.map((problem) => `It ${problem.message}. ${remedy(id, problem) ?? ""}`.trim());
    return { id, model, state: "problem", problems, message: sentences.join(" ") };
  }

  if (isSubscription(seat))
    return {
      id,
      model,
      state: "ok",
      problems,
      message: `Ready, as far as can be told without a call to ${seat.host}.`,
    };
  const rates = seat.models[0]?.tariff.rates(0, new Date());
  const price = `${formatUsd(rates?.input ?? 0)} in and ${formatUsd(rates?.output ?? 0)} out per million tokens`;
  const retires =
    listing && "retiresAt" in listing && listing.retiresAt
      ? ` The model retires on ${listing.retiresAt.slice(0, 10)}.`
      : "";
  const message = `${seat.host} answers; ${price}.${retires}${notesOnRates(seat, settings)}`;
  return { id, model, state: "ok", problems, message };
}

/** What the user has set, and is not in use. */
function notesOnRates({ peer, model, models }: Peer, { peers, peerRates }: Settings): string {
  if (!isApiPeer(peer)) return "";
  const others = peerRates.filter((own) => own.peer === peer && own.model.toLowerCase() !== model.toLowerCase());
  const unpriced = peers[peer].fallbackModels.filter((fallback) => !models.some(({ name }) => name === fallback));
  return [
    ...others.map((own) => ` Your own rates were set with ${own.model}, and count for that model alone.`),
    ...unpriced.map((name) => ` The fallback ${name} has no known price, and is not called.`),
  ].join("");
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

function openRouterCheck({ openRouter, panel }: Settings): Checkup[] {
  const message = "Its key is set, and seats nobody until you choose its panel among the reviewers.";
  return openRouter.key === null || panel?.some(isOpenRouterPeer)
    ? []
    : [{ id: "openrouter", state: "unset", message }];
}

function ignoredCheck({ ignored }: Settings): Checkup[] {
  return ignored.length === 0
    ? []
    : [{ id: "ignored", state: "unset", message: `These have no meaning here: ${ignored.join(", ")}.` }];
}
