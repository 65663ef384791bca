import { UserError } from "../../base/errors";
import { toUsd } from "../../base/money";
import {
  type ApiPeerId,
  apiPartsOf,
  isApiPeer,
  isExperimental,
  isOpenRouterPeer,
  PEER_IDS,
  PEERS,
  type PeerId,
} from "../../model/catalog";
import { isSameModel } from "../../model/model-names";
import { isSubscription, type RouteKind } from "../../model/seat";
import type { PeerDirectory } from "../../peers/directory";
import { estimateCall } from "../../peers/estimate";
import type { Network } from "../../peers/network";
import { proposedModels } from "../../peers/other-model";
import type { Tariff } from "../../peers/prices";
import { priceEntryOf } from "../../peers/routes/editor";
import type { Peer } from "../../peers/routes/peer";
import { listModels } from "../../peers/send";
import { strongestOfEachVendor } from "../../peers/strength";
import { lackOfVendors, type VendorRule } from "../../protocols/shared/gate/vendors";
import { readConfig, writeConfig } from "../../settings/config-file";
import { type OwnRates, type PeerRates, RATE_KINDS } from "../../settings/rates";
import { maskKeys } from "../../subject/secrets/masker";
import { openRouterOffer } from "../add-reviewer/openrouter-offer";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";

/** Estimates are for one round on a diff of this size. */
const USUAL_PROMPT_BYTES = 50_000;
const NOT_FOR_REVIEW =
  /embed|whisper|tts|audio|realtime|transcribe|image|imagen|dall-e|moderation|veo|sora|search|live|voice|davinci|babbage|aqa/i;

/** One model that the user could seat. */
export interface PeerListing {
  peer: PeerId;
  model: string;
  kind: RouteKind;
  vendor: string | null;
  /** USD per million tokens; null if unknown, and for a subscription. */
  rates: { input: number; output: number } | null;
  subscription: boolean;
  usualUsd: number;
  /** Where a subscription bills by the token: the maker's rates, and what they make of a round. No ceiling counts these. */
  credits: { input: number; output: number; usualUsd: number } | null;
  retiresAt: string | null;
  experimental: boolean;
  /** It is on the panel now. */
  seated: boolean;
}

export interface Preset {
  name: "openrouter" | "cheap" | "thorough";
  reviewers: PeerListing[];
  usualUsd: number;
  subscriptionCalls: number;
  canApprove: boolean;
}

export interface Reviewers {
  reviewers: PeerListing[];
  presets: Preset[];
  /** Keys whose models could not be listed. */
  problems: string[];
}

export interface Choice {
  peer: PeerId;
  model?: string;
  rates?: { input: number; output: number };
}

export function describe(
  candidate: Peer,
  directory: PeerDirectory,
  retiresAt: string | null = null,
  promptBytes = USUAL_PROMPT_BYTES,
): PeerListing {
  const { peer, model, kind, vendor } = candidate;
  const priced = candidate.models.find(({ name }) => name === model);
  const { panel, peers, timeoutMs } = directory.settings;
  const at = (tariff: Tariff | undefined): PeerListing["credits"] => {
    if (priced === undefined || tariff === undefined) return null;
    const { input, output } = tariff.rates(0, new Date());
    const { usual } = estimateCall(candidate, { ...priced, tariff }, promptBytes, timeoutMs);
    return { input, output, usualUsd: toUsd(usual) };
  };
  const money = isSubscription(candidate) ? null : at(priced?.tariff);
  return {
    peer,
    model,
    kind,
    vendor,
    rates: money && { input: money.input, output: money.output },
    subscription: isSubscription(candidate),
    usualUsd: money?.usualUsd ?? 0,
    credits: at(priced?.creditTariff),
    retiresAt,
    experimental: isExperimental(peer),
    seated: (panel ?? directory.byDefault()).some(
      (name) => name === `${peer}:${model}` || (name === peer && (!isApiPeer(peer) || peers[peer].model === model)),
    ),
  };
}

