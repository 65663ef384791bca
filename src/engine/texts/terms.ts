import type { Caller } from "../agent/caller";
import { loweredUsd, savedDayUsd } from "../budget/ceilings";
import type { ApiPeerId, Effort } from "../peers/catalog";
import type { Roster } from "../peers/roster";
import type { Services } from "../service/host";
import { ROUNDS, type Settings } from "../settings/settings";
import { DOLLARS, PEER_LIST, readValue } from "../settings/values";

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

export async function rosterUnder(
  services: Services,
  terms: ServerTerms,
  efforts?: Partial<Record<ApiPeerId, Effort>>,
): Promise<Roster> {
  const roster = await services.roster(efforts);
  applyTerms(roster.settings, terms);
  return roster;
}
