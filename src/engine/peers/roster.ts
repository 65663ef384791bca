import type { Pricing } from "../budget/prices";
import { UserError } from "../errors";
import type { Settings } from "../settings/settings";
import { CLI_IDS, isApiPeer, isCli, PEER_IDS, type PeerId } from "./catalog";
import { apiOffer } from "./routes/api";
import { cliOffer } from "./routes/cli";
import { type EditorModel, editorOffer, editorPeerId, isEditorPeer } from "./routes/editor";
import { endpointOffer } from "./routes/endpoint";
import type { Offer } from "./routes/offer";

/** Every peer that this user could seat, by whichever route. */
export class Roster {
  constructor(
    readonly settings: Settings,
    readonly pricing: Pricing,
    private readonly env: NodeJS.ProcessEnv,
    private readonly editorModels: readonly EditorModel[] | null,
  ) {}

  offer(peer: PeerId): Offer {
    const { settings, env } = this;
    if (isApiPeer(peer)) return apiOffer(peer, settings, this.pricing);
    if (isCli(peer)) return cliOffer(peer, settings, env);
    if (isEditorPeer(peer)) return editorOffer(peer, this.editorModels);
    const endpoint = settings.endpoints.find(({ name }) => name === peer);
    if (endpoint) return endpointOffer(endpoint, settings, env);
    const known = [...PEER_IDS, ...CLI_IDS, ...settings.endpoints.map(({ name }) => name)];
    throw new UserError(`Unknown peer "${peer}". Choose from ${known.join(", ")}.`);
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
  available(): Offer[] {
    const { peers, endpoints } = this.settings;
    const named = [...PEER_IDS.filter((peer) => peers[peer].key !== null), ...endpoints.map(({ name }) => name)];
    const found = [...(this.editorModels ?? []).map(editorPeerId), ...CLI_IDS].map((peer) => this.offer(peer));
    return [...named.map((peer) => this.offer(peer)), ...found.filter(({ barred }) => barred === null)];
  }
}
