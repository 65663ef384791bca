import * as vscode from "vscode";
import { type Engine, editsOf, type Report } from "../../engine";
import type { Author } from "../author";
import type { Worklist } from "../code/worklist";
import type { Documents } from "../documents";
import type { Outcome } from "../invocation";
import { PANEL_TYPE } from "../names";
import { editorMessage, press, showError } from "../notices";
import { oneAtATime } from "../one-at-a-time";
import { sharesActiveGroup } from "./column";
import { onFilesChanged } from "./file-changes";
import type { FromPage, PanelState, Request, SavedState, ToPage } from "./messages";
import { openEvidence, openPlace } from "./open-place";
import { loadPage, readMessage } from "./page";

interface Needs {
  extensionUri: vscode.Uri;
  engine: Engine;
  author: Author;
  documents: Documents;
  worklist: Worklist;
  onChange: vscode.Event<void>;
}

/** The one panel of a window. It shows one review, and keeps it up to date. */
export class ReviewPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private pageReady = false;
  private lastSent = "";
  private id: string | null = null;
  private stale = false;
  private pendingEdits: string | undefined;
  private readonly checkStale = oneAtATime(() => this.compareWithFiles());
  /** Begun as the page starts to load, so that git and the page work at the same time. */
  private staleCheck: Promise<void> | undefined;
  private readsDocuments = false;
  private showsSpending = false;
  private readonly showing = new vscode.EventEmitter<string>();
  readonly onShow = this.showing.event;

  constructor(private readonly needs: Needs) {}

  /** Another process can delete the review at any time. */
  get reviewId(): string | null {
    if (this.id !== null && !this.needs.engine.hasReview(this.id)) this.id = null;
    return this.id;
  }

  isShowing(reviewId: string): boolean {
    return this.id === reviewId && !this.showsSpending && this.panel?.visible === true;
  }

  show(reviewId: string | null = this.reviewId, { preserveFocus = false } = {}): void {
    if (reviewId !== this.id) this.stale = false;
    this.id = reviewId;
    this.showsSpending = false;
    if (reviewId !== null) this.showing.fire(reviewId);
    this.reveal(preserveFocus);
  }

  showSpending(): void {
    this.showsSpending = true;
    this.reveal(false);
  }

  /** Its review has been deleted. */
  forget(): void {
    this.id = null;
    this.send();
  }

  private reveal(preserveFocus: boolean): void {
    if (this.panel) {
      const column = preserveFocus && sharesActiveGroup() ? vscode.ViewColumn.Beside : undefined;
      if (!preserveFocus || !this.panel.visible) this.panel.reveal(column, preserveFocus);
    } else
      this.adopt(
        vscode.window.createWebviewPanel(
          PANEL_TYPE,
          "Cross Review",
          { viewColumn: vscode.ViewColumn.Beside, preserveFocus },
          {
            enableFindWidget: true,
          },
        ),
      );
    this.staleCheck = this.checkStale();
  }

  restore(panel: vscode.WebviewPanel, state: unknown): void {
    // A restored tab comes alive only when it is first shown, and a command may have opened another by then.
    if (this.panel) {
      panel.dispose();
      this.reveal(false);
      return;
    }
    this.id = (state as SavedState | undefined)?.reviewId ?? null;
    this.adopt(panel);
    this.staleCheck = this.checkStale();
  }

  dispose(): void {
    this.panel?.dispose();
    this.showing.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const { extensionUri, onChange, author, worklist } = this.needs;
    this.panel = panel;
    this.pageReady = false;
    let wasVisible = panel.visible;
    const listeners = vscode.Disposable.from(
      panel.onDidChangeViewState(() => {
        if (panel.visible && !wasVisible) this.staleCheck = this.checkStale();
        wasVisible = panel.visible;
        // A moved tab is a preview, which the next file would replace, and what was typed in it too.
        if (panel.active) void vscode.commands.executeCommand("workbench.action.keepEditor");
      }),
      panel.webview.onDidReceiveMessage((message) => this.receive(readMessage(message)).catch(showError)),
      onChange(() => this.send()),
      author.onChange(() => this.send()),
      worklist.onChange(() => this.send()),
      // A spec is reviewed as the editor shows it, saved or not.
      onFilesChanged(
        () => this.checkStale(),
        () => this.readsDocuments,
      ),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      // Its filters have gone with it.
      if (this.id !== null) worklist.setOrder(this.id, null);
      this.panel = undefined;
    });
    panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.png");
    loadPage(panel.webview, extensionUri);
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        // The page loads anew whenever its tab comes back into view.
        this.lastSent = "";
        this.pageReady = false;
        await this.staleCheck;
        this.pageReady = true;
        return this.send();
      case "command":
        return this.run(message);
      case "order":
        return this.needs.worklist.setOrder(message.review, message.findings);
      case "select":
        return this.needs.worklist.select(message.review, message.finding);
      case "press": {
        const { error, report } = this.state();
        const buttons = [error, ...(report?.nextSteps ?? [])].map((said) => said?.button);
        const button = buttons.find((one) => one?.label === message.label && one.target === message.target);
        return button && press(button);
      }
      case "showReview":
        return this.show(message.id);
      case "open":
      case "openEvidence": {
        if (this.id === null) return;
        const report = this.needs.engine.report(this.id);
        return message.type === "open"
          ? openPlace(this.needs, report, message.place)
          : openEvidence(this.needs, report, message.id, 1);
      }
    }
  }

  private async run({ command, target, text, keepFocus, ticket }: Request & { ticket?: string }): Promise<void> {
    const outcome = await vscode.commands
      .executeCommand<Outcome>(`crossReview.${command}`, { target, text, keepFocus })
      .then(undefined, (error: unknown) => ({ refused: editorMessage(error).text }));
    if (ticket === undefined) return;
    // The page is told what the command did before it is told that it is done.
    this.send();
    void this.panel?.webview.postMessage({
      type: "answer",
      ticket,
      refusal: outcome?.refused ?? null,
    } satisfies ToPage);
  }

  private async compareWithFiles(): Promise<void> {
    const { id } = this;
    if (id === null || !this.panel?.visible) return this.send();
    const stale = await this.needs.engine.isStale(id).catch(() => true);
    if (id === this.id) this.stale = stale;
    this.send();
  }

  private send(): void {
    if (!this.pageReady || !this.panel?.visible) return;
    const message: ToPage = { type: "state", state: this.state() };
    // Accepting a spec's edits changes what its file is compared with.
    const { report } = message.state;
    const pending = (report && editsOf(report)?.diff) ?? undefined;
    if (pending !== this.pendingEdits) void this.checkStale();
    this.pendingEdits = pending;
    this.readsDocuments = report?.target.kind === "document" || Boolean(report?.spec);
    const text = JSON.stringify(message);
    if (text !== this.lastSent) void this.panel.webview.postMessage(message);
    this.lastSent = text;
  }

  /** A wrong setting must not hide a stored review. */
  private state(): PanelState {
    const { engine, author, worklist } = this.needs;
    let report: Report | null = null;
    const work = this.id === null ? null : worklist.of(this.id);
    try {
      const id = this.reviewId;
      report = id === null ? null : { ...engine.report(id), stale: this.stale };
      return {
        report,
        work,
        budget: engine.budget(),
        spending: this.showsSpending ? engine.spending() : null,
        author: author.current === "none" ? null : author.current,
        error: null,
      };
    } catch (error) {
      return { report, work, budget: null, spending: null, author: null, error: editorMessage(error) };
    }
  }
}
