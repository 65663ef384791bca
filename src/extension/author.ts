import * as vscode from "vscode";
import { type ApiPeerId, type Engine, PEER_IDS, PEERS } from "../engine";

/** Who writes the changes in this workspace. */
export class Author implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly memory: vscode.Memento,
    private readonly engine: Engine,
  ) {}

  get current(): ApiPeerId | "none" {
    return this.memory.get<ApiPeerId | "none">("author") ?? this.engine.defaultAuthor();
  }

  async choose(): Promise<void> {
    const choices = [
      { id: "none", label: "A person, or not known", description: "no vendor is the author's" },
      ...PEER_IDS.map((id) => ({ id, label: id, description: PEERS[id].vendor })),
    ].map((choice) =>
      choice.id === this.current ? { ...choice, description: `${choice.description} (current)` } : choice,
    );
    const placeHolder = "The author's vendor still reviews, but cannot approve without another";
    const picked = await vscode.window.showQuickPick(choices, { title: "Who wrote the change?", placeHolder });
    if (picked === undefined) return;
    await this.memory.update("author", picked.id);
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }
}