async function modelsOfKey(
  directory: PeerDirectory,
  candidate: Peer,
  peer: ApiPeerId,
  network: Network,
): Promise<{ reviewers: PeerListing[]; problem: string | null; unlisted?: PeerListing }> {
  const mask = (text: string): string => maskKeys(text, directory.settings.allKeys);
  const listed =
    candidate.route && candidate.unavailable?.kind !== "key"
      ? await listModels({ network, route: candidate.route, mask })
      : (candidate.unavailable ?? []);
  if (!Array.isArray(listed))
    return { reviewers: [describe(candidate, directory)], problem: `${peer} ${listed.message}.` };
  const others = listed.filter(
    ({ id }) => id !== candidate.model && !NOT_FOR_REVIEW.test(id) && apiPartsOf(`${peer}:${id}`),
  );
  const ownEntry = listed.find(({ id }) => isSameModel(candidate.model, id));
  const own = describe(candidate, directory, ownEntry?.retiresAt);
  return {
    unlisted: ownEntry ? undefined : own,
    reviewers: [
      own,
      ...others.map(({ id, retiresAt }) =>
        describe({ ...directory.find(`${peer}:${id}`), peer }, directory, retiresAt),
      ),
    ],
    problem: null,
  };
}

/** Asks each vendor that has a key for its models, which costs nothing. */
export async function listReviewers(services: Services): Promise<Reviewers> {
  // It renews the list that the directory reads.
  const offer = await openRouterOffer(services);
  const [directory, network] = await Promise.all([services.directory(), services.network()]);
  const candidates = directory.available().filter(({ peer }) => !(offer?.problem && isOpenRouterPeer(peer)));
  const lists = await Promise.all(
    candidates.map((candidate) =>
      isApiPeer(candidate.peer)
        ? modelsOfKey(directory, candidate, candidate.peer, network)
        : { reviewers: [describe(candidate, directory)], problem: null, unlisted: undefined },
    ),
  );
  const reviewers = lists.flatMap((list) => list.reviewers);
  const usable = candidates.filter((_, index) => lists[index]?.problem === null);
  const listed = reviewers.filter((reviewer) => !lists.some(({ unlisted }) => unlisted === reviewer));
  const author = services.defaultAuthor;
  const rule = { author: author === "none" ? null : author, independentVendors: directory.settings.independentVendors };
  const described = (peers: Peer[] = []): PeerListing[] => peers.map((peer) => describe(peer, directory));
  const panels = {
    openrouter: described(offer?.panel),
    ...panelsFrom(listed, strongestOfEachVendor(usable), directory, rule),
  };
  const presets = Object.entries(panels).map(([name, members]) => presetOf(name as Preset["name"], members, rule));
  return {
    reviewers: [
      ...reviewers.filter(({ peer }) => !isOpenRouterPeer(peer)),
      ...described(offer?.all).sort((a, b) => a.model.localeCompare(b.model)),
    ],
    // With that key alone, the thorough panel would be OpenRouter's once more.
    presets: presets.filter(({ name, reviewers: members }) =>
      members.some(({ peer }) => name !== "thorough" || !isOpenRouterPeer(peer)),
    ),
    problems: [offer, ...lists].flatMap((list) => list?.problem ?? []),
  };
}

function canApprove(members: PeerListing[], rule: VendorRule): boolean {
  return (
    lackOfVendors(
      members.map(({ vendor }) => vendor),
      rule,
    ) === null
  );
}

function presetOf(name: Preset["name"], reviewers: PeerListing[], rule: VendorRule): Preset {
  return {
    name,
    reviewers,
    usualUsd: reviewers.reduce((sum, { usualUsd }) => sum + usualUsd, 0),
    subscriptionCalls: reviewers.filter(({ subscription }) => subscription).length,
    canApprove: canApprove(reviewers, rule),
  };
}

/** Thorough is one strong model of every vendor. Cheap is the fewest and cheapest that can approve, the author's vendor last. */
function panelsFrom(
  listed: PeerListing[],
  strongest: Peer[],
  directory: PeerDirectory,
  rule: VendorRule,
): Record<"cheap" | "thorough", PeerListing[]> {
  // For each vendor, what we would seat and its key lists; else the model that it is set to.
  const choices = strongest.map((candidate) => {
    const { peer } = candidate;
    const proposed = (isApiPeer(peer) ? proposedModels(peer) : []).flatMap((model) =>
      listed.filter((one) => one.peer === peer && one.model === model),
    );
    return proposed.length > 0 ? proposed : [describe(candidate, directory)];
  });
  const byCost = (a: PeerListing, b: PeerListing): number => (a.credits ?? a).usualUsd - (b.credits ?? b).usualUsd;
  const isAuthors = ({ vendor }: PeerListing): number =>
    Number(rule.author !== null && vendor === PEERS[rule.author].vendor);
  const thorough = choices.flatMap((models) => models.slice(0, 1));
  const cheapest = choices
    .flatMap((models) => models.toSorted(byCost).slice(0, 1))
    .sort((a, b) => isAuthors(a) - isAuthors(b) || byCost(a, b));
  return { cheap: cheapest.filter((_, index) => !canApprove(cheapest.slice(0, index), rule)), thorough };
}

