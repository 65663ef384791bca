import * as vscode from "vscode";
import { hasFix, isChangeable } from "../../engine";
import type { CommandName } from "../names";
import type { FindingsInCode } from "./findings-in-code";

/** The light bulb on a finding's lines, and the actions of its entry in Problems. */
export function quickFixes(inCode: FindingsInCode): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    async provideCodeActions(document, _range, { diagnostics }) {
      const ours = diagnostics.filter(({ source }) => source === "Cross Review");
      const markers = ours.length === 0 ? [] : await inCode.all();
      return markers
        .filter(
          ({ uri, finding }) =>
            uri.toString() === document.uri.toString() && ours.some(({ code }) => code === finding.id),
        )
        .flatMap(({ finding, gone, report, target }) => {
          const actions: [offered: boolean, title: string, command: CommandName][] = [
            [hasFix(finding) && !gone, `Preview the fix for ${finding.id}`, "previewFix"],
            [true, `Fix ${finding.id} with agent`, "fixWithAgent"],
            [isChangeable(report), `Dismiss ${finding.id}…`, "dismissFinding"],
          ];
          return actions
            .filter(([offered]) => offered)
            .map(([, title, command]) =>
              Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
                command: { title, command: `crossReview.${command}`, arguments: [target] },
              }),
            );
        });
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
    providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
  });
}
