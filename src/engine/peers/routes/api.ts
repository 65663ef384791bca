import type { Pricing, Tariff } from "../../budget/prices";
import type { PeerSettings, Settings } from "../../settings/settings";
import { type ApiPeerId, PEERS, UNKNOWN_CONTEXT_TOKENS } from "../catalog";
import { effortFor, traitsOf, vendorOf } from "../models";
import { noPrice, type Offer, type SeatModel, whyNoKey } from "./offer";

function tariffOf(pricing: Pricing, peer: ApiPeerId, model: string, own: PeerSettings): Tariff | null {
  const given = pricing.tariff(peer, model, own);
  const saved = own.savedRates && pricing.tariff(peer, model, { rates: own.savedRates });
  if (!given || !saved) return given;
  const [rates, least] = [given.rates(0, new Date()), saved.rates(0, new Date())];
  return rates.input < least.input || rates.output < least.output ? saved : given;
}

export function apiOffer(peer: ApiPeerId, settings: Settings, pricing: Pricing): Offer {
  const own = settings.peers[peer];
  const { key, model, baseUrl, vendorMayStore, webSearch } = own;
  const models = [...new Set([model, ...own.fallbackModels])].flatMap((name): SeatModel[] => {
    const tariff = tariffOf(pricing, peer, name, own);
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