/**
 * The strongest editor model of each vendor, and the agent CLIs that are installed; else Copilot's "auto", which is all
 * that a free plan has. Figures are for a prompt of that size. It calls nobody.
 */
export async function proposeSubscriptions(services: Services, promptBytes?: number): Promise<PeerListing[]> {
  const directory = await services.directory();
  const offered = directory.available().filter(isSubscription);
  const strongest = strongestOfEachVendor(offered);
  const proposal = strongest.length > 0 ? strongest : offered.filter(({ peer }) => peer === "copilot/auto");
  return proposal.map((candidate) => describe(candidate, directory, null, promptBytes));
}

/** Saves a panel in config.json. What only the editor has, its models and its endpoints, it keeps in its own settings. Returns the choices under their saved names. */
export async function saveReviewers(services: Services, given: readonly Choice[]): Promise<Choice[]> {
  requirePerson(services, "choose reviewers");
  const directory = await services.directory();
  const { configFile } = services;
  const { endpoints, endpointsHome } = directory.settings;
  // A key's first model goes by the key's name, and each further one by its own.
  const choices = given.map((choice) => {
    const first = given.find(({ peer }) => peer === choice.peer);
    const isFurther = isApiPeer(choice.peer) && choice.model !== undefined && choice.model !== first?.model;
    return isFurther ? { ...choice, peer: `${choice.peer}:${choice.model}` } : choice;
  });
  const twice = choices.find(({ peer }, index) => choices.findIndex((other) => other.peer === peer) !== index);
  if (twice) throw new UserError(`${twice.peer} is chosen twice. Choose it once.`);
  const candidates = choices.map(({ peer }) => directory.find(peer));
  const priced = choices.find(({ rates }, index) => rates && candidates[index]?.kind === "endpoint");
  if (priced && endpointsHome === "variable")
    throw new UserError(
      `${priced.peer} is listed in CROSS_REVIEW_ENDPOINTS, so its price belongs there. Add "input_per_million" and "output_per_million" to it.`,
    );
  const isEditors = ({ kind }: Peer): boolean =>
    kind === "editor" || (kind === "endpoint" && endpointsHome === "editor");

  for (const [index, { peer, model, rates }] of choices.entries()) {
    const candidate = candidates[index] as Peer;
    if (candidate.kind === "editor") {
      const { key, name } = priceEntryOf(candidate);
      writeRates(configFile, ["model_cost_rates", key, name], rates);
    }
    if (isEditors(candidate)) continue;
    if (candidate.kind === "endpoint") {
      writeRates(configFile, ["endpoints", endpoints.findIndex(({ name }) => name === peer)], rates);
      continue;
    }
    if (model !== undefined && model !== candidate.model) saveModel(services, peer, model);
    if (candidate.kind === "api")
      writeRates(configFile, ["model_cost_rates", apiPartsOf(peer)?.key ?? peer, model ?? candidate.model], rates);
  }
  if (!candidates.some(isEditors))
    writeConfig(configFile, ["peers"], candidates.length === 0 ? undefined : candidates.map(({ peer }) => peer));
  return choices;
}

/** Changes one peer's model, and leaves the panel as it is. */
export function saveModel(services: Services, peer: PeerId, model: string): void {
  requirePerson(services, "choose reviewers");
  const { configFile } = services;
  // Beside another model's name, the peer's rates would read as that model's.
  const old = services.settingsWith().peerRates.find((own) => own.peer === peer && own.layer === "config");
  if (old) {
    writeRates(configFile, ["model_cost_rates", peer, old.model], { ...old.rates, ...ratesInFile(configFile, old) });
    writeConfig(configFile, ["cost_rates", peer], undefined);
  }
  writeConfig(configFile, ["models", peer], model);
}

function writeRates(configFile: string, key: (string | number)[], rates: OwnRates = {}): void {
  for (const [kind, rate] of Object.entries(rates)) writeConfig(configFile, [...key, `${kind}_per_million`], rate);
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

export async function peersWithKeys(services: Services): Promise<ApiPeerId[]> {
  const { peers } = await services.settings();
  return PEER_IDS.filter((peer) => peers[peer].key !== null);
}
