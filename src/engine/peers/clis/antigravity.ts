// Antigravity. Experimental: written from its changelog, and never run. No switch is known that takes its tools away.
import type { Driver, Transcript } from "../connection";
import { asOneText, failure, usedTool } from "./common";
import { inEmptyFolder, type Program, runProgram } from "./program";

const SWITCHES = [
  "--input-format",
  "stream-json",
  "--output-format",
  "stream-json",
  "--mode",
  "plan",
  "--sandbox",
  "--disable-slash-commands",
];

interface Event {
  event: string;
  step_update?: Record<string, unknown>;
  result?: { status?: string; response?: string; finished_reason?: string; error?: string; denied_actions?: unknown[] };
}

export function antigravityDriver(program: Program): Driver {
  return {
    check: async () => {},

    stream: ({ prompt, model }, transcript, signal) =>
      inEmptyFolder({}, async (cwd) => {
        // It would read @path as a file to attach. An invisible joiner keeps the text as it looks.
        const content = `${prompt.system}\n\n${asOneText(prompt)}`.replaceAll("@", "@\u2060");
        const { stdout, stderr } = await runProgram(program, {
          args: [...SWITCHES, "--model", model, "--print-timeout", "24h"],
          cwd,
          env: { AGY_CLI_DISABLE_AUTO_UPDATE: "true" },
          input: `${JSON.stringify({ event: "user", message: { role: "user", content } })}\n`,
          signal,
          onEvent: (event: Event) => read(event, transcript),
        });
        if (transcript.ending === null) throw failure(stderr || stdout.slice(-2000), stdout.includes('"step_update"'));
      }),
  };
}

function read({ step_update: step, result }: Event, transcript: Transcript): void {
  const namesTool = ([field, value]: [string, unknown]): boolean =>
    (/tool/i.test(field) && Boolean(value)) || (/type$/i.test(field) && /tool/i.test(String(value)));
  if (step && Object.entries(step).some(namesTool)) throw usedTool("a step");
  if (result === undefined) return;
  if (result.denied_actions?.length) throw usedTool("it was denied");
  if (result.status !== "SUCCESS") throw failure(result.error ?? result.status ?? "", Boolean(result.response));
  transcript.text = (result.response ?? "").replace(/\u2060|\\u2060/g, "");
  transcript.detail = result.finished_reason ?? "";
  transcript.ending = result.finished_reason ? "cut_off" : "complete";
}
