import * as vscode from "vscode";
import {
  count,
  type Engine,
  mayTakeChanges,
  type Outline,
  openQuestionsOf,
  type Report,
  specLabel,
  usualCostLabel,
} from "../../engine";
import type { Author } from "../author";
import type { CommandName } from "../names";
import { asText } from "../notices";
import { isReviewable, isSpecFile } from "./files";
import { outlineOf, requestFor } from "./request";

const ESTIMATE_MS = 30_000;
/**
 * The editor waits before it asks for lenses, the longer the slower they came, and starts anew each time that it is told of
 * a change. So it is told again only after this long, and then twice as long each time.
 */
const PATIENCE_MS = 3000;
const MOST_FINDINGS = 3;
const LONGEST_TITLE = 70;

type Lens = [line: number, title: string, command: CommandName, target: string];

const ICONS: Record<Report["verdict"], string> = {
  approved: "pass",
  changes_requested: "error",
  undecided: "question",
};

/** A lens drops an ordinary space after an icon. */
const withIcon = (icon: string, text: string): string => `$(${icon})\u00A0${text}`;

/** At the top of a spec, its review; above each section, its open findings. */
export class SpecLenses implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly shown = new WeakMap<vscode.TextDocument, string>();
  private readonly estimates = new WeakMap<vscode.TextDocument, { at: number; cost: string; after?: string }>();
  private readonly resources: vscode.Disposable;
  private refreshing = false;
  private announcedAt = 0;
  private patienceMs = 0;

  constructor(
    private readonly engine: Engine,
    private readonly author: Author,
    onChange: vscode.Event<void>,
  ) {
    this.resources = vscode.Disposable.from(
      this.changed,
      vscode.languages.registerCodeLensProvider([{ scheme: "file" }, { scheme: "untitled" }], this),
      onChange(() => void this.refresh()),
    );
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    this.patienceMs = 0;
    const lenses = await this.lensesOf(document);
    this.shown.set(document, JSON.stringify(lenses));
    return lenses.map(
      ([line, title, command, target]) =>
        new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
          title,
          command: `crossReview.${command}`,
          arguments: [target],
        }),
    );
  }

  dispose(): void {
    this.resources.dispose();
  }

  /** Lenses that are replaced under the pointer lose the click, so they are replaced only when they differ. */
  private async refresh(): Promise<void> {
    if (this.refreshing || Date.now() - this.announcedAt < this.patienceMs) return;
    this.refreshing = true;
    for (const { document } of vscode.window.visibleTextEditors) {
      const known = this.shown.get(document);
      if (known === undefined || known === JSON.stringify(await this.lensesOf(document))) continue;
      this.announcedAt = Date.now();
      this.patienceMs = Math.max(PATIENCE_MS, 2 * this.patienceMs);
      this.changed.fire();
      break;
    }
    this.refreshing = false;
  }

  private async lensesOf(document: vscode.TextDocument): Promise<Lens[]> {
    if (!isReviewable(document)) return [];
    // A store that cannot be read is reported by the meter, and by the command.
    const outline = await outlineOf(this.engine, document).catch(() => null);
    if (outline === null && !isSpecFile(document.uri)) return [];
    const uri = document.uri.toString();
    const start = (title: string): Lens[] => [
      [1, `${title}${this.estimate(document, outline?.report)}`, "reviewSpec", uri],
      [1, "Options…", "reviewSpecWith", uri],
    ];
    if (outline === null) return start("Cross-review spec");
    const { state, stale } = outline.report;
    return [
      ...statusLenses(outline.report),
      ...(stale && state !== "running" ? start("Cross-review again") : []),
      ...findingLenses(outline),
    ];
  }

  /** The last estimate, while the next is worked out. */
  private estimate(document: vscode.TextDocument, last: Report | undefined): string {
    const known = this.estimates.get(document) ?? { at: 0, cost: "" };
    if (Date.now() - known.at > ESTIMATE_MS || known.after !== last?.id) {
      this.estimates.set(document, Object.assign(known, { at: Date.now(), after: last?.id }));
      // Whatever keeps the review from starting is said when it is asked for.
      void this.price(document, last)
        .catch(() => "")
        .then((cost) => Object.assign(known, { cost }))
        .then(() => this.refresh());
    }
    return known.cost;
  }

  private async price(document: vscode.TextDocument, last: Report | undefined): Promise<string> {
    const request = requestFor(this.engine, document, last);
    const { plan } = await this.engine.prepare({ ...request, author: this.author.current, fresh: true });
    return plan.pipeline && plan.cannotStart === null ? ` (about ${usualCostLabel(plan.pipeline)})` : "";
  }
}

function statusLenses({ id, state, stale, verdict, headline, pipeline, nextSteps }: Report): Lens[] {
  const questions = openQuestionsOf({ pipeline }).length;
  if (state === "running")
    return [
      [1, withIcon("loading~spin", `Cross Review: ${pipeline ? specLabel(pipeline) : ""}`), "openReview", id],
      [1, "Cancel", "cancel", id],
    ];
  const offers = (action: string): boolean => nextSteps.some((step) => step.action === action);
  const lenses: (Lens | false)[] = [
    [1, stale ? withIcon("history", "Stale") : withIcon(ICONS[verdict], headline), "openReview", id],
    !stale && questions > 0 && [1, `Answer ${count(questions, "question")}`, "answerQuestion", id],
    !stale && offers("resume") && [1, "Resume", "resume", id],
    mayTakeChanges({ stale, pipeline }) && [1, "Go on with my changes", "takeChanges", id],
    Boolean(pipeline?.diff) && [1, "Show the edits", "showEdits", id],
  ];
  return lenses.filter((lens) => lens !== false);
}

function findingLenses({ report: { id }, sections }: Outline): Lens[] {
  return sections.flatMap(({ line, findings }) => {
    const titles = findings.slice(0, MOST_FINDINGS).map(({ id, title, blocking, fate }) => {
      const words = title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE)}…` : title;
      const icon = fate === "resolved" ? "edit" : fate === "asked" ? "question" : blocking ? "error" : "info";
      return withIcon(icon, `${id}: ${asText(words)}`);
    });
    const more = findings.length > MOST_FINDINGS ? [count(findings.length - MOST_FINDINGS, "more finding")] : [];
    return [...titles, ...more].map((title): Lens => [line, title, "openReview", id]);
  });
}
