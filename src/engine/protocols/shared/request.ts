import { ASK_THE_USER, UserError } from "../../base/errors";
import type { Attachment } from "../../evidence/attachments";
import type { ApiPeerId, PeerId } from "../../model/catalog";
import type { Terms } from "../../model/review";
import { stricterSeverity } from "../../settings/agent-variables";
import { ROUNDS, type Settings } from "../../settings/settings";
import { AUTHOR, DOLLARS, PEER_LIST, readValue, type ValueKind } from "../../settings/values";
import type { TargetRequest } from "../../subject/capture";
import { splitPaths } from "../../subject/file-kinds";
import { LIMITS, requireLength } from "../../subject/limits";
import { independentVendorsAsked } from "./gate/vendors";

/** Values may come as the user typed them; the engine checks them. */
export interface RunRequest {
  maxRounds?: string | number;
  maxCostUsd?: string | number;
  attachments?: Attachment[];
  /** A coding agent asks, over MCP or at the command line, and is held to an agent's limits. */
  byAgent?: boolean;
}

export interface CommonRequest extends RunRequest {
  /** The kind of review; a panel's by default. */
  protocol?: string;
  folder: string;
  peers?: string | string[];
  author?: string;
  task?: string;
  focus?: string;
  /** Pays again for a snapshot whose verdict is stored. */
  fresh?: boolean;
}

export interface ChangeRequest extends CommonRequest {
  protocol?: "panel" | "opinion";
  target: TargetRequest;
  paths?: string[];
  /** The file of a spec that the change is held to. */
  spec?: string;
  /** Commands to run beside those in the user's settings. */
  checks?: string[];
  /** Leaves out those in the settings. */
  noChecks?: boolean;
  /** The same code gets its standing objection again, or goes on where it stopped. An agent's request always does. */
  noSecondDraw?: boolean;
  /** A change with nothing to review may pass, so it must answer for the findings that are open on its branch. */
  allowEmpty?: boolean;
  /** A case of an evaluation: nothing later than its own commit is read, and it shares no findings with other reviews. */
  asCase?: boolean;
}

export interface Reply {
  finding: string;
  text: string;
  /** Who wrote it, where that is neither the user nor their agent. */
  from?: string;
}

export interface ResumeRequest extends RunRequest {
  /** Each goes to the peers that raised its finding, who withdraw it or answer. */
  replies?: Reply[];
  /** The ask that the attachments answer. Without one, they go to every peer. */
  ask?: string;
  /** A spec's review goes on with what the user's files hold now. */
  takeChanges?: boolean;
}

export function optional<T>(kind: ValueKind<T>, value: unknown, name: string): T | null {
  return value === undefined ? null : readValue(kind, value, name);
}

export function readRunRequest(request: RunRequest): { askedUsd: number | null; maxRounds: number | null } {
  if ((request.attachments?.length ?? 0) > LIMITS.attachments) {
    throw new UserError(`There are more than ${LIMITS.attachments} attachments. Give fewer.`);
  }
  return {
    askedUsd: optional(DOLLARS, request.maxCostUsd, "--max-cost"),
    maxRounds: optional(ROUNDS, request.maxRounds, "--max-rounds"),
  };
}

export function checkChangeRequest(request: ChangeRequest): void {
  const { only, without } = splitPaths(request.paths ?? []);
  if ([...only, ...without].some((path) => path.trim() === ""))
    throw new UserError("--path is empty. Name a file, a folder or a glob.");
  const checks = request.checks ?? [];
  if (checks.some((command) => command.trim() === "")) throw new UserError("--check is empty. Give a command.");
  if (checks.length > 0 && "pull" in request.target)
    throw new UserError("None of a pull request's code is run, so it takes no check. Attach its CI's log instead.");
  if (checks.length > 0 && request.target.kind === "patch")
    throw new UserError(
      "A check runs in the working tree, which a patch is not in. Apply the patch, and review the diff.",
    );
  if (request.byAgent && (checks.length > 0 || request.noChecks))
    throw new UserError(`An agent cannot choose the checks: the user lists them in their settings. ${ASK_THE_USER}`);
}

export interface Choices {
  chosen: PeerId[] | null;
  author: ApiPeerId | null;
  task: string | null;
  focus: string | null;
}

export function readChoices(request: Omit<CommonRequest, "folder">, settings: Settings): Choices {
  const [task, focus] = [request.task?.trim() || null, request.focus?.trim() || null];
  requireLength("task", task, LIMITS.taskChars);
  requireLength("focus", focus, LIMITS.focusChars);
  const author = optional(AUTHOR, request.author, "--author") ?? settings.author;
  return {
    chosen: optional(PEER_LIST, request.peers, "--peers") ?? settings.panel,
    author: author === "none" ? null : author,
    // A person's focus lets lesser defects outside it pass. An agent's is only a wish.
    ...(request.byAgent && focus
      ? { task: [task, `Look hardest at: ${focus}`].filter(Boolean).join("\n\n"), focus: null }
      : { task, focus }),
  };
}

/** The terms that a new review is held to for good. */
export function termsOf(settings: Settings, given: Pick<Terms, "author" | "focus" | "policy" | "spec">): Terms {
  const blockingSeverity = stricterSeverity(settings.blockingSeverity, given.policy.blockingSeverity ?? "critical");
  return { ...given, blockingSeverity, independentVendors: independentVendorsAsked(settings, given.policy) };
}
