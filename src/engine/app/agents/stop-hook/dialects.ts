// What each agent sends to its stop hook, and what it wants back. Cursor and VS Code also run the hooks in Claude Code's
// settings, so the agent is told by its input and never by an option.
import * as z from "zod";
import { decodeText } from "../../../base/bytes";
import { UserError } from "../../../base/errors";
import { oneLine } from "../../../report/plain";
import { isRecord } from "../../../settings/json-file";
import { readLimited } from "../../../subject/read-limited";

/** The input holds the agent's last message, and the Gemini CLI's the prompt too. */
const LARGEST_INPUT_BYTES = 10_000_000;

const text = z.string().nullish();
const INPUT = z.object({
  ...{ cwd: text, hook_event_name: text, session_id: text, model: text, permission_mode: text },
  stop_hook_active: z.boolean().nullish(),
  // Codex.
  turn_id: text,
  // Copilot.
  ...{ sessionId: text, timestamp: z.unknown().optional() },
  // Cursor.
  ...{ conversation_id: text, status: text, workspace_roots: z.array(z.string()).nullish() },
});
const STOP_EVENTS = ["stop", "afteragent", "agentstop"];

export type Dialect = "claude" | "codex" | "gemini" | "cursor" | "copilot" | "vscode";

/** How long to wait for a review where the hook has the agent's default time limit. */
export const DEFAULT_WAIT_SECONDS: Record<Dialect, number> = {
  claude: 570,
  codex: 570,
  gemini: 50,
  cursor: 25,
  copilot: 25,
  vscode: 25,
};

export interface AgentStop {
  dialect: Dialect;
  session: string;
  folders: string[];
  model: string | null;
  /** A stop hook has kept it going since the user last spoke. */
  isContinuing: boolean;
  /** Why this stop ends no work, if so. */
  notFinished: string | null;
}

export interface StopAnswer {
  /** For the user. */
  line: string;
  /** For the agent, which then goes on. */
  handBack?: string;
}

export async function readAgentStop(input: AsyncIterable<Buffer>): Promise<AgentStop> {
  const tooLarge = "The hook's input is over the limit of 10 MB.";
  const given = parseInput(decodeText(await readLimited("The hook's input", input, LARGEST_INPUT_BYTES, tooLarge)));
  const event = given.hook_event_name ?? "Stop";
  if (!STOP_EVENTS.includes(event.toLowerCase()))
    throw new UserError(`The hook was run for "${event.slice(0, 40)}". Register it for the agent's stop alone.`);
  // On Windows, Cursor writes /c:/folder.
  const roots = given.workspace_roots?.map((root) => root.replace(/^\/(?=[a-z]:)/i, ""));
  return {
    dialect: dialectOf(given),
    session: given.session_id ?? given.sessionId ?? given.conversation_id ?? "",
    folders: roots ?? [given.cwd || "."],
    model: given.model || null,
    isContinuing: given.stop_hook_active === true,
    notFinished:
      given.permission_mode === "plan"
        ? "The agent is only planning."
        : given.status === "aborted" || given.status === "error"
          ? "The agent's turn broke off."
          : null,
  };
}

function parseInput(json: string): z.infer<typeof INPUT> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // Refused below.
  }
  if (!isRecord(value)) throw new UserError("The hook's input is not the JSON object that an agent sends.");
  const { data, error } = INPUT.safeParse(value);
  if (error) throw new UserError(`The hook's input has a "${error.issues[0]?.path.join(".")}" of the wrong type.`);
  return data;
}

function dialectOf(given: z.infer<typeof INPUT>): Dialect {
  if (given.workspace_roots) return "cursor";
  if (given.hook_event_name?.toLowerCase() === "afteragent") return "gemini";
  if (given.turn_id) return "codex";
  if (given.timestamp === undefined) return "claude";
  return given.hook_event_name ? "vscode" : "copilot";
}

export function renderStopAnswer(dialect: Dialect, answer: StopAnswer): { stdout: string; stderr: string } {
  const line = `Cross Review: ${oneLine(answer.line)}`;
  const block = answer.handBack === undefined ? null : { decision: "block", reason: answer.handBack };
  const lines = (...objects: object[]): string => objects.map((object) => `${JSON.stringify(object)}\n`).join("");
  switch (dialect) {
    // It has no field for the user, and logs stderr.
    case "cursor":
      return { stdout: lines({ followup_message: answer.handBack }), stderr: `${line}\n` };
    case "copilot":
      return { stdout: lines({ type: "progress", message: line }, block ?? {}), stderr: "" };
    case "vscode": {
      const nested = block && { hookSpecificOutput: { hookEventName: "Stop", ...block } };
      return { stdout: lines({ ...block, ...nested, systemMessage: line }), stderr: "" };
    }
    default:
      return { stdout: lines({ ...block, systemMessage: line }), stderr: "" };
  }
}
