import { CLI_IDS, CLIS, type CliId, isCli } from "../../model/catalog";
import { effortFor, makerOf } from "../../model/model-names";
import type { Settings } from "../../settings/settings";
import { antigravityDriver } from "../clis/antigravity";
import { claudeDriver } from "../clis/claude";
import { codexDriver } from "../clis/codex";
import { geminiDriver } from "../clis/gemini";
import { findProgram, type Program } from "../clis/program";
import type { Driver } from "../connection";
import { type Peer, SUBSCRIPTION } from "./peer";
import type { Route } from "./route";

const DRIVERS: Record<CliId, (program: Program) => Driver> = {
  "codex-cli": codexDriver,
  "claude-cli": claudeDriver,
  "gemini-cli": geminiDriver,
  antigravity: antigravityDriver,
};

export const CLI_ROUTE: Route = {
  find: (name, { settings, env }) => (isCli(name) ? cliPeer(name, settings, env) : null),
  names: () => [...CLI_IDS],
};

function cliPeer(peer: CliId, settings: Settings, env: NodeJS.ProcessEnv): Peer {
  const entry = CLIS[peer];
  const { model: name, effort, command } = settings.clis[peer];
  const program = findProgram(entry, command, env);
  const vendor = makerOf(name) ?? (entry.servesOthers ? null : entry.vendor);
  const { contextTokens } = entry;
  return {
    peer,
    kind: "cli",
    model: name,
    vendor,
    owner: entry.vendor,
    host: `your ${entry.title} login`,
    route: program && { driver: checkedOnce(DRIVERS[peer](program)) },
    models: [
      {
        name,
        vendor,
        effort: entry.takesEffort ? effortFor(name, effort) : null,
        maxOutputTokens: 32_000,
        contextTokens,
        tariff: SUBSCRIPTION,
      },
    ],
    unavailable: program
      ? null
      : { kind: "model", message: `is not installed (${command ?? `no ${entry.program} on the PATH`})` },
  };
}

/** The login is checked once per run, and not before each call. */
function checkedOnce({ check, stream }: Driver): Driver {
  let checked: Promise<void> | undefined;
  return {
    stream,
    check(signal) {
      checked ??= check(signal).catch((error: unknown) => {
        checked = undefined;
        throw error;
      });
      return checked;
    },
  };
}
