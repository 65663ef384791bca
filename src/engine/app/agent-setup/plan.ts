// Setting a coding agent up with the server, the skill and the stop hook, and undoing that.
import { readFileSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../../base/bytes";
import { UserError } from "../../base/errors";
import { isSound } from "../../settings/endpoints";
import { isRecord } from "../../settings/json-file";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import {
  type AgentFiles,
  agentNamed,
  type CodingAgent,
  filesOf,
  HOOK_ARGUMENTS,
  SERVER_NAME,
  serverTable,
  serverVariables,
} from "./agents";
import { Draft, saveAll } from "./draft";
import { JsonSettings } from "./json-settings";
import { Launcher } from "./launcher";
import { Receipt } from "./receipt";
import { shellWords } from "./shell-command";
import { TomlServers } from "./toml-servers";

const OUR_HOOK =
  /(?:cross-review(?:\.cmd)?|cross-review.*cli\.js)["']? hook stop(?: +--[\w-]+[ =][^\s;&|]+)*(?: \|\| exit 1)?\s*$/;

export interface SetupRequest {
  agent: string;
  /** Left out, a hook stays as it is. */
  hook?: boolean;
  undo?: boolean;
  /** For the server's command line. */
  serverArguments?: string[];
  /** The folder that holds our dist and skills. */
  packageDir: string;
  /** Says where the user's home and the agent's settings are. */
  env: NodeJS.ProcessEnv;
}

export interface SetupStep {
  file: string;
  action: "add" | "update" | "remove";
  part: "server" | "skill" | "hook" | "launcher";
  /** What goes into the file. The rest of it may hold secrets, and is never shown. */
  text?: string;
}

export interface SetupPlan {
  agent: string;
  steps: SetupStep[];
  notes: string[];
  write(): void;
}

/** Reads the agent's files, and writes nothing yet. */
export function planAgentSetup(services: Services, request: SetupRequest): SetupPlan {
  const { steps, notes, agent } = new Setup(services, request);
  return {
    ...{ agent: agent.label, steps, notes },
    write() {
      requirePerson(services, "change an agent's set-up");
      // A running agent rewrites its files, and may have done so while the user read the plan.
      const now = new Setup(services, request);
      if (!isDeepStrictEqual(now.steps, steps))
        throw new UserError(
          `The settings of ${agent.label} have changed meanwhile, so nothing was written. Try again.`,
        );
      now.write();
    },
  };
}

class Setup {
  readonly agent: CodingAgent;
  readonly steps: SetupStep[] = [];
  readonly notes: string[] = [];
  private readonly files: AgentFiles;
  private readonly launcher: Launcher;
  private readonly receipt: Receipt;
  /** The Gemini CLI has its servers and hooks in one file. */
  private readonly drafts = new Map<string, Draft>();

  constructor(
    services: Services,
    private readonly request: SetupRequest,
  ) {
    const { dataDir } = services;
    this.agent = agentNamed(request.agent);
    this.files = filesOf(this.agent, request.env);
    this.launcher = new Launcher(dataDir, request.packageDir);
    this.receipt = new Receipt(dataDir);
    if (request.undo) this.removeServer();
    else this.addServer(serverVariables(request.env, services.settingsWith().endpoints.filter(isSound)));
    if (request.undo || request.hook === false) this.removeHooks();
    else if (request.hook) this.addHook();
    this.planSkill();
    if (!request.undo) this.planLauncher();
  }

  write(): void {
    saveAll([this.receipt.draft, ...this.drafts.values()]);
    try {
      if (this.draftOf(this.files.skill).text === null) rmdirSync(dirname(this.files.skill));
    } catch {
      // The user keeps other files there, or it is gone.
    }
  }

  private draftOf(file: string, newMode?: number): Draft {
    const draft = this.drafts.get(file) ?? new Draft(file, newMode);
    this.drafts.set(file, draft);
    return draft;
  }

  private planLauncher(): void {
    const { path: file, script, installed } = this.launcher;
    if (installed === script) return;
    this.draftOf(file, 0o700).text = script;
    this.steps.push({ file, action: installed === null ? "add" : "update", part: "launcher", text: script });
  }

  /** `words` is the command line of the server that has our name, if there is one. */
  private servers(): { file: string; json: JsonSettings; toml: TomlServers | null; words: unknown[] | null } {
    const file = this.files.servers;
    const json = new JsonSettings(this.draftOf(file), this.receipt);
    const toml = file.endsWith(".toml") ? new TomlServers(this.draftOf(file), this.receipt) : null;
    const present = toml ? toml.ours : json.at(["mcpServers", SERVER_NAME]);
    const words = isRecord(present) ? [present.command, present.args].flat() : present === undefined ? null : [];
    return { file, json, toml, words };
  }

  private addServer(variables: string[]): void {
    const { file, json, toml, words } = this.servers();
    const launch = this.launcher.launch("mcp", ...(this.request.serverArguments ?? []));
    if (words === null) {
      const server = this.agent.server(launch, variables);
      if (toml) toml.add(server);
      else json.add(["mcpServers"], SERVER_NAME, server);
      const text = toml ? serverTable(server) : entryText(["mcpServers", SERVER_NAME], server);
      this.steps.push({ file, action: "add", part: "server", text });
    } else if (!words.includes("mcp") || !/cross-review|cli\.js/.test(words.join())) {
      throw new UserError(
        `${file} has another server named ${SERVER_NAME}, so nothing was written. Rename or remove it.`,
      );
    } else if (!isDeepStrictEqual(words, [launch.command, ...launch.args])) {
      this.notes.push(`The server in ${file} has another command line, which is kept. To replace it, remove it first.`);
    }
  }

  private removeServer(): void {
    const { file, json, toml, words } = this.servers();
    if (words === null) return;
    // An entry that the user wrote may hold keys.
    if (!words.includes(this.launcher.path)) {
      this.notes.push(`The server in ${file} was not written by this set-up, and is kept.`);
      return;
    }
    if (toml) toml.remove();
    else {
      json.remove(["mcpServers", SERVER_NAME]);
      json.prune(["mcpServers"]);
    }
    this.steps.push({ file, action: "remove", part: "server" });
  }

  private planSkill(): void {
    const file = this.files.skill;
    const draft = this.draftOf(file);
    const text = readFileSync(join(this.request.packageDir, "skills", "cr", "SKILL.md"), "utf8");
    const hashOf = (skill: string): string => sha256(skill.replaceAll("\r\n", "\n"));
    const [present, wanted] = [
      draft.text === null ? null : hashOf(draft.text),
      this.request.undo ? null : hashOf(text),
    ];
    const isEdited = present !== null && present !== hashOf(text) && !this.receipt.has(file, present);
    if (isEdited || (wanted === null && draft.isLink)) {
      this.notes.push(`${file} is yours or has your edits, and is kept.`);
      return;
    }
    if (present !== null) this.receipt.remove(file, present);
    if (wanted !== null) this.receipt.add(file, wanted);
    if (present === wanted) return;
    draft.text = wanted === null ? null : text;
    if (wanted === null) this.steps.push({ file, action: "remove", part: "skill" });
    else this.steps.push({ file, action: present === null ? "add" : "update", part: "skill", text });
  }

  private addHook(): void {
    const { stopEvent, hooksVersion, hookNote, windowsShell } = this.agent;
    const file = this.files.hooks;
    const settings = new JsonSettings(this.draftOf(file), this.receipt);
    const program = shellWords([this.launcher.path], windowsShell);
    const place = this.placeOfHook(settings);
    if (place !== null) {
      if (!JSON.stringify(settings.at(place)).includes(JSON.stringify(program).slice(1, -1)))
        this.notes.push(`The hook in ${file} starts another program, and is kept. To replace it, remove it first.`);
      return;
    }
    const hook = this.agent.hook(`${program} ${HOOK_ARGUMENTS}`);
    if (hooksVersion) settings.ensure("version", hooksVersion);
    settings.add(["hooks", stopEvent], null, hook);
    this.steps.push({ file, action: "add", part: "hook", text: entryText(["hooks", stopEvent], hook) });
    this.notes.push("With the hook, each stop after a change starts a paid review, within half of the day's ceiling.");
    if (hookNote) this.notes.push(hookNote);
  }

  private removeHooks(): void {
    const file = this.files.hooks;
    const settings = new JsonSettings(this.draftOf(file), this.receipt);
    if (this.placeOfHook(settings) === null) return;
    for (let place = this.placeOfHook(settings); place; place = this.placeOfHook(settings)) settings.remove(place);
    settings.prune(["hooks", this.agent.stopEvent], "version");
    this.steps.push({ file, action: "remove", part: "hook" });
  }

  /** Our hook, with its group if it is alone in one. */
  private placeOfHook(settings: JsonSettings): (string | number)[] | null {
    const list = ["hooks", this.agent.stopEvent];
    const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
    const isOurs = (hook: unknown): boolean => isRecord(hook) && OUR_HOOK.test(String(hook.command));
    for (const [index, entry] of itemsOf(settings.at(list)).entries()) {
      const group = isRecord(entry) && "hooks" in entry ? itemsOf(entry.hooks) : [entry];
      const within = group.findIndex(isOurs);
      if (within >= 0) return group.length === 1 ? [...list, index] : [...list, index, "hooks", within];
    }
    return null;
  }
}

function entryText(path: string[], value: unknown): string {
  return `${path.join(".")}: ${JSON.stringify(value, null, 2)}`;
}

export function renderSetupPlan({ steps, notes }: Pick<SetupPlan, "steps" | "notes">): string {
  const described = steps.map(({ file, action, part, text }) => {
    const heading = `${file}: ${action} the ${part}`;
    return text === undefined ? heading : `${heading}\n\n${text.trimEnd().replace(/^(?=.)/gm, "    ")}`;
  });
  return [...described, ...notes].map((paragraph) => `${paragraph}\n`).join("\n");
}
