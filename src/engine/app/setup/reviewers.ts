import { UserError } from "../../base/errors";
import { toUsd } from "../../base/money";
import {
  type ApiPeerId,
  apiPartsOf,
  isApiPeer,
  isExperimental,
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
import type { Peer } from "../../peers/routes/peer";
import { listModels } from "../../peers/send";
import { strongestOfEachVendor } from "../../peers/strength";
import { readConfig, writeConfig } from "../../settings/config-file";
import { type OwnRates, type PeerRates, RATE_KINDS } from "../../settings/rates";
import { maskKeys } from "../../subject/secrets/masker";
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
  retiresAt: string | null;
  experimental: boolean;
  /** It is on the panel now. */
  seated: boolean;
}

export interface Preset {
  name: "cheap" | "thorough";
  reviewers: PeerListing[];
  usualUsd: number;
  subscriptionCalls: number;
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

export function describe(candidate: Peer, directory: PeerDirectory, retiresAt: string | null = null): PeerListing {
  const { peer, model, kind, vendor } = candidate;
  const priced = candidate.models.find(({ name }) => name === model);
  const { panel, peers, timeoutMs } = directory.settings;
  const rates = priced && !isSubscription(candidate) ? priced.tariff.rates(0, new Date()) : null;
  return {
    peer,
    model,
    kind,
    vendor,
    rates: rates && { input: rates.input, output: rates.output },
    subscription: isSubscription(candidate),
    usualUsd: priced ? toUsd(estimateCall(candidate, priced, USUAL_PROMPT_BYTES, timeoutMs).usual) : 0,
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
  const [directory, network] = await Promise.all([services.directory(), services.network()]);
  const candidates = directory.available();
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
  return {
    reviewers,
    presets: presetsFrom(listed, strongestOfEachVendor(usable), directory),
    problems: lists.flatMap(({ problem }) => problem ?? []),
  };
}

/** Thorough is one strong model of every vendor. Cheap is the two cheapest that can approve together. */
function presetsFrom(listed: PeerListing[], strongest: Peer[], directory: PeerDirectory): Preset[] {
  const { author } = directory.settings;
  // For each vendor, what we would seat and its key lists; else the model that it is set to.
  const choices = strongest.map((candidate) => {
    const { peer } = candidate;
    const proposed = (isApiPeer(peer) ? proposedModels(peer) : []).flatMap((model) =>
      listed.filter((one) => one.peer === peer && one.model === model),
    );
    return proposed.length > 0 ? proposed : [describe(candidate, directory)];
  });
  const byCost = (a: PeerListing, b: PeerListing): number => a.usualUsd - b.usualUsd;
  const thorough = choices.flatMap((models) => models.slice(0, 1));
  const cheap = choices
    .flatMap((models) => models.toSorted(byCost).slice(0, 1))
    .filter(({ vendor }) => author === "none" || vendor !== PEERS[author].vendor)
    .sort(byCost)
    .slice(0, 2);
  const preset = (name: Preset["name"], members: PeerListing[]): Preset => ({
    name,
    reviewers: members,
    usualUsd: members.reduce((sum, { usualUsd }) => sum + usualUsd, 0),
    subscriptionCalls: members.filter(({ subscription }) => subscription).length,
  });
  return [preset("cheap", cheap), preset("thorough", thorough)].filter(({ reviewers }) => reviewers.length > 0);
}

/** The strongest editor model of each vendor; else the agent CLIs that are installed. It calls nobody. */
export async function proposeSubscriptions(services: Services): Promise<PeerListing[]> {
  const directory = await services.directory();
  return strongestOfEachVendor(directory.available().filter(isSubscription)).map((candidate) =>
    describe(candidate, directory),
  );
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
    writeConfig(
      configFile,
      ["peers"],
      candidates.map(({ peer }) => peer),
    );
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
  const directory = await services.directory();
  const [last] = services.hasStore ? services.store.summaries(1) : [];
  return (directory.settings.panel ?? directory.byDefault()).map((peer) => {
    const { model, unavailable } = directory.find(peer);
    const lastProblem = last?.problems?.[peer];
    return {
      peer,
      model,
      problem: unavailable?.message ?? null,
      lastProblem: lastProblem ? `last call failed (${lastProblem.replace("_", " ")})` : null,
    };
  });
}

export async function peersWithKeys(services: Services): Promise<ApiPeerId[]> {
  const { peers } = await services.settings();
  return PEER_IDS.filter((peer) => peers[peer].key !== null);
}
