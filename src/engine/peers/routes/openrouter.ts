import { isOpenRouterPeer, OPENROUTER, PEERS, type PeerId } from "../../model/catalog";
import { effortFor, makerOf, traitsOf } from "../../model/model-names";
import type { Problem } from "../../model/problem";
import type { Settings } from "../../settings/settings";
import { keptList, openRouterAccess, whyNoList } from "../openrouter/list";
import type { Offer } from "../openrouter/offers";
import { panelOf } from "../openrouter/panel";
import type { Rates } from "../prices";
import { type Peer, type PricedModel, whyNoKey } from "./peer";
import type { Route } from "./route";

export const OPENROUTER_ROUTE: Route = {
  find: (name, { settings }) => (isOpenRouterPeer(name) ? openRouterPeer(name, settings) : null),
  names({ settings }) {
    if (settings.openRouter.key === null) return [];
    const withOwnKey = Object.entries(PEERS).filter(([peer]) => settings.peers[peer as keyof typeof PEERS].key);
    const proposed = panelOf(openRouterPeers(settings), settings.author)
      .filter(({ vendor }) => !withOwnKey.some(([, own]) => own.vendor === vendor))
      .map(({ peer }) => peer);
    return [...new Set([...(settings.panel ?? []).filter(isOpenRouterPeer), ...proposed])];
  },
};

/** All that the kept list offers. */
export function openRouterPeers(settings: Settings): Peer[] {
  return (
    keptList(settings.openRouter)?.offers.map(({ id }) => openRouterPeer(`${OPENROUTER.id}:${id}`, settings)) ?? []
  );
}

function openRouterPeer(peer: PeerId, settings: Settings): Peer {
  const { openRouter } = settings;
  const model = peer.slice(OPENROUTER.id.length + 1).toLowerCase();
  const offers = keptList(openRouter)?.offers;
  const offer = offers?.find(({ id }) => id.toLowerCase() === model);
  const unlisted: Problem = offers
    ? { kind: "model", message: "is not on OpenRouter's list of models with a host that keeps no data" }
    : whyNoList(openRouter);
  const terms = offer && {
    ...{ slug: offer.slug, takesSchema: offer.takesSchema, limitField: offer.limitField },
    mostRates: (inputTokens: number) => ratesOf(offer, inputTokens),
  };
  return {
    peer,
    kind: "api",
    model: offer?.id ?? model,
    vendor: makerOf(model),
    owner: OPENROUTER.owner,
    host: new URL(openRouter.baseUrl).host,
    route: { ...openRouterAccess(openRouter), openRouter: terms },
    models: offer ? [pricedModel(offer, settings)] : [],
    unavailable: whyNoKey(openRouter.key) ?? (offer ? null : unlisted),
  };
}

function pricedModel(offer: Offer, { openRouter, maxOutputTokens }: Settings): PricedModel {
  const { id: name, contextTokens } = offer;
  const most = offer.maxOutputTokens ?? traitsOf(name).maxOutputTokens;
  return {
    ...{ name, contextTokens },
    vendor: makerOf(name),
    effort: effortFor(name, openRouter.effort, offer.efforts ?? undefined),
    maxOutputTokens: Math.min(maxOutputTokens, most, Math.floor(contextTokens / 4)),
    tariff: { own: false, rates: (inputTokens) => ratesOf(offer, inputTokens) },
  };
}

function ratesOf({ tiers }: Offer, inputTokens: number): Rates {
  return tiers.findLast(({ over }) => over === 0 || inputTokens > over) as Rates;
}
