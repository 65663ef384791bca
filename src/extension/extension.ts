import * as vscode from "vscode";
import type { App } from "./app";
import { COMMAND_NAMES, PANEL_TYPE } from "./names";

/** Only registers. The engine is loaded after activation, and a vendor's SDK with its first call. */
export function activate(context: vscode.ExtensionContext): void {
  let loading: Promise<App> | undefined;
  const app = (): Promise<App> => {
    loading ??= import("./app").then(({ startApp }) => startApp(context));
    return loading;
  };
  const startSoon = setTimeout(() => {
    app().catch((error: unknown) => vscode.window.showErrorMessage(`Cross Review could not start: ${error}`));
  });
  context.subscriptions.push(
    { dispose: () => clearTimeout(startSoon) },
    ...COMMAND_NAMES.map((name) =>
      vscode.commands.registerCommand(`crossReview.${name}`, async (target: unknown) =>
        (await app()).run(
          name,
          typeof target === "string" || target instanceof vscode.Uri ? target.toString() : undefined,
        ),
      ),
    ),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
      deserializeWebviewPanel: async (panel, state) => (await app()).restorePanel(panel, state),
    }),
  );
}
