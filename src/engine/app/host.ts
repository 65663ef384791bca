import { existsSync } from "node:fs";
import * as z from "zod";
import type { EditorState } from "../evidence/editor-errors";
import { type ApiPeerId, type Effort, KEY_VARIABLES, OPENROUTER, PEER_IDS } from "../model/catalog";
import type { ReviewStarted } from "../model/events";
import { PeerDirectory } from "../peers/directory";
import { printedKeys } from "../peers/key-command";
import { type HostProxy, type Network, openNetwork } from "../peers/network";
import { loadPricing } from "../peers/prices";
import type { EditorModel } from "../peers/routes/route";
import { ReviewWriter } from "../runner/writer";
import { configFileOf, dataDirOf } from "../settings/config-file";
import { isSound, keyNameOf } from "../settings/endpoints";
import { loadSettings, longestFirst, type Settings, type StoredKeys } from "../settings/settings";
import { storePath } from "../store/database";
import { Store } from "../store/store";
import type { Environment } from "../subject/capture";
import type { UserActionNeeded } from "./agents/runs";
import { type ShellAgent, shellAgent } from "./agents/shell";
import type { GitHubAccount } from "./pull-requests/servers";
import { removeOrphanReports } from "./sessions/saved-reports";

// Most schemas check one value in the life of a process, and compiling them first would take longer.
z.config({ jitless: true });

/** What a front end provides. Only `env` is needed. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** The caller typed a command, so `env` tells a coding agent from a person. */
  isShell?: boolean;
  /** It is the MCP server, whose variables come from the user's configuration even where an agent starts it. */
  isServer?: boolean;
  /** Reports then name the editor's buttons and settings, in place of flags and variables. */
  isEditor?: boolean;
  /** A user-level setting of the editor's, by its name without "crossReview.". */
  editorSetting?(name: string): unknown;
  saveEditorSetting?(name: "endpoints", value: unknown): Promise<void>;
  /** Those of these keys that the editor's secret storage has. */
  storedKeys?(names: readonly string[]): Promise<StoredKeys>;
  storeKey?(name: string, key: string): Promise<void>;
  proxy?(): HostProxy;
  editorModels?(): Promise<EditorModel[]>;
  /** The text of an open document, saved or not, by its real path or the name of an untitled one. */
  openText?(file: string): string | undefined;
  /** The errors of the editor's language servers, and the texts that they are about. */
  editorState?(): Promise<EditorState>;
  /** The author that the user has named in the editor. */
  author?(): ApiPeerId | "none";
  /** Set by a front end with a person at it. An agent's review then also waits for their consent to each recipient. */
  tellPerson?(needed: UserActionNeeded): void;
  /** Gets a line for each step of a review. None holds a key, a path or code. */
  log?: (line: string) => void;
  gitPath?(): string | undefined;
  gitHubAccount?: GitHubAccount;
}

/** What the engine's operations share: the host, the store, and the reviews that this process runs. */
export class Services {
  readonly dataDir: string;
  readonly configFile: string;
  readonly runs = new Map<string, ReviewWriter>();
  readonly listeners = new Set<(reviewId: string) => void>();
  private opened: Store | null = null;

  constructor(private readonly host: Host) {
    this.dataDir = dataDirOf(host.env);
    this.configFile = configFileOf(host.env);
  }

  get store(): Store {
    this.opened ??= new Store(this.dataDir, this.host.log);
    return this.opened;
  }

  get hasStore(): boolean {
    return this.opened !== null || existsSync(storePath(this.dataDir));
  }

  get environment(): Environment {
    const env = Object.fromEntries(
      Object.entries(this.host.env).filter(([name]) => !KEY_VARIABLES.includes(name.toUpperCase())),
    );
    return {
      dataDir: this.dataDir,
      encoding: () => this.settingsWith().encoding,
      openText: (file) => this.host.openText?.(file),
      git: { path: this.host.gitPath?.() ?? "git", env },
    };
  }

  /** Read afresh each time, so that a change applies to the next review. `typedKeys` are tried before they are stored. */
  async settings(typedKeys: StoredKeys = {}): Promise<Settings> {
    const ofEndpoints = (): string[] => this.settingsWith().endpoints.filter(isSound).map(keyNameOf);
    const stored = await this.host.storedKeys?.([...PEER_IDS, OPENROUTER.id, ...ofEndpoints()]);
    const settings = this.settingsWith({ ...stored, ...typedKeys });
    return { ...settings, allKeys: longestFirst([...settings.allKeys, ...printedKeys()]) };
  }

  get isEditor(): boolean {
    return this.host.isEditor === true;
  }

  get canStoreKeys(): boolean {
    return this.host.storeKey !== undefined;
  }

  async storeKey(name: string, key: string): Promise<void> {
    await this.host.storeKey?.(name, key);
  }

  async addToEditorList(name: "endpoints", entry: object): Promise<void> {
    await this.host.saveEditorSetting?.(name, [this.host.editorSetting?.(name) ?? [], entry].flat());
  }

  settingsWith(keys?: StoredKeys): Settings {
    const { env, editorSetting: editor, isServer } = this.host;
    const isAgentsEnv = this.shellAgent !== null && !isServer;
    return loadSettings({ configFile: this.configFile, env, editor, keys, isAgentsEnv });
  }

  async directory(efforts: Partial<Record<ApiPeerId, Effort>> = {}, typedKeys?: StoredKeys): Promise<PeerDirectory> {
    const settings = await this.settings(typedKeys);
    for (const peer of PEER_IDS) settings.peers[peer].effort = efforts[peer] ?? settings.peers[peer].effort;
    const [pricing, editorModels] = await Promise.all([loadPricing(), this.host.editorModels?.() ?? null]);
    return new PeerDirectory({ settings, pricing, env: this.host.env, editorModels });
  }

  async editorState(): Promise<EditorState | null> {
    return this.host.editorState?.() ?? null;
  }

  get defaultAuthor(): ApiPeerId | "none" {
    return this.host.author?.() ?? this.settingsWith().author;
  }

  get gitHubAccount(): GitHubAccount | undefined {
    return this.host.gitHubAccount;
  }

  get asksConsent(): boolean {
    return this.host.tellPerson !== undefined;
  }

  tellPerson(needed: UserActionNeeded): void {
    this.host.tellPerson?.(needed);
  }

  /** Deletes the reviews that are past the user's retention. */
  prune(): void {
    const days = this.settingsWith().retentionDays;
    if (days === 0 || !this.hasStore) return;
    this.store.erasure.deleteOlderThan(Date.now() - days * 86_400_000);
    this.removeOrphanReports();
  }

  removeOrphanReports(): void {
    removeOrphanReports(this.dataDir, (id) => this.store.has(id));
  }

  get shellAgent(): ShellAgent | null {
    return this.host.isShell ? shellAgent(this.host.env) : null;
  }

  network(): Promise<Network> {
    return openNetwork(this.host.env, this.host.proxy?.());
  }

  /** Takes the lease of a stored review, or starts one. */
  writerOf<Own = never>(start: ReviewStarted | string): ReviewWriter<Own> {
    return new ReviewWriter(this.store, start, (id) => this.notify(id));
  }

  notify(reviewId: string): void {
    for (const listener of this.listeners) listener(reviewId);
  }

  close(): void {
    this.opened?.close();
    this.opened = null;
  }
}
