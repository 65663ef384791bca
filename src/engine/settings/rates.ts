// The user's own rates. Each belongs to one model, so that a cheap model's never count for a dear one.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../base/replace-file";
import { type ApiPeerId, PEER_IDS, PEERS } from "../model/catalog";
import { LAYERS, type Layer, type LayeredValues } from "./layers";

export const RATE_KINDS = ["input", "output"] as const;
type RateKind = (typeof RATE_KINDS)[number];

/** USD per million tokens. */
export type OwnRates = Partial<Record<RateKind, number>>;

/** Rates that are set for a peer, and the model that they were set with. */
export interface PeerRates {
  peer: ApiPeerId;
  layer: Layer;
  model: string;
  rates: OwnRates;
}

const RATE_OF_MODEL = /^model_cost_rates\.(\w+)\.(.+)\.(input|output)_per_million$/;
/** In the data folder: the model with which each peer's rates were first seen. */
const FIRST_MODELS = "rate-models.json";

export const peerRateKey = (peer: ApiPeerId, kind: RateKind): string => `cost_rates.${peer}.${kind}_per_million`;
export const isRateOfModel = (key: string): boolean => RATE_OF_MODEL.test(key);

/** The model is the one that is named in the rates' own place, or else in one that this place beats. */
export function peerRatesIn(values: LayeredValues, dataDir: string): PeerRates[] {
  return PEER_IDS.flatMap((peer) =>
    LAYERS.flatMap((layer, index) => {
      const given = RATE_KINDS.map((kind) => [kind, values.get(peerRateKey(peer, kind))?.[layer]] as const);
      const rates: OwnRates = Object.fromEntries(given.filter(([, rate]) => rate !== undefined));
      if (Object.keys(rates).length === 0) return [];
      const models = values.get(`models.${peer}`) as Partial<Record<Layer, string>>;
      const named = LAYERS.slice(index).flatMap((other) => models[other] ?? [])[0] ?? PEERS[peer].defaultModel;
      // Variables are set for one process, so those that come together belong together.
      const isOneSet = layer === "variable" && models.variable !== undefined;
      const model = isOneSet ? named : firstModel(dataDir, `${peer} ${layer} ${rates.input} ${rates.output}`, named);
      return { peer, layer, model, rates };
    }),
  );
}

/** Nothing in the settings shows that a model was changed after its rates were set, so the first is noted. */
function firstModel(dataDir: string, rates: string, model: string): string {
  const file = join(dataDir, FIRST_MODELS);
  let noted: Record<string, unknown> = {};
  try {
    noted = { ...JSON.parse(readFileSync(file, "utf8")) };
  } catch {
    // There is no note yet.
  }
  const first = noted[rates];
  if (typeof first === "string") return first;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    replaceFile(file, JSON.stringify({ ...noted, [rates]: model }, null, 2), 0o600);
  } catch {
    // The store lies in the same folder, and says what is wrong with it before anything is spent.
  }
  return model;
}

/** In config.json a model's own rate beats its peer's; a variable and the editor beat both. */
export function ratesByModel(peer: ApiPeerId, values: LayeredValues, peerRates: PeerRates[]): Map<string, OwnRates> {
  const ofModels = [...values].flatMap(([key, { config }]) => {
    const [, owner, model = "", kind = ""] = RATE_OF_MODEL.exec(key) ?? [];
    return owner === peer && config !== undefined ? { model, rates: { [kind]: config } as OwnRates } : [];
  });
  const ofPeer = (layer: Layer): PeerRates[] => peerRates.filter((own) => own.peer === peer && own.layer === layer);
  const byModel = new Map<string, OwnRates>();
  for (const { model, rates } of [...ofPeer("config"), ...ofModels, ...ofPeer("variable"), ...ofPeer("editor")])
    byModel.set(model.toLowerCase(), { ...byModel.get(model.toLowerCase()), ...rates });
  return byModel;
}
