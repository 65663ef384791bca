import { formatCost, formatSaving } from "../../report/labels";
import { toJson } from "../../report/plain";
import { type ProseFormat, sentence, table } from "../../report/tables";
import { formatPreset, formatRates, recordFigures, retirementWarning } from "../setup/labels";
import type { Reviewers } from "../setup/reviewers";
import type { PeerSpend, Spending } from "./spending";
import type { TrackRecord } from "./stats";

export function renderStats(records: TrackRecord[], format: ProseFormat | "json"): string {
  if (format === "json") return toJson(records);
  const [first] = records;
  if (first === undefined) return "No reviewer has been called yet.\n";
  const rows = records.map((record) => [
    record.peer,
    record.model,
    ...recordFigures(record).map(([, figure]) => figure),
  ]);
  return `${table(format, ["Reviewer", "Model", ...recordFigures(first).map(([name]) => name)], rows)}\n`;
}

export function renderReviewers(all: Reviewers, format: ProseFormat | "json"): string {
  if (format === "json") return toJson(all);
  const rows = all.reviewers.map((reviewer) => {
    const notes = [
      reviewer.seated && "on the panel",
      reviewer.experimental && "experimental",
      retirementWarning(reviewer),
    ];
    return [
      reviewer.peer,
      reviewer.model,
      reviewer.vendor ?? "unknown",
      formatRates(reviewer),
      notes.filter(Boolean).join("; "),
    ];
  });
  const blocks = [
    rows.length === 0
      ? "No reviewer was found. Set an API key, install codex, claude or gemini, or name an endpoint."
      : table(format, ["Reviewer", "Model", "Vendor", "Price per million tokens", ""], rows),
    ...all.problems.map((problem) => sentence(format, problem)),
    ...all.presets.map((preset) => sentence(format, `${preset.name}: ${formatPreset(preset)}.`)),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function renderSpending(spending: Spending, format: ProseFormat | "json"): string {
  if (format === "json") return toJson(spending);
  const row = (day: string) => (spend: PeerSpend) => [day, spend.peer, formatCost(spend), formatSaving(spend.savedUsd)];
  const rows = [
    ...spending.days.flatMap(({ day, peers }) => peers.map(row(day))),
    ...spending.peers.map(row("30 days")),
  ];
  return rows.length === 0
    ? "Nothing was spent in the last 30 days.\n"
    : `${table(format, ["Day", "Reviewer", "Cost", "Saved by caching"], rows)}\n`;
}
