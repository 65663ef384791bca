import { type ApiPeerId, apiPartsOf, PEER_IDS, PEERS, UNKNOWN_CONTEXT_TOKENS } from "../../model/catalog";
import { effortFor, traitsOf, vendorOf } from "../../model/model-names";
import type { PeerSettings } from "../../settings/settings";
import type { Pricing, Tariff } from "../prices";
import { noPrice, type Peer, type PricedModel, whyNoKey } from "./peer";
import type { Route } from "./route";

export const API_ROUTE: Route = {
  find(name, { settings, pricing }) {
    const parts = apiPartsOf(name);
    if (parts === null) return null;
    const own = settings.peers[parts.key];
    const { model = own.model } = parts;
    // The user's own window and fallbacks are for the model that their settings name.
    const named = model === own.model ? own : { ...own, model, contextTokens: null, fallbackModels: [] };
    return { ...apiPeer(parts.key, named, pricing), peer: name };
  },
  names: ({ settings }) => PEER_IDS.filter((peer) => settings.peers[peer].key !== null),
};

function tariffOf(pricing: Pricing, peer: ApiPeerId, model: string, own: PeerSettings): Tariff | null {
  const given = pricing.tariff(peer, model, own);
  const saved = own.savedRates && pricing.tariff(peer, model, { rates: own.savedRates });
  if (!given || !saved) return given;
  const [rates, least] = [given.rates(0, new Date()), saved.rates(0, new Date())];
  return rates.input < least.input || rates.output < least.output ? saved : given;
}

function apiPeer(peer: ApiPeerId, own: PeerSettings, pricing: Pricing): Peer {
  const { key, model, baseUrl, vendorMayStore, webSearch, workspace } = own;
  const { wire, stopsOnHangUp } = PEERS[peer];
  const headers = workspace === null ? undefined : { "anthropic-workspace-id": workspace };
  const models = [...new Set([model, ...own.fallbackModels])].flatMap((name): PricedModel[] => {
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
    route: { wire, dialect: peer, key: key ?? "", baseUrl, headers, stopsOnHangUp, vendorMayStore, webSearch },
    models,
    unavailable: whyNoKey(key) ?? (models[0]?.name === model ? null : noPrice(model)),
  };
}
