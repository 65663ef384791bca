// Counts what the judge found real. Findings to which it gave one name are one defect, and all but the first are repeats.
import { type Judged, LONE } from "./judge";
import type { PanelResult } from "./panel";

export interface JudgedCase extends Judged {
  /** By run. */
  results: Map<string, PanelResult>;
}

const sum = (numbers: number[]): number => numbers.reduce((all, one) => all + one, 0);
const distinct = (findings: Judged["findings"]): number => new Set(findings.map(({ defect }) => defect)).size;
const realOf = (findings: Judged["findings"]): Judged["findings"] => findings.filter(({ real }) => real);

/** A row for each figure, and a column for the lone agent and for each run. */
export function scoreTable(cases: JudgedCase[], runs: string[]): string[][] {
  const columns = [LONE, ...runs].map((by) => figuresOf(cases, by));
  const names = Object.keys(columns.at(-1) ?? {});
  const known = sum(cases.map(({ findings }) => distinct(realOf(findings))));
  return [
    [`${cases.length} cases, ${known} real defects that anyone found`, LONE, ...runs],
    ...names.map((name) => [name, ...columns.map((figures) => figures[name] ?? "")]),
  ];
}

function figuresOf(cases: JudgedCase[], by: string): Record<string, string> {
  const count = (measure: (own: Judged["findings"]) => number, whose = by): number =>
    sum(cases.map(({ findings }) => measure(findings.filter((finding) => finding.by === whose))));
  const ofBlocking = (measure: (own: Judged["findings"]) => number): number =>
    count((own) => measure(own.filter(({ blocking }) => blocking)));
  const repeats = (own: Judged["findings"]): number => own.length - distinct(own);
  const defects = (whose: string): number => count((own) => distinct(realOf(own)), whose);
  const [all, blocking] = [count((own) => own.length), ofBlocking((own) => own.length)];
  const fixes = cases.flatMap((one) => one.fixes);
  const shipped = cases.filter((one) => one.fixes.length > 0);
  const passed = shipped.filter(({ findings }) => !findings.some((finding) => finding.by === by && finding.blocking));
  const common = {
    "Distinct real defects": String(defects(by)),
    "Against the lone agent": (defects(by) / defects(LONE)).toFixed(2),
    "Later fixes foreseen": `${fixes.filter((foresaw) => foresaw.has(by)).length} of ${fixes.length}`,
    "Changes that needed a fix and got no blocking finding": `${passed.length} of ${shipped.length}`,
    "Findings that are real": `${count((own) => realOf(own).length)} of ${all}`,
    "Blocking findings that are real": `${ofBlocking((own) => realOf(own).length)} of ${blocking}`,
    "Findings that repeat another": `${count(repeats)} of ${all}`,
    "Blocking findings that repeat a blocking one": `${ofBlocking(repeats)} of ${blocking}`,
  };
  const results = cases.flatMap((one) => one.results.get(by) ?? []);
  if (results.length === 0) return common;
  const bytes = (kind: keyof PanelResult["bytes"]): number => sum(results.map((result) => result.bytes[kind]));
  const timesDiff = (kind: keyof PanelResult["bytes"]): string => (bytes(kind) / bytes("diff")).toFixed(2);
  return {
    ...common,
    "Undecided reviews": String(results.filter(({ report }) => report.verdict === "undecided").length),
    "Calls a review": (sum(results.map(({ calls }) => calls)) / results.length).toFixed(1),
    "Bytes against git diff: a first prompt": timesDiff("firstPrompt"),
    "Bytes against git diff: all calls": timesDiff("sent"),
    "Bytes against git diff: those that no cache can serve": timesDiff("uncached"),
  };
}
