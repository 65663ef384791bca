import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import {
  type ApiPeerId,
  type ChangeRequest,
  type Engine,
  openEngine,
  type Plan,
  type Report,
  type ResumeRequest,
} from "../../src/engine";
import { CHANGED_LINE, cartSource, FILE, SOUND_LINE } from "./replies";
import { BARE_ENV, Repository, removeFolder, scratchFolder } from "./repository";
import { Vendors } from "./vendors";

export const PROJECT = join(__dirname, "..", "..");
/** The benchmarks name an installed package. */
export const CLI = join(process.env.INSTALLED_PACKAGE ?? PROJECT, "dist", "cli.js");

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A repository, a store and the vendors, with the engine and the built CLI on top. */
export class World {
  readonly folder = scratchFolder();
  readonly dataDir = join(this.folder, "data");
  readonly repo = Repository.create(join(this.folder, "repo"));
  readonly env: Record<string, string | undefined>;
  readonly engine: Engine;
  /** A command that starts the CLI. */
  cliWrapper: string[] = [];
  private underAgent: Engine | undefined;

  private constructor(
    readonly vendors: Vendors,
    peers: readonly ApiPeerId[],
  ) {
    this.env = {
      ...BARE_ENV,
      ...vendors.env(peers),
      CROSS_REVIEW_DATA_DIR: this.dataDir,
      CROSS_REVIEW_MAX_SESSION_COST_USD: "50",
      CROSS_REVIEW_RETRY_BASE_MS: "1",
    };
    this.engine = openEngine({ env: this.env });
  }

  static async empty(
    t: { after(release: () => unknown): void },
    peers: readonly ApiPeerId[] = ["codex", "claude"],
  ): Promise<World> {
    const world = new World(await Vendors.start(), peers);
    t.after(async () => {
      await world.vendors.close();
      world.engine.close();
      world.underAgent?.close();
      removeFolder(world.folder);
    });
    return world;
  }

  /** With one uncommitted edit: `CHANGED_LINE` in `FILE`. */
  static async withChange(t: { after(release: () => unknown): void }, peers?: readonly ApiPeerId[]): Promise<World> {
    const world = await World.empty(t, peers);
    world.repo.commit({ [FILE]: cartSource(SOUND_LINE) });
    world.repo.write({ [FILE]: cartSource(CHANGED_LINE) });
    return world;
  }

  /** The engine as the command line has it under a coding agent. */
  get agentsEngine(): Engine {
    this.underAgent ??= openEngine({ env: { ...this.env, CURSOR_AGENT: "1" }, isShell: true });
    return this.underAgent;
  }

  async start(request: Partial<ChangeRequest> = {}): Promise<{ id: string; done: Promise<Report> }> {
    return (await this.engine.prepare(this.request(request))).start();
  }

  async review(request: Partial<ChangeRequest> = {}): Promise<Report> {
    return (await this.start(request)).done;
  }

  async resume(id: string, request?: ResumeRequest): Promise<Report> {
    return (await (await this.engine.prepareResume(id, request)).start()).done;
  }

  /** The plan, with all that it would send as one text. */
  async plan(request: Partial<ChangeRequest> = {}): Promise<Plan & { sent: string }> {
    const { plan } = await this.engine.prepare(this.request(request));
    return {
      ...plan,
      sent: plan.prompts.flatMap(({ messages }) => messages.map((message) => message.text)).join("\n"),
    };
  }

  spawnCli(args: string[], input: string | Buffer = ""): { child: ChildProcess; exit: Promise<Exit> } {
    const [program, ...words] = [...this.cliWrapper, process.execPath, CLI, ...args];
    const child = spawn(program as string, words, { cwd: this.repo.root, env: this.env });
    child.stdin.on("error", () => {}).end(input);
    const code = new Promise<number | null>((resolve) => child.on("close", resolve));
    const exit = Promise.all([code, text(child.stdout), text(child.stderr)]).then(([code, stdout, stderr]) => ({
      code,
      stdout,
      stderr,
    }));
    return { child, exit };
  }

  cli(...args: string[]): Promise<Exit> {
    return this.spawnCli(args).exit;
  }

  /** Every byte that is stored. The engine lets go of the files first: closing one would drop its locks. */
  storedBytes(): string {
    this.engine.close();
    return readdirSync(this.dataDir)
      .map((name) => readFileSync(join(this.dataDir, name), "latin1"))
      .join("");
  }

  private request(request: Partial<ChangeRequest>): ChangeRequest {
    return { folder: this.repo.root, target: { kind: "current" }, ...request };
  }
}

export async function until(condition: () => unknown, what = String(condition)): Promise<void> {
  for (const deadline = Date.now() + 30_000; !(await condition()); await setTimeout(10)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

/** A promise that the test settles. */
export function gate(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export function statuses(report: Pick<Report, "peers">): Record<string, string> {
  return Object.fromEntries(report.peers.map(({ id, status }) => [id, status]));
}

/** Each file's fate: "sent", or the reason why not. */
export function fileOutcomes({ files }: Pick<Plan, "files">): Record<string, string> {
  return Object.fromEntries(files.map(({ path, reason }) => [path, reason ?? "sent"]));
}

/** Each finding as "id state raisers". */
export function findingsIn({ findings }: Pick<Report, "findings">): string[] {
  return findings.map(({ id, state, raisedBy }) => `${id} ${state} ${raisedBy.join("+")}`);
}
