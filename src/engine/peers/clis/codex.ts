// Codex. It keeps a tool that cannot be turned off, so the read-only sandbox stays on and any use of a tool fails the call.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PeerError } from "../../model/problem";
import type { Driver, Transcript } from "../connection";
import { asOneText, billed, failure, usedTool } from "./common";
import { inEmptyFolder, linkHome, type Program, runProgram, userHome } from "./program";

const FEATURES_OFF = [
  "shell_tool",
  "unified_exec",
  "hooks",
  "apps",
  "plugins",
  "view_image",
  "image_generation",
  "browser_use",
  "computer_use",
  "goals",
  "sleep_tool",
  "unbounded_connection_retries",
];
const SETTINGS = [
  "analytics.enabled=false",
  "approval_policy=never",
  "web_search=disabled",
  "project_doc_max_bytes=0",
  "agents.enabled=false",
  "skills.include_instructions=false",
  "tools.experimental_request_user_input.enabled=false",
];
const SWITCHES = [
  "--json",
  "--ephemeral",
  "--skip-git-repo-check",
  "--sandbox",
  "read-only",
  "--ignore-user-config",
  "--ignore-rules",
];
/** Its `exec` tool leaves no event on stdout. Only this module's log tells of it. */
const ENV = { RUST_LOG: "error,codex_core::stream_events_utils=info", NO_COLOR: "1" };
const TOOL_CALL = /^\S+Z +INFO (?:.*: )?codex_core::stream_events_utils: ToolCall: (\S+)/;
const INFO_LINES = /^\S+Z +INFO .*\n?/gm;

interface Event {
  type: string;
  item?: { type: string; text?: string; message?: string };
  error?: { message?: string };
  usage?: {
    input_tokens: number;
    cached_input_tokens?: number;
    output_tokens: number;
    reasoning_output_tokens?: number;
  };
}

export function codexDriver(program: Program): Driver {
  let known: string[] = [];
  return {
    check: (signal) =>
      inEmptyFolder({}, async (cwd) => {
        const [login, features] = await Promise.all(
          [
            ["login", "status"],
            ["features", "list"],
          ].map((args) => runProgram(program, { args, cwd, signal })),
        );
        if (login?.code !== 0) throw new PeerError("key", "is not logged in");
        // What it prints of another login can hold part of a key.
        if (!/using ChatGPT/i.test(login.stdout + login.stderr)) throw billed();
        if (features?.code !== 0) throw new PeerError("model", "is too old to have its tools turned off");
        // Turning off a feature that it does not know is an error.
        known = features.stdout.split("\n").map((line) => line.split(/\s/)[0] ?? "");
      }),

    stream: ({ prompt, model, effort }, transcript, signal) =>
      inEmptyFolder(
        { "system.md": prompt.system, "schema.json": JSON.stringify(prompt.schema) },
        async (cwd, pathOf) => {
          const settings = [
            ...SETTINGS,
            `model_instructions_file=${JSON.stringify(pathOf("system.md"))}`,
            ...(effort ? [`model_reasoning_effort=${effort}`] : []),
          ];
          const args = [
            ...["exec", ...SWITCHES, `--model=${model}`, "--output-schema", pathOf("schema.json")],
            ...FEATURES_OFF.filter((name) => known.includes(name)).flatMap((name) => ["--disable", name]),
            ...settings.flatMap((setting) => ["-c", setting]),
            "-",
          ];
          const onEvent = (event: Event): void => read(event, transcript);
          const { stderr } = await runProgram(program, {
            args,
            cwd,
            env: { ...ENV, ...(await withoutInstructions(program, pathOf("home"))) },
            input: asOneText(prompt),
            signal,
            onEvent,
            onLog,
          });
          if (transcript.ending === null) throw failure(stderr.replace(INFO_LINES, ""), transcript.text !== "");
        },
      ),
  };
}

/** Codex adds these files of its home to every prompt. */
async function withoutInstructions(program: Program, into: string): Promise<{ CODEX_HOME?: string }> {
  const home = program.env.CODEX_HOME || join(userHome(program), ".codex");
  if (!["AGENTS.md", "AGENTS.override.md"].some((name) => existsSync(join(home, name)))) return {};
  // A login in the system's keyring is filed under the home's path.
  if (!existsSync(join(home, "auth.json")))
    throw new PeerError(
      "rejected",
      'would send your global AGENTS.md, since its login is not in auth.json. Log in with cli_auth_credentials_store = "file"',
    );
  return { CODEX_HOME: await linkHome(home, into, ["auth.json", "auth.lock", "installation_id", ".env"]) };
}

function onLog(line: string): void {
  const tool = TOOL_CALL.exec(line)?.[1];
  if (tool) throw usedTool(tool);
}

function read({ type, item, error, usage }: Event, transcript: Transcript): void {
  if (item?.type === "agent_message") {
    transcript.text = item.text ?? "";
    transcript.progress(transcript.text);
  } else if (item?.type === "error") {
    // It names the served model only when that is another.
    transcript.servedModel = /model rerouted: \S+ -> (\S+)/.exec(item.message ?? "")?.[1] ?? transcript.servedModel;
  } else if (item && item.type !== "reasoning") throw usedTool(item.type);
  if (type === "turn.failed") throw failure(error?.message ?? "", transcript.text !== "");
  if (type === "turn.completed") {
    transcript.ending = "complete";
    transcript.usage = usage
      ? {
          input: usage.input_tokens,
          cacheRead: usage.cached_input_tokens ?? 0,
          cacheWrite: 0,
          output: usage.output_tokens,
          reasoning: usage.reasoning_output_tokens ?? 0,
        }
      : null;
  }
}
