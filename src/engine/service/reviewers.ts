import { estimateCall } from "../budget/estimate";
import { toUsd } from "../budget/money";
import { UserError } from "../errors";
import { type ApiPeerId, isApiPeer, isExperimental, PEERS, type PeerId } from "../peers/catalog";
import { isSameModel } from "../peers/models";
import type { Network } from "../peers/network";
import type { Roster } from "../peers/roster";
import { apiOffer } from "../peers/routes/api";
import { isSubscription, type Offer, type RouteKind } from "../peers/routes/offer";
import { listModels } from "../peers/send";
import { strongestOfEachVendor } from "../peers/strength";
import { readConfig, writeConfig } from "../settings/config-file";
import { type OwnRates, type PeerRates, RATE_KINDS } from "../settings/rates";
import { maskKeys } from "../subject/secrets/masker";
import type { Services } from "./host";

/** Estimates are for one round on a diff of this size. */
const USUAL_PROMPT_BYTES = 50_000;
const NOT_FOR_REVIEW =
  /embed|whisper|tts|audio|realtime|transcribe|image|imagen|dall-e|moderation|veo|sora|search|live|voice|davinci|babbage|aqa/i;

/** One model that the user could seat. */
export interface Reviewer {
  peer: PeerId;
  model: string;
  kind: RouteKind;
  vendor: string | null;
  /** USD per million tokens; null if unknown, and for a subscription. */
  rates: { input: number; output: number } | null;
  subscription: boolean;
  usualUsd: number;
  retiresAt: string | null;
  experimental: boolean;
  /** It is on the panel now. */
  seated: boolean;
}

export interface Preset {
  name: "cheap" | "thorough";
  reviewers: Reviewer[];
  usualUsd: number;
  subscriptionCalls: number;
}

export interface Reviewers {
  reviewers: Reviewer[];
  presets: Preset[];
  /** Keys whose models could not be listed. */
  problems: string[];
}

export interface Choice {
  peer: PeerId;
  model?: string;
  rates?: { input: number; output: number };
}

function describe(offer: Offer, roster: Roster, retiresAt: string | null = null): Reviewer {
  const { peer, model, kind, vendor } = offer;
  const priced = offer.models.find(({ name }) => name === model);
  const { panel, peers, timeoutMs } = roster.settings;
  const rates = priced && !isSubscription(offer) ? priced.tariff.rates(0, new Date()) : null;
  return {
    peer,
    model,
    kind,
    vendor,
    rates: rates && { input: rates.input, output: rates.output },
    subscription: isSubscription(offer),
    usualUsd: priced ? toUsd(estimateCall(offer, priced, USUAL_PROMPT_BYTES, timeoutMs).usual) : 0,
    retiresAt,
    experimental: isExperimental(peer),
    seated: (panel ?? roster.byDefault()).includes(peer) && (!isApiPeer(peer) || peers[peer].model === model),
  };
}

/** The user's own window is for the model that they have now. */
function withModel({ settings, pricing }: Roster, peer: ApiPeerId, model: string): Offer {
  const own = settings.peers[peer];
  const other = model === own.model ? own : { ...own, model, contextTokens: null };
  return apiOffer(peer, { ...settings, peers: { ...settings.peers, [peer]: other } }, pricing);
}

async function modelsOfKey(
  roster: Roster,
  offer: Offer,
  peer: ApiPeerId,
  network: Network,
): Promise<{ reviewers: Reviewer[]; problem: string | null }> {
  const mask = (text: string): string => maskKeys(text, roster.settings.allKeys);
  const listed =
    offer.route && offer.barred?.kind !== "key"
      ? await listModels({ network, route: offer.route, mask })
      : (offer.barred ?? []);
  if (!Array.isArray(listed)) return { reviewers: [describe(offer, roster)], problem: `${peer} ${listed.message}.` };
  const others = listed.filter(({ id }) => id !== offer.model && !NOT_FOR_REVIEW.test(id));
  const own = describe(offer, roster, listed.find(({ id }) => isSameModel(offer.model, id))?.retiresAt);
  return {
    reviewers: [own, ...others.map(({ id, retiresAt }) => describe(withModel(roster, peer, id), roster, retiresAt))],
    problem: null,
  };
}

/** Asks each vendor that has a key for its models, which costs nothing. */
export async function listReviewers(services: Services): Promise<Reviewers> {
  const [roster, network] = await Promise.all([services.roster(), services.network()]);
  const offers = roster.available();
  const lists = await Promise.all(
    offers.map((offer) =>
      isApiPeer(offer.peer)
        ? modelsOfKey(roster, offer, offer.peer, network)
        : { reviewers: [describe(offer, roster)], problem: null },
    ),
  );
  const reviewers = lists.flatMap((list) => list.reviewers);
  const usable = offers.filter((_, index) => lists[index]?.problem === null);
  return {
    reviewers,
    presets: presetsFrom(reviewers, strongestOfEachVendor(usable), roster),
    problems: lists.flatMap(({ problem }) => problem ?? []),
  };
}

