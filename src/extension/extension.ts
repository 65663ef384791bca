import * as vscode from "vscode";
import type { App } from "./app";
import { COMMAND_NAMES, PANEL_TYPE } from "./names";

const UNTRUSTED =
  "Cross Review does nothing in Restricted Mode: it would run git in this folder and send its code to model vendors.";

/** Only registers. The engine is loaded after activation, never in an untrusted workspace, and a vendor's SDK with its first call. */
export function activate(context: vscode.ExtensionContext): void {
  let loading: Promise<App> | undefined;
  /** Says why, each time, if it cannot start. */
  const app = async (): Promise<App | undefined> => {
    if (vscode.workspace.isTrusted) loading ??= import("./app").then(({ startApp }) => startApp(context));
    return loading?.catch(
      (error: Error) => void vscode.window.showErrorMessage(`Cross Review could not start. ${error.message}`),
    );
  };
  const startSoon = setTimeout(app);
  context.subscriptions.push(
    { dispose: () => clearTimeout(startSoon) },
    vscode.workspace.onDidGrantWorkspaceTrust(app),
    ...COMMAND_NAMES.map((name) =>
      vscode.commands.registerCommand(`crossReview.${name}`, async (...args: unknown[]) => {
        return vscode.workspace.isTrusted ? (await app())?.run(name, args) : explainRestriction();
      }),
    ),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
      async deserializeWebviewPanel(panel, state) {
        const started = await app();
        return started ? started.restorePanel(panel, state) : panel.dispose();
      },
    }),
  );
}

function explainRestriction(): void {
  void vscode.window
    .showWarningMessage(UNTRUSTED, "Manage Workspace Trust")
    .then((answer) => answer && vscode.commands.executeCommand("workbench.trust.manage"));
}
