import { OPENROUTER } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import type { Network } from "../../peers/network";
import { fetchList, openRouterAccess } from "../../peers/openrouter/list";
import { panelOf } from "../../peers/openrouter/panel";
import { openRouterPeers } from "../../peers/routes/openrouter";
import { type Peer, whyNoKey } from "../../peers/routes/peer";
import { lineFor, lookUp } from "../../peers/send";
import type { Settings } from "../../settings/settings";
import type { Services } from "../host";

export interface OpenRouterOffer {
  /** Three vendors, none of them the author's. */
  panel: Peer[];
  /** Every model that has a host which keeps no data. */
  all: Peer[];
  problem: string | null;
}

/** Null with no key. It checks the key and fetches the list, which costs nothing. */
export async function openRouterOffer(services: Services): Promise<OpenRouterOffer | null> {
  const settings = await services.settings();
  if (settings.openRouter.key === null) return null;
  const problem = await checkOpenRouter(settings, await services.network());
  if (problem) return { panel: [], all: [], problem: `${OPENROUTER.id} ${problem.message}.` };
  const all = openRouterPeers(settings);
  return { panel: panelOf(all, services.defaultAuthor), all, problem: null };
}

/** Renews the kept list too. */
export async function checkOpenRouter(settings: Settings, network: Network): Promise<Problem | null> {
  const { openRouter } = settings;
  const line = lineFor(network, settings);
  const answer = whyNoKey(openRouter.key) ?? (await lookUp({ ...line, route: openRouterAccess(openRouter) }, ""));
  return "kind" in answer ? answer : fetchList(openRouter, line);
}
