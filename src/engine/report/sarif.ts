import type { Log, Result } from "sarif";
import { VERSION } from "../base/version";
import type { Severity } from "../model/review";
import type { FindingReport, Report } from "./json";
import { STALE_NOTICE } from "./labels";
import { plain, toJson } from "./plain";

const LEVELS: Record<Severity, Result.level> = { critical: "error", high: "error", medium: "warning", low: "note" };

/** In a SARIF message, brackets make a link and braces a placeholder. */
function message(text: string): { text: string } {
  return {
    text: plain(text)
      .replace(/[\\[\]]/g, "\\$&")
      .replace(/[{}]/g, "$&$&"),
  };
}

export function toSarif(report: Report): string {
  const { id, verdict, reasons, scope, stale, costUsd, subscriptionCalls, files } = report;
  const rules = Object.entries(LEVELS).map(([severity, level]) => ({
    id: severity,
    shortDescription: { text: `A defect of ${severity} severity` },
    defaultConfiguration: { level },
  }));
  const notes = [...(stale ? [STALE_NOTICE] : []), ...reasons];
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Cross Review", version: VERSION, rules } },
        // An empty list of results must not read as a clean bill when nothing was decided.
        invocations: [
          {
            executionSuccessful:
              verdict !== "undecided" || ["clean", "findings"].includes(report.opinion?.status ?? ""),
            toolExecutionNotifications: notes.map((note) => ({ level: "note", message: message(note) })),
          },
        ],
        results: report.findings.filter(({ state }) => state === "open").map((finding) => result(finding, report)),
        properties: {
          id,
          verdict,
          scope,
          stale,
          costUsd,
          subscriptionCalls,
          setAside: files.filter(({ sent }) => !sent).map(({ path, reason }) => ({ path, reason })),
        },
      },
    ],
  };
  return toJson(log);
}

function result(finding: FindingReport, { evidence }: Report): Result {
  const isInRepository = evidence.every(({ id, origin }) => id !== finding.evidence || origin === "repository");
  const { id, severity, title, detail, path, line, endLine, sha256, verified, raisedBy, labels } = finding;
  const uri = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const heading = labels.length === 0 ? title : `${title} (${labels.join(", ")})`;
  return {
    ruleId: severity,
    level: verified && !finding.older ? LEVELS[severity] : "note",
    message: message([heading, detail].filter(Boolean).join("\n\n")),
    ...(line !== null &&
      isInRepository && {
        locations: [
          {
            physicalLocation: {
              artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
              region: { startLine: line, endLine: endLine ?? line },
            },
          },
        ],
        partialFingerprints: { "quotedLines/v1": sha256 ?? "" },
      }),
    properties: { id, verified, raisedBy },
  };
}
