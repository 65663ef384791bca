import * as vscode from "vscode";
import { type Engine, VERSION } from "../../engine";
import { announce } from "../../mcp/editors";
import type { Listener } from "../../mcp/listener";
import { hasReviewers, localBackend } from "../../mcp/local";
import { SESSION_TOOLS } from "../../mcp/sessions/catalog";
import { DEFAULT_TOOLS } from "../../mcp/tools";
import { showError } from "../notices";
import { userSetting } from "../settings";

const folders = (): string[] => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);

/** While the setting is on, coding agents can use this window's keys and models, and never see them. */
export class EmbeddedServer
  implements vscode.McpServerDefinitionProvider<vscode.McpHttpServerDefinition>, vscode.Disposable
{
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeMcpServerDefinitions = this.changed.event;
  private readonly resources: vscode.Disposable;
  private listener: Listener | undefined;
  private retract: (() => void) | undefined;
  private settled = Promise.resolve();

  constructor(private readonly engine: Engine) {
    // Some forks lack this API. Their agents come in through the copied configuration.
    const listing = vscode.lm?.registerMcpServerDefinitionProvider?.("crossReview.mcp", this);
    this.resources = vscode.Disposable.from(
      this.changed,
      { dispose: () => listing?.dispose() },
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("crossReview") && this.update()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.update()),
    );
    this.update();
  }

  async provideMcpServerDefinitions(): Promise<vscode.McpHttpServerDefinition[]> {
    await this.settled;
    return this.listener
      ? [
          new vscode.McpHttpServerDefinition(
            "Cross Review",
            this.address(),
            {},
            `${VERSION} ${userSetting("mcpTools") ?? "default"}`,
          ),
        ]
      : [];
  }

  /** The editor keeps definitions between sessions, so the token and today's port go in only here. */
  async resolveMcpServerDefinition(
    server: vscode.McpHttpServerDefinition,
  ): Promise<vscode.McpHttpServerDefinition | undefined> {
    await this.settled;
    const headers = { Authorization: `Bearer ${this.listener?.token}` };
    return this.listener && Object.assign(server, { uri: this.address(), headers });
  }

  dispose(): void {
    this.resources.dispose();
    this.stop();
  }

  private address(): vscode.Uri {
    return vscode.Uri.parse(`http://127.0.0.1:${this.listener?.port}/mcp`);
  }

  private update(): void {
    this.settled = this.settled
      .then(async () => {
        const before = this.listener;
        if (userSetting("mcpServer") === true) await this.start();
        else this.stop();
        if (this.listener || before) this.changed.fire();
      })
      .catch(showError);
  }

  private async start(): Promise<void> {
    const { engine } = this;
    this.listener ??= await (await import("../../mcp/listener")).listen({
      backend: localBackend(engine),
      toolSet: () => (userSetting("mcpTools") === "sessions" ? SESSION_TOOLS : DEFAULT_TOOLS),
      folders,
      hasReviewers: (caller) => hasReviewers(engine, caller),
    });
    const { port, token } = this.listener;
    this.retract = announce(engine.dataDir, { port, token, folders: folders() });
  }

  private stop(): void {
    this.retract?.();
    this.listener?.close();
    [this.listener, this.retract] = [undefined, undefined];
  }
}
