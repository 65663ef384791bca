// A coding agent at the command line. It is held to the limits of the MCP tools.
import { ASK_THE_USER, UserError } from "../../base/errors";
import type { ApiPeerId } from "../../model/catalog";
import { optional, type RunRequest, readRunRequest } from "../../protocols/shared/request";
import { BY_HAND } from "../../protocols/spec/roles";
import { AUTHOR } from "../../settings/values";
import type { Services } from "../host";

/** What agents set for the commands that they run, and the vendor, where the agent has only one. */
const MARKERS: Record<string, ApiPeerId | null> = {
  CLAUDECODE: "claude",
  CODEX_THREAD_ID: "codex",
  CODEX_SANDBOX: "codex",
  CODEX_SANDBOX_NETWORK_DISABLED: "codex",
  CODEX_CI: "codex",
  GEMINI_CLI: "gemini",
  CURSOR_AGENT: null,
  COPILOT_CLI: null,
  COPILOT_AGENT: null,
  OPENCODE: null,
  AUGMENT_AGENT: null,
  AI_AGENT: null,
};

export interface ShellAgent {
  /** The variable that tells of it. */
  marker: string;
  /** Null if the agent runs any vendor's models, or one agent runs inside another. */
  author: ApiPeerId | null;
}

/** Null where a person is at the shell. */
export function shellAgent(env: NodeJS.ProcessEnv): ShellAgent | null {
  const set = Object.keys(MARKERS).filter((name) => env[name] && !/^(0|false)$/i.test(env[name]));
  const [author = null, other] = new Set(set.flatMap((name) => MARKERS[name] ?? []));
  return set[0] === undefined ? null : { marker: set[0], author: other ? null : author };
}

export function requirePerson({ shellAgent: agent }: Services, toDo: string): void {
  if (agent)
    throw new UserError(`An agent cannot ${toDo}, and ${agent.marker} shows that one runs this. ${ASK_THE_USER}`);
}

type Wishes = RunRequest & Partial<Record<"peers" | "lead" | "settler" | "author" | "fresh", unknown>>;

/** The request as its caller may make it. A person's stays as it is. */
export function asCallers<Request extends Wishes>(services: Services, request: Request): Request {
  const agent = services.shellAgent;
  if (agent === null) return request;
  const settings = services.settingsWith();
  const { askedUsd, maxRounds } = readRunRequest(request);
  const named = optional(AUTHOR, request.author, "--author");
  const author = agent.author ?? (settings.author === "none" ? named : settings.author);
  if (request.peers !== undefined || request.lead !== undefined || (request.settler ?? BY_HAND) !== BY_HAND)
    requirePerson(services, "choose reviewers");
  if (askedUsd !== null && askedUsd > (settings.maxCostUsd ?? 0)) requirePerson(services, "set or raise a ceiling");
  if (maxRounds !== null && maxRounds > settings.maxRounds) requirePerson(services, "allow more rounds");
  if (named !== null && named !== author) requirePerson(services, "name another author");
  if (request.fresh) requirePerson(services, "have unchanged work reviewed afresh");
  return { ...request, author: author ?? undefined, byAgent: true };
}
