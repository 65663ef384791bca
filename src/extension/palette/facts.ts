import * as vscode from "vscode";
import { editsOf, isChangeable, openQuestionsOf, type Report } from "../../engine";
import type { Parts } from "../parts";
import { reviewsHere } from "../repositories";
import { isReviewable, isSpecFile } from "../spec/files";

const PROSE = ["markdown", "mdx", "plaintext", "restructuredtext", "asciidoc", "latex"];
const MOST_ROWS = 50;

function factsOfReview(report: Report | undefined) {
  const isOpen = report !== undefined && isChangeable(report);
  const isAsked = isOpen && report.asks.some(({ state }) => state === "open");
  const isStopped = report?.state === "cancelled" || report?.state === "interrupted";
  const goesOn = ["resume", "more_rounds", "raise_ceiling", "check_peers", "excuse"];
  return {
    review: report !== undefined,
    running: report?.state === "running",
    ended: report !== undefined && report.state !== "running",
    changeable: isOpen,
    resumable: isStopped || (isOpen && report.nextSteps.some(({ action }) => goesOn.includes(action))),
    raisable: Boolean(report?.raise),
    anyFinding: Boolean(report?.findings.length),
    // A pull request is not checked out.
    ownFinding: report !== undefined && report.findings.length > 0 && !("pull" in report.target),
    dismissal: isOpen && report.findings.some(({ remembered }) => remembered),
    ask: isAsked,
    waivable: isAsked || (isOpen && report.files.some(({ unread, waived }) => unread && !waived)),
    excusable: isOpen && report.peers.some(({ mayBeExcused }) => mayBeExcused),
    spec: isOpen && report.pipeline !== null,
    questions: isOpen && openQuestionsOf(report).length > 0,
    edits: report !== undefined && Boolean(editsOf(report)?.diff),
  };
}

function factsOfWindow({ worklist }: Pick<Parts, "worklist">) {
  const isText = ({ document }: vscode.TextEditor): boolean =>
    isReviewable(document) && (PROSE.includes(document.languageId) || isSpecFile(document.uri));
  return {
    folder: Boolean(vscode.workspace.workspaceFolders?.length),
    text: vscode.window.visibleTextEditors.some(isText),
    findings: worklist.placed.length > 0,
    fixes: worklist.placed.some(({ fix }) => fix === "applies"),
    undo: worklist.lastStep !== undefined,
  };
}

export type Fact = keyof ReturnType<typeof factsOfReview> | keyof ReturnType<typeof factsOfWindow>;

/** What decides which commands make sense now. The manifest reads each as the context key `crossReview.now.<fact>`. */
export class Facts implements vscode.Disposable {
  private readonly known = new Map<string, boolean>();
  private readonly listeners: vscode.Disposable;
  private read = { row: "", facts: factsOfReview(undefined) };

  constructor(
    private readonly needs: Pick<Parts, "engine" | "panel" | "worklist">,
    onChange: vscode.Event<void>,
  ) {
    const events = [onChange, needs.panel.onShow, needs.worklist.onChange, vscode.window.onDidChangeVisibleTextEditors];
    this.listeners = vscode.Disposable.from(...events.map((event) => event(() => this.update())));
    this.update();
  }

  holds(fact: Fact): boolean {
    return this.known.get(fact) === true;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private update(): void {
    for (const [fact, value] of Object.entries({ ...this.ofReview(), ...factsOfWindow(this.needs) })) {
      if (this.known.get(fact) !== value)
        void vscode.commands.executeCommand("setContext", `crossReview.now.${fact}`, value);
      this.known.set(fact, value);
    }
  }

  /** Of the review that commands take. A large one takes long to replay, so it is read only when its row has changed. */
  private ofReview(): ReturnType<typeof factsOfReview> {
    const { engine, panel } = this.needs;
    try {
      const rows = reviewsHere(engine, MOST_ROWS);
      const id = panel.reviewId ?? rows[0]?.id;
      const row = JSON.stringify([id, rows[0]?.id, rows.find((listed) => listed.id === id)]);
      if (row !== this.read.row) this.read = { row, facts: factsOfReview(id ? engine.report(id) : undefined) };
      return this.read.facts;
    } catch {
      // It has been deleted, or the store cannot be read, which the meter reports.
      return factsOfReview(undefined);
    }
  }
}