/** Thorough is one strong model of every vendor. Cheap is the two cheapest that can approve together. */
function presetsFrom(reviewers: Reviewer[], strongest: Offer[], { settings: { author } }: Roster): Preset[] {
  const find = (peer: PeerId, model: string): Reviewer | undefined =>
    reviewers.find((one) => one.peer === peer && one.model === model && (one.subscription || one.rates !== null));
  const pick = (which: "defaultModel" | "cheapModel"): Reviewer[] =>
    strongest.flatMap(
      ({ peer, model }) => (isApiPeer(peer) ? find(peer, PEERS[peer][which]) : undefined) ?? find(peer, model) ?? [],
    );
  const cheap = pick("cheapModel")
    .filter(({ vendor }) => author === "none" || vendor !== PEERS[author].vendor)
    .sort((a, b) => a.usualUsd - b.usualUsd)
    .slice(0, 2);
  const preset = (name: Preset["name"], members: Reviewer[]): Preset => ({
    name,
    reviewers: members,
    usualUsd: members.reduce((sum, { usualUsd }) => sum + usualUsd, 0),
    subscriptionCalls: members.filter(({ subscription }) => subscription).length,
  });
  return [preset("cheap", cheap), preset("thorough", pick("defaultModel"))].filter(
    ({ reviewers }) => reviewers.length > 0,
  );
}

/** The strongest editor model of each vendor; else the agent CLIs that are installed. It calls nobody. */
export async function proposeSubscriptions(services: Services): Promise<Reviewer[]> {
  const roster = await services.roster();
  return strongestOfEachVendor(roster.available().filter(isSubscription)).map((offer) => describe(offer, roster));
}

/** Saves a panel in config.json. What only the editor has, its models and its endpoints, it keeps in its own settings. */
export async function saveReviewers(services: Services, choices: readonly Choice[]): Promise<void> {
  const roster = await services.roster();
  const { configFile } = services;
  const { endpoints, endpointsHome, peerRates } = roster.settings;
  const twice = choices.find(({ peer }, index) => choices.findIndex((other) => other.peer === peer) !== index);
  if (twice) throw new UserError(`${twice.peer} is chosen twice, and a peer has one model. Choose one.`);
  const offers = choices.map(({ peer }) => roster.offer(peer));
  const priced = choices.find(({ rates }, index) => rates && offers[index]?.kind === "endpoint");
  if (priced && endpointsHome === "variable")
    throw new UserError(
      `${priced.peer} is listed in CROSS_REVIEW_ENDPOINTS, so its price belongs there. Add "input_per_million" and "output_per_million" to it.`,
    );
  const writeRates = (key: (string | number)[], rates: OwnRates = {}): void => {
    for (const [kind, rate] of Object.entries(rates)) writeConfig(configFile, [...key, `${kind}_per_million`], rate);
  };
  const isEditors = ({ kind }: Offer): boolean =>
    kind === "editor" || (kind === "endpoint" && endpointsHome === "editor");

  for (const [index, { peer, model, rates }] of choices.entries()) {
    const offer = offers[index] as Offer;
    if (isEditors(offer)) continue;
    if (offer.kind === "endpoint") {
      writeRates(["endpoints", endpoints.findIndex(({ name }) => name === peer)], rates);
      continue;
    }
    if (model !== undefined && model !== offer.model) {
      // Beside another model's name, the peer's rates would read as that model's.
      const old = peerRates.find((own) => own.peer === peer && own.layer === "config");
      if (old) {
        writeRates(["model_cost_rates", peer, old.model], { ...old.rates, ...ratesInFile(configFile, old) });
        writeConfig(configFile, ["cost_rates", peer], undefined);
      }
      writeConfig(configFile, ["models", peer], model);
    }
    if (offer.kind === "api") writeRates(["model_cost_rates", peer, model ?? offer.model], rates);
  }
  if (!offers.some(isEditors))
    writeConfig(
      configFile,
      ["peers"],
      offers.map(({ peer }) => peer),
    );
}

/** Those that config.json has under the model's own name. */
function ratesInFile(configFile: string, { peer, model }: PeerRates): OwnRates {
  const config = readConfig(configFile);
  const rates = RATE_KINDS.map((kind) => [
    kind,
    config.get(`model_cost_rates.${peer}.${model}.${kind}_per_million`.toLowerCase()),
  ]);
  return Object.fromEntries(rates.filter(([, rate]) => rate !== undefined));
}

export interface PeerState {
  peer: PeerId;
  model: string;
  /** Why it cannot be called. */
  problem: string | null;
  /** What went wrong when it was last called. */
  lastProblem: string | null;
}

/** The panel that the user's settings give. It calls nobody. */
export async function panelStates(services: Services): Promise<PeerState[]> {
  const roster = await services.roster();
  const [last] = services.hasStore ? services.store.summaries(1) : [];
  return (roster.settings.panel ?? roster.byDefault()).map((peer) => {
    const { model, barred } = roster.offer(peer);
    const lastProblem = last?.problems?.[peer];
    return {
      peer,
      model,
      problem: barred?.message ?? null,
      lastProblem: lastProblem ? `last call failed (${lastProblem.replace("_", " ")})` : null,
    };
  });
}
