// Claude Code.

import { PeerError } from "../../model/problem";
import type { Driver, Transcript } from "../connection";
import { asOneText, billed, failure, usedTool } from "./common";
import { inEmptyFolder, type Program, parseObject, runProgram } from "./program";

const ENV = {
  // Without this, an @path in the reviewed text uploads that file.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_MAX_RETRIES: "0",
};
const SWITCHES = [
  "--safe-mode",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
  "--permission-prompts",
  "none",
  "--tools=",
];

interface Event {
  type: string;
  subtype?: string;
  tools?: string[];
  mcp_servers?: unknown[];
  apiKeySource?: string;
  event?: { delta?: { text?: string; thinking?: string } };
  message?: { model?: string; content?: { type: string; name?: string }[] };
  result?: string;
  is_error?: boolean;
  stop_reason?: string;
  usage?: {
    input_tokens: number;
    output_tokens: number;
    cache_read_input_tokens?: number;
    cache_creation_input_tokens?: number;
  };
}

export function claudeDriver(program: Program): Driver {
  return {
    check: (signal) =>
      inEmptyFolder({}, async (cwd) => {
        const { stdout } = await runProgram(program, { args: ["auth", "status"], cwd, env: ENV, signal });
        const status: { loggedIn?: boolean; authMethod?: string; apiProvider?: string; apiKeySource?: string } =
          parseObject(stdout) ?? {};
        if (!status.loggedIn) throw new PeerError("key", "is not logged in");
        if (status.apiKeySource || /api_key/.test(status.authMethod ?? "") || status.apiProvider !== "firstParty") {
          throw billed(status.apiKeySource ?? `${status.authMethod}, ${status.apiProvider}`);
        }
      }),

    stream: ({ prompt, model, effort }, transcript, signal) =>
      inEmptyFolder({ "system.md": prompt.system }, async (cwd, pathOf) => {
        const args = [
          "-p",
          ...SWITCHES,
          "--system-prompt-file",
          pathOf("system.md"),
          `--model=${model}`,
          ...(effort ? ["--effort", effort] : []),
        ];
        const output = ["--output-format", "stream-json", "--verbose", "--include-partial-messages"];
        const onEvent = (event: Event): void => read(event, transcript);
        const { stderr } = await runProgram(program, {
          args: [...args, ...output],
          cwd,
          env: ENV,
          input: asOneText(prompt),
          signal,
          onEvent,
        });
        if (transcript.ending === null) throw failure(stderr, transcript.text !== "");
      }),
  };
}

function read(event: Event, transcript: Transcript): void {
  if (event.subtype === "init") {
    if (event.tools?.length || event.mcp_servers?.length)
      throw new PeerError("tool_use", "was started with tools that could not be turned off", event.tools?.join(", "));
    if (event.apiKeySource && event.apiKeySource !== "none") throw billed(event.apiKeySource);
  } else if (event.type === "stream_event") {
    const { text = "", thinking = "" } = event.event?.delta ?? {};
    transcript.text += text;
    transcript.progress(text + thinking);
  } else if (event.type === "assistant") {
    const tool = event.message?.content?.find(({ type }) => type.endsWith("tool_use"));
    if (tool) throw usedTool(tool.name ?? tool.type);
    // Its own error messages come from a model named "<synthetic>".
    if (event.message?.model && !event.message.model.startsWith("<")) transcript.servedModel = event.message.model;
  } else if (event.type === "result") {
    if (event.is_error && event.stop_reason !== "refusal")
      throw failure(event.result ?? event.subtype ?? "", transcript.text !== "");
    const {
      input_tokens = 0,
      output_tokens = 0,
      cache_read_input_tokens: cacheRead = 0,
      cache_creation_input_tokens: cacheWrite = 0,
    } = event.usage ?? {};
    transcript.usage = {
      input: input_tokens + cacheRead + cacheWrite,
      cacheRead,
      cacheWrite,
      output: output_tokens,
      reasoning: 0,
    };
    transcript.text = event.result ?? "";
    transcript.detail = event.stop_reason ?? "";
    transcript.ending =
      ({ end_turn: "complete", refusal: "refusal", max_tokens: "cut_off" } as const)[transcript.detail] ?? "failed";
  }
}
