import type { Check, Review } from "../../model/review";
import { isForRepository } from "../../settings/checks";
import type { Settings } from "../../settings/settings";
import type { Capture } from "../../subject/capture";
import { pathMatcher } from "../../subject/file-kinds";
import type { Masker } from "../../subject/secrets/masker";
import type { ChangeRequest } from "../shared/request";

/** Only the user names a command: on the command line, or in their own settings. */
export function checkCommands(
  request: ChangeRequest,
  { checks }: Settings,
  { subject: { root, target }, files }: Capture,
): string[] {
  const changed = files.filter(({ aside }) => aside !== "excluded").map(({ path }) => path);
  const listed =
    root === null || target.kind === "patch" || "pull" in target || request.noChecks || request.asCase
      ? []
      : checks.filter(
          (check) =>
            isForRepository(check, root) &&
            (!request.byAgent || check.agents) &&
            (check.path === undefined || changed.some(pathMatcher([check.path]))),
        );
  return [
    ...new Set([...listed.map(({ command }) => command), ...(request.checks ?? []).map((command) => command.trim())]),
  ];
}

/** The checks that have failed on an earlier review's work, and that no review of an agent's can see pass. */
export function failedChecksIn(earlier: Review, { checks }: Settings, root: string | null): string[] {
  const failed = earlier.checks.filter(({ state }) => state === "failed").map(({ command }) => command);
  const isForAgents = (command: string): boolean =>
    checks.some((check) => check.agents && check.command === command && root !== null && isForRepository(check, root));
  const isOwn = (command: string): boolean => (earlier.byAgent === true && !earlier.copyOf) || isForAgents(command);
  return [
    ...new Set([
      ...failed.filter((command) => !isOwn(command)),
      ...(earlier.failedChecks ?? []).filter((command) => !isForAgents(command)),
    ]),
  ];
}

export async function waitingCheck(command: string, masker: Masker): Promise<Check> {
  return { command: await masker.maskAtOnce(command, null), state: "waiting", detail: "", evidence: null };
}
