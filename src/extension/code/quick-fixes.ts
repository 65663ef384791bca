import * as vscode from "vscode";
import { isChangeable } from "../../engine";
import type { CommandName } from "../names";
import { asText } from "../notices";
import type { FindingsInCode } from "./findings-in-code";
import { OUR_SOURCE } from "./problems";
import { plainTitle } from "./wording";

const LONGEST_TITLE = 60;

/** The light bulb on a finding's lines, and the actions of its entry in Problems. */
export function quickFixes(inCode: FindingsInCode): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    async provideCodeActions(document, _range, { diagnostics }) {
      const ours = diagnostics.filter(({ source }) => source === OUR_SOURCE);
      const markers = ours.length === 0 ? [] : await inCode.all();
      return markers
        .filter(
          ({ uri, finding }) =>
            uri.toString() === document.uri.toString() && ours.some(({ code }) => code === finding.id),
        )
        .flatMap(({ finding, fix, report, target }) => {
          const words = asText(plainTitle(finding));
          const short = words.length > LONGEST_TITLE ? `${words.slice(0, LONGEST_TITLE).trimEnd()}…` : words;
          const actions: [offered: boolean, title: string, command: CommandName][] = [
            [true, `Show ${finding.id}: ${short}`, "showFinding"],
            [fix === "applies", `Preview the fix for ${finding.id}`, "previewFix"],
            [fix === "applies", `Apply the fix for ${finding.id}`, "applyFix"],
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
