// What a person can do at once about a key that a vendor has turned away.

import { isApiPeer, type PeerId } from "../../model/catalog";
import { otherModelOf } from "../../peers/other-model";
import { writeConfig } from "../../settings/config-file";
import { WORKSPACE_KEY } from "../../settings/settings";
import { readValue, WORKSPACE } from "../../settings/values";
import { maskKeys } from "../../subject/secrets/masker";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import { describe, type PeerListing } from "./reviewers";

/** A model that this peer's key has, in place of the one that it lacks. Asking costs nothing. */
export async function modelToOffer(services: Services, peer: PeerId): Promise<PeerListing | null> {
  if (!isApiPeer(peer)) return null;
  const [directory, network] = await Promise.all([services.directory(), services.network()]);
  const mask = (text: string): string => maskKeys(text, directory.settings.allKeys);
  const model = await otherModelOf(directory.find(peer), { network, mask });
  return model === null ? null : describe({ ...directory.find(`${peer}:${model}`), peer }, directory);
}

/** Throws a UserError that says what the ID must look like. */
export function parseWorkspace(text: string): string {
  return readValue(WORKSPACE, text, "That");
}

export function saveWorkspace(services: Services, id: string): void {
  requirePerson(services, "name a workspace");
  writeConfig(services.configFile, WORKSPACE_KEY.split("."), parseWorkspace(id));
}
