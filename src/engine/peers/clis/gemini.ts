// Gemini CLI. It has no command that tells whether it is logged in.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { isSameModel } from "../models";
import type { Driver } from "../peer";
import { PeerError } from "../problem";
import { asOneText, failure, usedTool } from "./common";
import { inEmptyFolder, type Program, parseObject, runProgram } from "./program";

const NOT_LOGGED_IN = 41;
const UNUSED = "cross-review-none";
const DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n';
const SETTINGS = {
  tools: { core: [] },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false, fileName: UNUSED, fileFiltering: { respectGeminiIgnore: true } },
  advanced: { ignoreLocalEnv: true },
  privacy: { usageStatisticsEnabled: false },
  general: { maxAttempts: 1 },
  // Never an API key, and never paid credits.
  security: { auth: { enforcedType: "oauth-personal" } },
  billing: { overageStrategy: "never" },
};
const FILES = {
  "deny.toml": DENY_ALL,
  "work/.gemini/settings.json": JSON.stringify(SETTINGS),
  // An @path in the reviewed text that names a file here would upload it, and respace the text around every other @.
  "work/.geminiignore": "*\n",
};

interface Output {
  response?: string;
  error?: { message?: string };
  stats?: {
    tools?: { totalCalls?: number; byName?: object };
    models?: Record<string, { tokens?: Partial<Record<"prompt" | "candidates" | "cached" | "thoughts", number>> }>;
  };
}

/** No switch or setting of ours takes these folders away. The file may hold comments, so it is not parsed. */
async function refuseIncludedFolders({ GEMINI_CLI_HOME, HOME, USERPROFILE }: NodeJS.ProcessEnv): Promise<void> {
  const home = GEMINI_CLI_HOME || (process.platform === "win32" ? USERPROFILE : HOME) || homedir();
  const settings = await readFile(join(home, ".gemini", "settings.json"), "utf8").catch(() => "");
  if (/^(?![ \t]*\/\/).*"includeDirectories"\s*:\s*\[\s*[^\s\]]/m.test(settings)) {
    throw new PeerError(
      "rejected",
      "has context.includeDirectories in its settings, so an @path in the change could upload files from there",
    );
  }
}

export function geminiDriver(program: Program): Driver {
  return {
    check: () => refuseIncludedFolders(program.env),

    stream: ({ prompt, model }, transcript, signal) =>
      inEmptyFolder({ ...FILES, "system.md": prompt.system }, async (cwd, pathOf) => {
        const args = [
          "-o",
          "json",
          `--model=${model}`,
          "-e",
          "none",
          "--allowed-mcp-server-names",
          UNUSED,
          "--policy",
          pathOf("deny.toml"),
        ];
        // With --skip-trust in place of the first, it would ignore the folder's settings and run the user's hooks.
        const env = { GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_SYSTEM_MD: pathOf("system.md"), NO_BROWSER: "true" };
        const { code, stdout, stderr } = await runProgram(program, {
          args,
          cwd,
          env,
          input: asOneText(prompt),
          signal,
        });
        if (code === NOT_LOGGED_IN) throw new PeerError("key", "is not logged in with a Google account");

        const { response, error, stats }: Output =
          parseObject(stdout) ?? parseObject(stderr.slice(stderr.lastIndexOf("\n{") + 1)) ?? {};
        if (stats?.tools?.totalCalls) throw usedTool(Object.keys(stats.tools.byName ?? {}).join(", "));
        if (code !== 0 || error || response === undefined)
          throw failure(error?.message ?? stderr.slice(-2000), Boolean(response));
        const served = Object.entries(stats?.models ?? {}).filter(([, { tokens }]) => tokens?.candidates);
        const [name = null, { tokens = {} } = {}] =
          served.find(([other]) => !isSameModel(model, other)) ?? served[0] ?? [];
        const reasoning = tokens.thoughts ?? 0;
        transcript.servedModel = name;
        transcript.usage = {
          input: tokens.prompt ?? 0,
          cacheRead: tokens.cached ?? 0,
          cacheWrite: 0,
          output: (tokens.candidates ?? 0) + reasoning,
          reasoning,
        };
        transcript.text = response;
        transcript.ending = "complete";
      }),
  };
}
