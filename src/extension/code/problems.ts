import * as vscode from "vscode";
import { listed } from "../../engine";
import type { Marker } from "./findings-in-code";
import { placeNote, plainTitle } from "./wording";

export const OUR_SOURCE = "Cross Review";

export function diagnosticOf(marker: Marker): vscode.Diagnostic {
  const { finding, gone, fix, range } = marker;
  const { Error: blocker, Warning, Information } = vscode.DiagnosticSeverity;
  const isMinor = gone || fix === "applied" || finding.severity === "low";
  const notes = [placeNote(marker), `raised by ${listed(finding.raisedBy, 2)}`].filter(Boolean).join("; ");
  const message = `${plainTitle(finding)} (${notes})`;
  const diagnostic = new vscode.Diagnostic(
    range,
    message,
    isMinor ? Information : finding.blocking ? blocker : Warning,
  );
  return Object.assign(diagnostic, { source: OUR_SOURCE, code: finding.id });
}
