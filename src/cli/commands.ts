import { basename } from "node:path";
import {
  type Engine,
  formatCost,
  type Override,
  plain,
  readBundle,
  renderDiagnosis,
  summaryLabel,
  table,
  toJson,
} from "../engine";
import { addReviewer } from "./add-reviewer";
import { apply } from "./apply";
import { type Invocation, limitOf, type Options, type Syntax, usageError } from "./arguments";
import { evaluate } from "./evaluate";
import { hook } from "./hook";
import { makeRule } from "./make-rule";
import { EXIT, plainFormat, print, printReport } from "./output";
import { ledger, mark, reviewers, spend, stats } from "./record";
import { diff, opinion, reply, resume } from "./review";
import { setUpAgent } from "./set-up-agent";
import { accept, answerAskOrQuestion, ask, refine, spec } from "./spec";

export interface Command extends Syntax {
  /** Returns the exit code. */
  run(engine: Engine, invocation: Invocation): Promise<number>;
}

const OF_A_CHANGE = [
  "base",
  "head",
  "staged",
  "commit",
  "pr",
  "patch",
  "dry-run",
  "print-prompt",
  "attach",
  "spec",
] as const;
const OF_A_SPEC = ["profile", "mode", "kind", "parent", "no-parent", "settler", "write"] as const;

export const COMMANDS = new Map<string, Command>([
  [
    "diff",
    { operands: ["[A..B]"], options: [...OF_A_CHANGE, "check", "no-checks", "fresh", "allow-empty"], run: diff },
  ],
  ["opinion", { operands: ["[A..B]"], options: OF_A_CHANGE, run: opinion }],
  ["spec", { operands: ["FILE"], options: [...OF_A_SPEC, "dry-run", "print-prompt", "fresh"], run: spec }],
  [
    "refine",
    { operands: ["FILE"], options: ["mode", "lead", "attach", "write", "dry-run", "print-prompt"], run: refine },
  ],
  ["accept", { operands: ["ID", "FINDING"], options: ["quote", "with", "suggested", "reason"], run: accept }],
  ["ask", { operands: ["ID", "FINDING", "QUESTION"], options: [], run: ask }],
  ["list", { operands: [], options: ["limit"], run: list }],
  ["show", { operands: ["ID"], options: ["evidence"], run: show }],
  ["resume", { operands: ["ID"], options: ["attach", "write", "take-changes"], run: resume }],
  ["answer", { operands: ["ID", "ASK", "[TEXT]"], options: ["attach", "write"], run: answerAskOrQuestion }],
  ["reply", { operands: ["ID", "FINDING", "TEXT"], options: ["attach"], run: reply }],
  [
    "dismiss",
    {
      operands: ["ID", "FINDING"],
      options: ["reason"],
      run: overriding((finding, { reason = "" }) => ({ kind: "dismiss", finding, reason })),
    },
  ],
  ["reopen", { operands: ["ID", "FINDING"], options: [], run: reopen }],
  ["waive", { operands: ["ID", "ASK|PATH"], options: [], run: overriding((ask) => ({ kind: "waive", ask })) }],
  ["excuse", { operands: ["ID", "REVIEWER"], options: [], run: overriding((peer) => ({ kind: "excuse", peer })) }],
  ["cancel", { operands: ["ID"], options: [], run: cancel }],
  ["mark", { operands: ["ID", "FINDING", "MARK"], options: ["reason"], run: mark }],
  ["rule", { operands: ["ID", "FINDING", "[TEXT]"], options: ["dry-run"], run: makeRule }],
  ["apply", { operands: ["ID", "[FINDING]"], options: ["all", "dry-run"], run: apply }],
  ["delete", { operands: ["[ID]"], options: ["all"], run: erase }],
  ["export", { operands: ["ID"], options: [], run: exportReview }],
  ["import", { operands: ["FILE"], options: [], run: importReview }],
  ["eval", { operands: ["DIR"], options: ["from-history", "limit", "dry-run", "fresh"], run: evaluate }],
  ["spend", { operands: [], options: [], run: spend }],
  ["stats", { operands: [], options: [], run: stats }],
  ["ledger", { operands: [], options: ["file"], run: ledger }],
  ["reviewers", { operands: [], options: ["choose"], run: reviewers }],
  ["add-reviewer", { operands: ["[ROUTE]"], options: ["set", "unchecked"], run: addReviewer }],
  ["setup", { operands: ["AGENT"], options: ["hook", "no-hook", "undo", "write", "dry-run"], run: setUpAgent }],
  ["hook", { operands: ["stop"], options: ["wait"], run: hook }],
  ["doctor", { operands: [], options: [], run: doctor }],
]);

async function list(engine: Engine, invocation: Invocation): Promise<number> {
  const format = plainFormat(invocation.format);
  const reviews = await engine.list({ limit: limitOf(invocation.options, 50), folder: invocation.options.repo });
  const rows = reviews.map((review) => [
    review.id,
    new Date(review.createdAt).toLocaleString("sv").slice(0, 16),
    summaryLabel(review),
    String(review.findings),
    formatCost(review),
    basename(review.repository ?? "-"),
    review.changed ?? "-",
    review.scope,
  ]);
  if (format === "json") print(toJson(reviews));
  else if (rows.length === 0) print("No reviews yet. Start one with cross-review diff.\n");
  else
    print(
      `${table(format, ["Id", "Started", "Verdict", "Findings", "Cost", "Repository", "Changed", "Scope"], rows)}\n`,
    );
  return 0;
}

async function show(engine: Engine, { operands: [id = ""], options, format }: Invocation): Promise<number> {
  if (options.evidence === undefined) return printReport(engine, await engine.show(id), format);
  print(`${plain(engine.evidenceText(id, options.evidence).text)}\n`);
  return 0;
}

function overriding(overrideOf: (target: string, options: Options) => Override): Command["run"] {
  return async (engine, { operands: [id = "", target = ""], options, format }) =>
    printReport(engine, await engine.override(id, overrideOf(target, options)), format);
}

async function reopen(engine: Engine, { operands: [id = "", finding = ""], format }: Invocation): Promise<number> {
  return printReport(engine, await engine.reopen(id, finding), format);
}

async function cancel(engine: Engine, { operands: [id = ""] }: Invocation): Promise<number> {
  print(engine.cancel(id) ? "The review is being cancelled.\n" : "The review is not running.\n");
  return 0;
}

async function erase(engine: Engine, { operands: [id], options }: Invocation): Promise<number> {
  if ((id === undefined) === !options.all) throw usageError("delete needs either an ID or --all");
  if (id === undefined) engine.deleteAll();
  else engine.deleteReview(id);
  print(id === undefined ? "All stored data is deleted, but for today's spend.\n" : "The review is deleted.\n");
  return 0;
}

async function exportReview(engine: Engine, { operands: [id = ""] }: Invocation): Promise<number> {
  print(engine.exportReview(id));
  return 0;
}

async function importReview(engine: Engine, { operands: [file = ""], options }: Invocation): Promise<number> {
  print(`${await engine.importReview(options.repo ?? ".", await readBundle(file === "-" ? process.stdin : file))}\n`);
  return 0;
}

async function doctor(engine: Engine, invocation: Invocation): Promise<number> {
  const format = plainFormat(invocation.format);
  const diagnosis = await engine.doctor();
  print(renderDiagnosis(diagnosis, format));
  return diagnosis.ok ? 0 : EXIT.could_not_start;
}
