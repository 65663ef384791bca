import { UserError } from "../base/errors";
import { apiPartsOf, CLI_IDS, isOpenRouterPeer, PEER_IDS, type PeerId } from "../model/catalog";
import { isSubscription } from "../model/seat";
import type { Settings } from "../settings/settings";
import { API_ROUTE } from "./routes/api";
import { CLI_ROUTE } from "./routes/cli";
import { EDITOR_ROUTE } from "./routes/editor";
import { ENDPOINT_ROUTE } from "./routes/endpoint";
import { OPENROUTER_ROUTE } from "./routes/openrouter";
import type { Peer } from "./routes/peer";
import type { Route, RouteContext } from "./routes/route";

/** The one list of routes, in the order in which their peers are proposed. */
const ROUTES: readonly Route[] = [API_ROUTE, OPENROUTER_ROUTE, ENDPOINT_ROUTE, EDITOR_ROUTE, CLI_ROUTE];

/** Every peer that this user could seat, by whichever route. */
export class PeerDirectory {
  readonly settings: Settings;
  /** Those of the saved panel whose key or endpoint is gone. `settings.panel` leaves them out, unless they are all of it. */
  readonly removed: PeerId[];

  constructor(readonly context: RouteContext) {
    this.settings = context.settings;
    const { panel, panelHome, savedForAgent } = this.settings;
    // A variable names the panel of this very run, and an agent could drop a reviewer by unsetting its key.
    const saved = panelHome === "variable" || savedForAgent ? [] : (panel ?? []);
    this.removed = saved.filter((peer) => this.isGone(peer));
    const rest = saved.filter((peer) => !this.removed.includes(peer));
    if (rest.length > 0) this.settings.panel = rest;
  }

  private isGone(peer: PeerId): boolean {
    if (isOpenRouterPeer(peer)) return this.settings.openRouter.key === null;
    const key = apiPartsOf(peer)?.key;
    return key ? this.settings.peers[key].key === null : !this.knows(peer);
  }

  knows(name: PeerId): boolean {
    return ROUTES.some((route) => route.find(name, this.context) !== null);
  }

  find(name: PeerId): Peer {
    for (const route of ROUTES) {
      const peer = route.find(name, this.context);
      if (peer) return peer;
    }
    const known = [...PEER_IDS, ...CLI_IDS, ...ENDPOINT_ROUTE.names(this.context), "openrouter:maker/model"];
    throw new UserError(`Unknown reviewer "${name}". Choose from ${known.join(", ")}.`);
  }

  /** Seated unless the user chooses otherwise. A subscription is never among them. */
  byDefault(): PeerId[] {
    const { peers, endpoints } = this.settings;
    return [
      ...PEER_IDS.filter((peer) => peers[peer].key !== null && peers[peer].enabled),
      ...endpoints.map(({ name }) => name),
    ];
  }

  /** All that have a key, are named, are installed or are offered by the editor. */
  available(): Peer[] {
    const named = ROUTES.flatMap((route) => route.names(this.context)).map((name) => this.find(name));
    return named.filter((peer) => !isSubscription(peer) || peer.unavailable === null);
  }
}
