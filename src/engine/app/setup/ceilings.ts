import { writeConfig } from "../../settings/config-file";
import { CALLS, CEILING_KEYS } from "../../settings/settings";
import { DOLLARS, readValue } from "../../settings/values";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";

/** Throws a UserError that says what the amount must look like. */
export function parseAmount(text: string, unit: "money" | "calls" = "money"): number {
  return readValue(unit === "money" ? DOLLARS : CALLS, text, "That");
}

/** Saves it in config.json, where every front end finds it. */
export function saveCeiling(services: Services, which: keyof typeof CEILING_KEYS, amount: number): void {
  requirePerson(services, "set a ceiling");
  writeConfig(services.configFile, CEILING_KEYS[which].split("."), amount);
}
