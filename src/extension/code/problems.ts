import * as vscode from "vscode";
import { oneLine } from "../../engine";
import type { Marker } from "./findings-in-code";

export const OUR_SOURCE = "Cross Review";

export function placeNote({ gone, finding }: Marker): string | null {
  return gone ? "its code has changed or is gone" : finding.side === "old" ? "about removed lines" : null;
}

export function diagnosticOf(marker: Marker): vscode.Diagnostic {
  const { finding, gone, range } = marker;
  const { Error: blocker, Warning, Information } = vscode.DiagnosticSeverity;
  const severity = gone || finding.severity === "low" ? Information : finding.blocking ? blocker : Warning;
  const notes = [`raised by ${finding.raisedBy.join(", ")}`, placeNote(marker)].filter(Boolean).join("; ");
  const diagnostic = new vscode.Diagnostic(range, `${oneLine(finding.title)} (${notes})`, severity);
  return Object.assign(diagnostic, { source: OUR_SOURCE, code: finding.id });
}
