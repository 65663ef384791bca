import type { Check } from "../review/model";
import { isForRepository } from "../settings/checks";
import type { Settings } from "../settings/settings";
import type { Capture } from "../subject/capture";
import { pathMatcher } from "../subject/file-kinds";
import type { Masker } from "../subject/secrets/masker";
import type { ReviewRequest } from "./request";

/** Only the user names a command: on the command line, or in their own settings. */
export function checkCommands(
  request: ReviewRequest,
  { checks }: Settings,
  { subject: { root, target }, files }: Capture,
): string[] {
  const changed = files.filter(({ aside }) => aside !== "excluded").map(({ path }) => path);
  const listed =
    root === null || target.kind === "patch" || request.noChecks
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

export async function waitingCheck(command: string, masker: Masker): Promise<Check> {
  return { command: await masker.maskAtOnce(command, null), state: "waiting", detail: "", evidence: null };
}
