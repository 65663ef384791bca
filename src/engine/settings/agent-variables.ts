// In a coding agent's shell the variables may be the agent's own, so they can only tighten what config.json sets.

import { SEVERITIES, type Severity } from "../model/review";

/** They bear on no ceiling, panel or verdict. */
const HARMLESS = /^(retry\.|mcp\.wait_ms$|check_timeout_ms$)/;

export function stricterSeverity(...severities: Severity[]): Severity {
  return SEVERITIES.findLast((severity) => severities.includes(severity)) as Severity;
}

/** Whether a variable of an agent's shell takes the place of the value that is saved under `key`. */
export function mayReplace(key: string, saved: unknown, variable: unknown): boolean {
  if (key.startsWith("budget.")) return Number(variable) < Number(saved);
  if (key === "independent_vendors" || key.startsWith("cost_rates.")) return Number(variable) > Number(saved);
  if (key === "blocking_severity") return stricterSeverity(saved as Severity, variable as Severity) === variable;
  return HARMLESS.test(key);
}
