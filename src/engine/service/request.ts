import { resolve } from "node:path";
import { UserError } from "../errors";
import type { Attachment } from "../evidence/attachments";
import type { ApiPeerId, PeerId } from "../peers/catalog";
import type { Material } from "../protocols/panel/material";
import { currentSnapshot } from "../review/queries";
import { ROUNDS, type Settings } from "../settings/settings";
import { AUTHOR, DOLLARS, PEER_LIST, readValue, type ValueKind } from "../settings/values";
import type { TargetRequest } from "../subject/capture";
import { LIMITS, requireLength } from "../subject/limits";
import { MASK } from "../subject/secrets/masker";
import type { Services } from "./host";

/** Values may come as the user typed them; the engine checks them. */
export interface RunRequest {
  maxRounds?: string | number;
  maxCostUsd?: string | number;
  attachments?: Attachment[];
  /** An agent's attachments are labelled as such, and it runs only the checks that the user allows to agents. */
  byAgent?: boolean;
}

export interface ReviewRequest extends RunRequest {
  /** A second opinion: one peer, one look, and no verdict. */
  opinion?: boolean;
  folder: string;
  target: TargetRequest;
  paths?: string[];
  peers?: string | string[];
  author?: string;
  task?: string;
  focus?: string;
  /** Commands to run beside those in the user's settings. */
  checks?: string[];
  /** Leaves out those in the settings. */
  noChecks?: boolean;
  /** Pays again for a snapshot whose verdict is stored. */
  fresh?: boolean;
}

export interface ResumeRequest extends RunRequest {
  /** The ask that the attachments answer. Without one, they go to every peer. */
  ask?: string;
}

function optional<T>(kind: ValueKind<T>, value: unknown, name: string): T | null {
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

export interface Choices {
  chosen: PeerId[] | null;
  author: ApiPeerId | null;
  task: string | null;
  focus: string | null;
}

export function readChoices(request: ReviewRequest, settings: Settings): Choices {
  const [task, focus] = [request.task?.trim() || null, request.focus?.trim() || null];
  requireLength("task", task, LIMITS.taskChars);
  requireLength("focus", focus, LIMITS.focusChars);
  if (request.paths?.some((path) => path.trim() === ""))
    throw new UserError("--path is empty. Name a file, a folder or a glob.");
  const checks = request.checks ?? [];
  if (checks.some((command) => command.trim() === "")) throw new UserError("--check is empty. Give a command.");
  if (checks.length > 0 && request.target.kind === "patch")
    throw new UserError(
      "A check runs in the working tree, which a patch is not in. Apply the patch, and review the diff.",
    );
  if (request.byAgent && (checks.length > 0 || request.noChecks))
    throw new UserError("An agent cannot choose the checks. The user lists them in their settings.");
  const author = optional(AUTHOR, request.author, "--author") ?? settings.author;
  return {
    chosen: optional(PEER_LIST, request.peers, "--peers") ?? settings.panel,
    author: author === "none" ? null : author,
    task,
    focus,
  };
}

/** What would review the same subject again; null for a patch, which is not kept. */
export function requestOf({ store }: Services, id: string): ReviewRequest | null {
  const review = store.load(store.resolveId(id));
  const { root, prefix, target, paths } = review.subject;
  if (root === null || target.kind === "patch") return null;
  const { task, focus } = store.blob<Material>(currentSnapshot(review).blob).snapshot;
  const checks = review.checks.map(({ command }) => command).filter((command) => !command.includes(MASK));
  return {
    opinion: review.protocol === "opinion",
    folder: resolve(root, prefix),
    target,
    paths,
    task: task ?? undefined,
    focus: focus ?? undefined,
    checks,
  };
}
