// Gemini CLI. It has no command that tells whether it is logged in.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { isSameModel } from "../../model/model-names";
import { PeerError } from "../../model/problem";
import type { Driver } from "../connection";
import { asOneText, failure, usedTool } from "./common";
import { inEmptyFolder, linkHome, type Program, parseObject, runProgram, userHome } from "./program";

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

/** All that it gets of the user's home. Its transcript so goes with the call's folder. */
const LOGIN_AND_SETTINGS = [
  ".env",
  ...[
    ".env",
    "settings.json",
    "oauth_creds.json",
    "gemini-credentials.json",
    "google_accounts.json",
    "installation_id",
  ].map((name) => `.gemini/${name}`),
];
const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/GeminiCli",
  win32: "C:\\ProgramData\\gemini-cli",
};

interface Output {
  response?: string;
  error?: { message?: string };
  stats?: {
    tools?: { totalCalls?: number; byName?: object };
    models?: Record<string, { tokens?: Partial<Record<"prompt" | "candidates" | "cached" | "thoughts", number>> }>;
  };
}

const homeOf = (program: Program): string => program.env.GEMINI_CLI_HOME || userHome(program);

function settingsFiles(program: Program): string[] {
  const { GEMINI_CLI_SYSTEM_SETTINGS_PATH: named, GEMINI_CLI_SYSTEM_DEFAULTS_PATH: defaults } = program.env;
  const system = named || join(SYSTEM_FOLDERS[process.platform] ?? "/etc/gemini-cli", "settings.json");
  return [
    join(homeOf(program), ".gemini", "settings.json"),
    system,
    defaults || join(dirname(system), "system-defaults.json"),
  ];
}

/** The lists of all its settings files add up, so no switch or setting of ours takes these folders away. */
async function refuseIncludedFolders(program: Program): Promise<void> {
  for (const file of settingsFiles(program)) {
    const settings = parse(await readFile(file, "utf8").catch(() => ""));
    if ((settings?.context?.includeDirectories ?? settings?.includeDirectories)?.length > 0)
      throw new PeerError(
        "rejected",
        "has context.includeDirectories in its settings, so an @path in the change could upload files from there",
        file,
      );
  }
}

export function geminiDriver(program: Program): Driver {
  return {
    check: () => refuseIncludedFolders(program),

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
        const env = {
          GEMINI_CLI_TRUST_WORKSPACE: "true",
          GEMINI_SYSTEM_MD: pathOf("system.md"),
          NO_BROWSER: "true",
          GEMINI_CLI_HOME: await linkHome(homeOf(program), pathOf("home"), LOGIN_AND_SETTINGS),
        };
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
