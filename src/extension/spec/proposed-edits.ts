import { basename } from "node:path";
import * as vscode from "vscode";
import { type Engine, editsOf, type Revision, UserError } from "../../engine";
import { editorMessage, notify, showError } from "../notices";
import { oneAtATime } from "../one-at-a-time";
import { codeColumn } from "../panel/column";
import { writeRevisions } from "../write-edits";
import { uriOf } from "./files";
import { catchUpWithDocument, documentOf, hasDocument, locateDocument } from "./follow";
import { untitledLabel } from "./untitled";

/** The manifest shows the diff editor's button by this. */
const SCHEME = "cross-review-edits";
/** A tab is not opened anew under fingers that were on the keys this lately. */
const TYPING_MS = 5000;

/** A document's edits in the diff editor: the user's text on the left, and what accepting makes of it on the right. */
export class ProposedEdits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  /** The diff editor's title has room for an icon only, so the status bar says it in words. */
  private readonly button = vscode.window.createStatusBarItem("acceptEdits", vscode.StatusBarAlignment.Left);
  private readonly resources: vscode.Disposable;
  private readonly refresh = oneAtATime(() => this.bringUpToDate().catch(showError));
  /** When the user last typed, or moved the cursor, in any editor. */
  private workedAt = 0;

  constructor(
    private readonly engine: Engine,
    onChange: vscode.Event<void>,
  ) {
    this.button.name = "Cross Review: proposed edits";
    this.button.text = "$(check) Accept these edits";
    this.button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.offerAccepting();
    this.resources = vscode.Disposable.from(
      this.changed,
      this.button,
      vscode.window.tabGroups.onDidChangeTabs(() => this.offerAccepting()),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: ({ query }) => this.textOf(query).catch((error) => editorMessage(error).text),
      }),
      onChange(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme !== SCHEME && this.refresh()),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        if (kind !== undefined) this.workedAt = Date.now();
      }),
    );
  }

  /** The review of the edits at this address, which the diff editor's button passes. */
  static reviewAt(address: string | undefined): string | undefined {
    return address?.startsWith(`${SCHEME}:`) ? vscode.Uri.parse(address).query : address;
  }

  /** The review whose edits are in the active editor. */
  reviewInView(): string | undefined {
    return this.tabs().find(({ tab }) => tab.isActive && tab.group.isActive)?.proposed.query;
  }

  /** At the end of a run that began at `since`. Whoever has gone on working meanwhile is only told. */
  async offer(id: string, since: number): Promise<void> {
    if (this.workedAt < since) return this.open(id, { viewColumn: codeColumn(), preserveFocus: true });
    const button = { label: "Show the edits", command: "showEdits", target: id };
    notify("Information", { text: `The edits to ${this.nameOf(id)} are ready.`, button });
  }

  /** What has been paid for can always be read, also if its file is gone or no longer takes the edits. */
  async show(id: string): Promise<void> {
    await catchUpWithDocument(this.engine, id);
    if (!this.hasEdits(id)) throw new UserError("This review has no edits that your file lacks.");
    const name = this.nameOf(id);
    if (hasDocument(this.engine, id)) {
      await this.open(id, { viewColumn: codeColumn() });
      await this.engine.revision(id).catch(() => {
        const text = "You have changed text that the edits replace. You can still copy them from the right side.";
        const button = this.engine.report(id).pipeline
          ? { label: "Go on with my changes", command: "takeChanges", target: id }
          : undefined;
        notify("Warning", { text, button });
      });
      return;
    }
    await vscode.window.showTextDocument(this.addressOf(id), { viewColumn: codeColumn(), preview: false });
    notify("Warning", {
      text: `${name} has been moved, deleted or closed. This is its text with the edits, which you can copy.`,
      button: { label: "Accept into another file…", command: "acceptEdits", target: id },
    });
  }

  /** False if the user backs out of saying where its document is now. */
  async accept(id: string): Promise<boolean> {
    // What is shown without its file is no preview of what another file becomes.
    const wasThere = hasDocument(this.engine, id);
    if (!(await locateDocument(this.engine, id))) return false;
    if (!wasThere) await this.close(id);
    const diffs = this.tabs().filter(({ proposed, own }) => proposed.query === id && own !== undefined);
    const shown = diffs.flatMap(({ proposed }) => textAt(proposed) ?? []);
    await this.engine.acceptEdits(id, async (revision: Revision) => {
      if (!shown.every((text) => isSameText(text, revision.after))) {
        void this.refresh();
        throw new UserError("The edits have just changed, so nothing was written. Look at them again.");
      }
      // There the user can undo it.
      await vscode.window.showTextDocument(uriOf(revision.file), { viewColumn: codeColumn(), preview: false });
      await writeRevisions([revision]);
    });
    await this.close(id);
    return true;
  }

  dispose(): void {
    this.resources.dispose();
  }

  private hasEdits(id: string): boolean {
    try {
      return Boolean(editsOf(this.engine.report(id))?.diff);
    } catch {
      // It has been deleted.
      return false;
    }
  }

  private nameOf(id: string): string {
    const file = documentOf(this.engine, id) ?? "";
    return untitledLabel(file) ?? basename(file);
  }

  private textOf(id: string): Promise<string> {
    return this.engine.revision(id).then(
      ({ after }) => after,
      () => this.engine.revisedText(id),
    );
  }

  /** A tab keeps the title that it was opened with, so another title takes another address. */
  private addressOf(id: string): vscode.Uri {
    const fragment = editsOf(this.engine.report(id))?.verified ? "Cross Review's edits" : "edits, not verified yet";
    return vscode.Uri.from({ scheme: SCHEME, path: `/${this.nameOf(id)}`, query: id, fragment });
  }

  private async open(id: string, options: vscode.TextDocumentShowOptions): Promise<void> {
    const [own, proposed] = [uriOf(documentOf(this.engine, id) ?? ""), this.addressOf(id)];
    this.changed.fire(proposed);
    const title = `${this.nameOf(id)} ↔ ${proposed.fragment}`;
    await vscode.commands.executeCommand("vscode.diff", own, proposed, title, { ...options, preview: false });
    await this.close(id, proposed);
  }

  /** `own` is the left side, which a text that is shown alone has not. */
  private tabs(): { tab: vscode.Tab; proposed: vscode.Uri; own?: vscode.Uri }[] {
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap((tab) => {
        const { input } = tab;
        if (input instanceof vscode.TabInputTextDiff) return { tab, proposed: input.modified, own: input.original };
        return input instanceof vscode.TabInputText ? { tab, proposed: input.uri } : [];
      })
      .filter(({ proposed }) => proposed.scheme === SCHEME);
  }

  private offerAccepting(): void {
    const id = this.tabs().find(({ tab }) => tab.isActive)?.proposed.query;
    if (id === undefined) {
      this.button.hide();
      return;
    }
    this.button.command = { title: "Accept these edits", command: "crossReview.acceptEdits", arguments: [id] };
    this.button.show();
  }

  private async close(id: string, except?: vscode.Uri): Promise<void> {
    const tabs = this.tabs()
      .filter(({ proposed, own }) => proposed.query === id && !(own && String(proposed) === String(except)))
      .map(({ tab }) => tab);
    // Whoever else has just closed it has done the same.
    if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true).then(undefined, () => {});
  }

  /** Edits change with the document, and with a ruling in any window or process. With none left to write, the tab closes. */
  private async bringUpToDate(): Promise<void> {
    for (const { tab, proposed, own } of this.tabs()) {
      const [id, shown] = [proposed.query, textAt(proposed)];
      // A tab that was restored has no text until it comes into view.
      if (shown === undefined) continue;
      const mayReopen = own && tab.isActive && Date.now() - this.workedAt > TYPING_MS;
      if (!this.hasEdits(id)) await this.close(id);
      else if (mayReopen && hasDocument(this.engine, id) && String(proposed) !== String(this.addressOf(id)))
        await this.open(id, { viewColumn: tab.group.viewColumn, preserveFocus: true });
      else if (!isSameText(shown, await this.textOf(id))) this.changed.fire(proposed);
    }
  }
}

function textAt(proposed: vscode.Uri): string | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === proposed.toString())?.getText();
}

/** The editor gives all of a document's lines one ending. */
function isSameText(a: string, b: string): boolean {
  return a.replace(/\r\n?/g, "\n") === b.replace(/\r\n?/g, "\n");
}
