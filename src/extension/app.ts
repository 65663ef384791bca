import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { Engine } from "../engine";
import { Author } from "./author";
import { watchEngine } from "./changes";
import { COMMANDS } from "./commands";
import { Documents } from "./documents";
import { editorModels } from "./editor-models";
import { Keys } from "./keys";
import { EmbeddedServer } from "./mcp/embedded";
import { followAgents, tellOfHindrance } from "./mcp/follow-agents";
import { Launcher } from "./mcp/launcher";
import { BudgetMeter } from "./meter";
import type { CommandName } from "./names";
import { showError } from "./notices";
import { ReviewPanel } from "./panel/panel";
import type { Parts } from "./parts";
import { reviewersView } from "./reviewers-view";
import { userSetting } from "./settings";
import { unsavedText } from "./spec/files";
import { SpecLenses } from "./spec/lenses";
import { ProposedEdits } from "./spec/proposed-edits";

export interface App {
  /** `target` is the id of the review, finding, ask or peer that is meant, or a document's address. */
  run(name: CommandName, target: string | undefined): Promise<void>;
  restorePanel(panel: vscode.WebviewPanel, state: unknown): void;
}

/** Wires the parts together. */
export function startApp(context: vscode.ExtensionContext): App {
  const own = <T extends vscode.Disposable>(resource: T): T => {
    context.subscriptions.push(resource);
    return resource;
  };
  const keys = new Keys(context.secrets);
  const engine: Engine = new Engine({
    author: () => author.current,
    tellPerson: (hindrance) => void tellOfHindrance(parts, hindrance),
    env: process.env,
    editorSetting: userSetting,
    editorModels,
    openText: unsavedText,
    storedKeys: () => keys.all(),
    proxy: () => ({ url: vscode.workspace.getConfiguration("http").get<string>("proxy") || null }),
    gitPath: () =>
      [vscode.workspace.getConfiguration("git").get<string | string[] | null>("path") ?? []].flat().find(existsSync),
  });
  const changes = own(watchEngine(engine));
  const author = own(new Author(context.workspaceState, engine));
  const documents = own(new Documents());
  const panel = own(
    new ReviewPanel({ extensionUri: context.extensionUri, engine, author, documents, onChange: changes.event }),
  );
  own(new BudgetMeter(engine, author, changes.event));
  own(reviewersView(engine));

  own(new SpecLenses(engine, author, changes.event));
  const edits = own(new ProposedEdits(engine));

  const launcher = new Launcher(engine.dataDir, context.extensionPath);
  const parts: Parts = { engine, keys, author, documents, panel, edits, launcher, extensionUri: context.extensionUri };
  own(new EmbeddedServer(engine));
  own(followAgents(parts, changes.event));
  void Promise.resolve()
    .then(() => launcher.refresh())
    .catch(showError);
  return {
    run: (name, target) => COMMANDS[name](parts, target).catch(showError),
    restorePanel: (restored, state) => panel.restore(restored, state),
  };
}
