// A client of the sessions tools that knows only their wire format, and scripted peers for it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach } from "node:test";
import type { ApiPeerId } from "../../src/engine";
import { type CallOptions, type Connection, McpAgent } from "./mcp";
import { finding, idOf, notReady, ready, vote } from "./replies";
import type { Behaviour, Received } from "./vendors";
import type { Json } from "./wires";
import { until, World } from "./world";

export const TASK = "Describe the retry policy.";
export const OPENING = "Requests that time out are sent again.";
export const FLAW = "They are retried for ever.";
export const MEND = "They are retried three times.";
export const FLAWED = `${OPENING}\n${FLAW}\n`;
export const SOUND = `${OPENING}\n${MEND}\n`;
export const UNKNOWN_ID = "0f8fad5b-d9cb-469f-a165-70867728950e";

const TITLE = "Retries never end";
const textIn = ({ texts }: Received): string => texts[1] ?? "";

export const isWriting = ({ prompt }: Received): boolean => /^Task: (write|revise|take your turn)/m.test(prompt);
export const isJudging = ({ prompt }: Received): boolean => /^Task: judge/m.test(prompt);

export const approve = (rest: object = {}): Behaviour => ready(OPENING, "draft", rest);
export const object = (): Behaviour => notReady(finding({ title: TITLE, path: "draft", quote: FLAW }));
export const rewrite = (text: string): Behaviour => ({ reply: { note: "Rewritten.", quote: "", text } });
export const never = (): Promise<Behaviour> => new Promise(() => {});

/** Objects to the flaw, mends it when it writes, and approves a text without it. */
export function careful(request: Received): Behaviour {
  const isFlawed = textIn(request).includes(FLAW);
  if (isWriting(request)) {
    const edits = isFlawed ? [{ quote: FLAW, replacement: MEND }] : [];
    return textIn(request).includes(OPENING) ? { reply: { note: "Read.", quote: OPENING, edits } } : rewrite(SOUND);
  }
  const id = idOf(request, TITLE);
  return isFlawed ? object() : approve({ votes: id === "not shown" ? [] : [vote(id, "fixed", MEND, "draft")] });
}

export class Host {
  constructor(
    readonly agent: McpAgent,
    private readonly caller: string,
  ) {}

  /** As its own identity, unless the arguments name another. */
  call(name: string, args: object = {}, options?: CallOptions): Promise<Json> {
    return this.agent.call<Json>(name, { caller: this.caller, ...args }, options);
  }

  ask(args: object = {}): Promise<Json> {
    return this.call("ask_peers", { task: TASK, draft: SOUND, ...args });
  }

  loop(args: object = {}): Promise<Json> {
    return this.call("run_until_unanimous", { task: TASK, initial_draft: FLAWED, ...args });
  }

  async open(): Promise<string> {
    return (await this.call("session_init", { task: TASK })).session_id;
  }

  async markdown(name: string, args: object): Promise<string> {
    const all = { caller: this.caller, ...args, response_format: "markdown" };
    const { content } = await this.agent.client.callTool({ name, arguments: all });
    return (content as { text: string }[]).map(({ text }) => text).join();
  }

  refuses(code: string, name: string, args: object = {}): Promise<void> {
    return assert.rejects(this.call(name, args), { message: new RegExp(`^${code}: \\w`) }, `${name} gives ${code}`);
  }

  /** The first poll at which no job runs. */
  async settled(session_id: string): Promise<Json> {
    const poll = (): Promise<Json> => this.call("session_poll", { session_id });
    await until(async () => (await poll()).jobs.every(({ status }: Json) => status !== "running"));
    return poll();
  }
}

/** One store and two servers for all of a file's tests. Each test starts with careful peers and no settings. */
export class Office {
  world!: World;
  operator!: Host;
  claude!: Host;
  private readonly releases: (() => unknown)[] = [];
  private readonly scope = { after: (release: () => unknown): void => void this.releases.unshift(release) };

  constructor(peers: ApiPeerId[] = ["codex", "claude", "gemini", "deepseek"]) {
    before(async () => {
      this.world = await World.empty(this.scope, peers);
      this.world.engine.texts.tokens.ensure();
      [this.operator, this.claude] = await Promise.all([this.host("operator"), this.host("claude")]);
    });
    beforeEach(() => {
      this.script({});
      this.configure({});
    });
    after(async () => {
      for (const release of this.releases) await release();
    });
  }

  /** Those since the peers were last scripted. */
  get calls(): Received[] {
    return this.world.vendors.calls;
  }

  get called(): string[] {
    return this.calls.map(({ peer }) => peer).sort();
  }

  tokens(): Record<string, string> {
    return JSON.parse(readFileSync(join(this.world.dataDir, "host-tokens.json"), "utf8")).tokens;
  }

  /** A server of its own, with the identity's token unless `env` says otherwise. */
  async host(caller: string, { env, args = [], name }: Connection = {}): Promise<Host> {
    const all = { ...this.world.env, CROSS_REVIEW_CALLER_TOKEN: this.tokens()[caller], ...env };
    const connection = { name, env: all, args: ["--tools", "sessions", ...args] };
    return new Host(await McpAgent.onStdio(this.scope, this.world, connection), caller);
  }

  script(scripts: World["vendors"]["scripts"]): void {
    this.calls.length = 0;
    this.world.vendors.scripts = { all: careful, ...scripts };
  }

  configure(config: object): void {
    writeFileSync(join(this.world.dataDir, "config.json"), JSON.stringify(config));
  }
}

export function endOf({ outcome, outcome_reason }: Json): string {
  return outcome === undefined ? "open" : `${outcome} ${outcome_reason}`;
}

/** `keys` are separated by spaces. */
export function assertHas(record: Json, keys: string): void {
  assert.deepEqual(
    keys.split(/\s+/).filter((key) => record[key] === undefined),
    [],
  );
}
