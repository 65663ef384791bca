import type { ApiPeerId, Effort } from "../../model/catalog";
import type { PeerDirectory } from "../../peers/directory";
import { loweredUsd, savedDayUsd } from "../../settings/ceilings";
import { ROUNDS, type Settings } from "../../settings/settings";
import { DOLLARS, PEER_LIST, readValue } from "../../settings/values";
import type { Caller } from "../agents/caller";
import type { Services } from "../host";

/** What the user wrote on the server's command line. It beats their settings, but raises no ceiling. */
export type ServerTerms = Caller["terms"];

export function applyTerms(settings: Settings, { peers, maxCostUsd, maxRounds }: ServerTerms): Settings {
  if (peers !== undefined) settings.panel = readValue(PEER_LIST, peers, "--peers");
  if (maxRounds !== undefined) settings.sessions.maxRounds = readValue(ROUNDS, maxRounds, "--max-rounds");
  if (maxCostUsd !== undefined) {
    settings.maxDailyCostUsd = savedDayUsd(settings);
    settings.maxCostUsd = loweredUsd(settings, readValue(DOLLARS, maxCostUsd, "--max-cost"));
    settings.untilStoppedUsd &&= Math.min(settings.untilStoppedUsd, settings.maxCostUsd);
  }
  return settings;
}

export async function directoryUnder(
  services: Services,
  terms: ServerTerms,
  efforts?: Partial<Record<ApiPeerId, Effort>>,
): Promise<PeerDirectory> {
  const directory = await services.directory(efforts);
  applyTerms(directory.settings, terms);
  return directory;
}
