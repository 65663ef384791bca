import { OPENROUTER, PEER_IDS, PEERS } from "../../model/catalog";
import { isSound, keyNameOf } from "../../settings/endpoints";
import type { Services } from "../host";

/** A key that the editor can keep. */
export interface KeySlot {
  /** As `Host.storedKeys` knows it. */
  name: string;
  label: string;
  /** Where the key in use comes from. */
  source: "stored" | "variable" | "command" | null;
}

export async function keySlots(services: Services): Promise<KeySlot[]> {
  const { settings, env } = (await services.directory()).context;
  const slot = (name: string, label: string, key: string | null | undefined): KeySlot => ({
    ...{ name, label },
    source: settings.storedKeys[name] ? "stored" : key ? "variable" : null,
  });
  return [
    ...PEER_IDS.map((peer) => slot(peer, PEERS[peer].vendor, settings.peers[peer].key)),
    slot(OPENROUTER.id, OPENROUTER.owner, settings.openRouter.key),
    ...settings.endpoints.filter(isSound).map((endpoint): KeySlot => {
      const own = slot(keyNameOf(endpoint), endpoint.name, env[endpoint.key_variable ?? ""]?.trim());
      return endpoint.key_command ? { ...own, source: "command" } : own;
    }),
  ];
}
