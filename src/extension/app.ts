import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { type Engine, Launcher, loadSqlite, openEngine, UserError } from "../engine";
import { Author } from "./author";
import { watchEngine } from "./changes";
import { FindingsInCode } from "./code/findings-in-code";
import { FixPreview } from "./code/fix-preview";
import { LanguageErrors } from "./code/language-errors";
import { showPosition } from "./code/position";
import { quickFixes } from "./code/quick-fixes";
import { Worklist } from "./code/worklist";
import { COMMANDS } from "./commands";
import { watchEndpoints } from "./commands/seating";
import { Documents } from "./documents";
import { editorModels } from "./editor-models";
import { gitHubAccount } from "./github-account";
import { givenIn, type Outcome, targetIn } from "./invocation";
import { Keys } from "./keys";
import { EmbeddedServer } from "./mcp/embedded";
import { askUserToAct, followAgents } from "./mcp/follow-agents";
import { BudgetMeter } from "./meter";
import type { CommandName } from "./names";
import { editorMessage, showError } from "./notices";
import { Facts } from "./palette/facts";
import { ReviewPanel } from "./panel/panel";
import type { Parts } from "./parts";
import { saveUserSetting, userSetting } from "./settings";
import { watchActiveDocument } from "./spec/choose-document";
import { unsavedText } from "./spec/files";
import { followDocuments } from "./spec/follow";
import { SpecLenses } from "./spec/lenses";
import { ProposedEdits } from "./spec/proposed-edits";
import { watchUntitled } from "./spec/untitled";
import { reviewersView } from "./views/reviewers";
import { reviewsView } from "./views/reviews";

export interface App {
  run(name: CommandName, args: unknown[]): Promise<Outcome>;
  restorePanel(panel: vscode.WebviewPanel, state: unknown): void;
}

/** Some forks run extensions on a Node without it, above all in a remote window. */
function requireSqlite(): void {
  try {
    loadSqlite();
  } catch {
    const step = vscode.env.remoteName ? "Update the editor, open the folder in a local window" : "Update the editor";
    throw new UserError(
      `It stores reviews in SQLite, which this editor's Node ${process.versions.node} lacks. ${step}, or use VS Code 1.104 or later.`,
    );
  }
}

/** Wires the parts together. */
export function startApp(context: vscode.ExtensionContext): App {
  requireSqlite();
  const own = <T extends vscode.Disposable>(resource: T): T => {
    context.subscriptions.push(resource);
    return resource;
  };
  const log = own(vscode.window.createOutputChannel("Cross Review", { log: true }));
  own(watchUntitled(context.workspaceState));
  own(watchActiveDocument());
  const keys = new Keys(context.secrets);
  const languageErrors = own(new LanguageErrors());
  const engine: Engine = openEngine({
    author: () => author.current,
    tellPerson: (needed) => void askUserToAct(parts, needed),
    isEditor: true,
    env: process.env,
    editorSetting: userSetting,
    saveEditorSetting: saveUserSetting,
    editorModels,
    gitHubAccount,
    editorState: () => languageErrors.read(),
    log: (line) => log.info(line),
    openText: unsavedText,
    storedKeys: (names) => keys.all(names),
    storeKey: (name, key) => keys.set(name, key),
    proxy: () => ({ url: vscode.workspace.getConfiguration("http").get<string>("proxy") || null }),
    gitPath: () =>
      [vscode.workspace.getConfiguration("git").get<string | string[] | null>("path") ?? []].flat().find(existsSync),
  });
  const changes = own(watchEngine(engine));
  const author = own(new Author(context.workspaceState, engine));
  const documents = own(new Documents());
  const worklist = own(new Worklist());
  const needs = { extensionUri: context.extensionUri, engine, author, documents, worklist, onChange: changes.event };
  const panel = own(new ReviewPanel(needs));
  own(new BudgetMeter(engine, author, changes.event));
  own(reviewsView(engine, changes.event));
  own(followDocuments(engine));
  own(reviewersView(engine, changes.event));
  own(watchEndpoints(engine));
  const inCode = own(new FindingsInCode({ ...needs, memory: context.workspaceState, onShow: panel.onShow }));
  own(quickFixes(inCode));
  own(showPosition(worklist));

  own(new SpecLenses(engine, author, changes.event));
  const edits = own(new ProposedEdits(engine, changes.event));

  const launcher = new Launcher(engine.dataDir, context.extensionPath);
  const parts: Parts = {
    engine,
    keys,
    author,
    documents,
    panel,
    edits,
    inCode,
    worklist,
    preview: own(new FixPreview(engine, worklist)),
    facts: own(new Facts({ engine, panel, worklist }, changes.event)),
    contributions: context.extension.packageJSON.contributes,
    log,
    launcher,
    extensionUri: context.extensionUri,
  };
  own(new EmbeddedServer(engine));
  own(followAgents(parts, changes.event));
  void Promise.resolve()
    .then(() => launcher.refresh())
    .then(() => engine.prune())
    .catch(showError);
  return {
    async run(name, args) {
      const given = givenIn(args);
      try {
        return void (await COMMANDS[name](parts, targetIn(args), given));
      } catch (error) {
        // A message can quote code, so only the place of a fault is logged.
        const frames =
          error instanceof UserError ? [] : ((error as Error).stack?.match(/(?<=[\\/])[\w-]+\.js:\d+:\d+/g) ?? []);
        log.error(`${name} failed`, ...frames);
        // The panel shows the refusal of a text beside that text.
        if (given.text === undefined || given.isFromThread) showError(error);
        // The editor empties a thread's box unless its command fails.
        if (given.isFromThread) throw new vscode.CancellationError();
        return { refused: editorMessage(error).text };
      }
    },
    restorePanel: (restored, state) => panel.restore(restored, state),
  };
}
