import type { Pricing } from "../../budget/prices";
import type { Settings } from "../../settings/settings";
import { type ApiPeerId, PEERS, UNKNOWN_CONTEXT_TOKENS } from "../catalog";
import { effortFor, traitsOf, vendorOf } from "../models";
import { noPrice, type Offer, type SeatModel, whyNoKey } from "./offer";

export function apiOffer(peer: ApiPeerId, settings: Settings, pricing: Pricing): Offer {
  const own = settings.peers[peer];
  const { key, model, baseUrl, vendorMayStore, webSearch } = own;
  const models = [...new Set([model, ...own.fallbackModels])].flatMap((name): SeatModel[] => {
    const tariff = pricing.tariff(peer, name, own);
    if (tariff === null) return [];
    const traits = traitsOf(name);
    const maxOutputTokens = Math.min(own.maxOutputTokens, traits.maxOutputTokens);
    const contextTokens =
      own.contextTokens ?? pricing.contextTokens(peer, name) ?? traits.contextTokens ?? UNKNOWN_CONTEXT_TOKENS;
    return [
      {
        name,
        vendor: vendorOf(peer, name),
        effort: effortFor(name, own.effort),
        maxOutputTokens,
        contextTokens,
        tariff,
      },
    ];
  });
  return {
    peer,
    kind: "api",
    model,
    vendor: vendorOf(peer, model),
    owner: PEERS[peer].vendor,
    host: new URL(baseUrl).host,
    route: { wire: PEERS[peer].wire, dialect: peer, key: key ?? "", baseUrl, vendorMayStore, webSearch },
    models,
    barred: whyNoKey(key) ?? (models[0]?.name === model ? null : noPrice(model)),
  };
}
