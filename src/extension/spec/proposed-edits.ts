import { basename } from "node:path";
import * as vscode from "vscode";
import { type Engine, editsOf, messageOf, type Revision, UserError } from "../../engine";
import { splitTarget } from "../invocation";
import { showError } from "../notices";
import { oneAtATime } from "../one-at-a-time";
import { codeColumn } from "../panel/column";
import { uriOf } from "./files";

/** The manifest shows the diff editor's button by these. */
const SCHEMES = { spec: "cross-review-edits", fix: "cross-review-fix" };

const isOurs = ({ scheme }: vscode.Uri): boolean => Object.values(SCHEMES).includes(scheme);

/** A spec's edits or a finding's fix in the diff editor: the user's document on the left, and what accepting makes of it on the right. */
export class ProposedEdits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  /** The diff editor's title has room for an icon only, so the status bar says it in words. */
  private readonly button = vscode.window.createStatusBarItem("acceptEdits", vscode.StatusBarAlignment.Left);
  private readonly resources: vscode.Disposable;
  private readonly refresh = oneAtATime(() => this.bringUpToDate().catch(showError));

  constructor(
    private readonly engine: Engine,
    onChange: vscode.Event<void>,
  ) {
    this.button.name = "Cross Review: proposed edits";
    this.button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.offerAccepting();
    this.resources = vscode.Disposable.from(
      this.changed,
      this.button,
      vscode.window.tabGroups.onDidChangeTabs(() => this.offerAccepting()),
      ...Object.values(SCHEMES).map((scheme) =>
        vscode.workspace.registerTextDocumentContentProvider(scheme, {
          onDidChange: this.changed.event,
          provideTextDocumentContent: ({ query }) => this.revision(query).then(({ after }) => after, messageOf),
        }),
      ),
      onChange(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => !isOurs(document.uri) && this.refresh()),
    );
  }

  /** The review, or the finding, of the edits at this address, which the diff editor's button passes. */
  static reviewAt(address: string | undefined): string | undefined {
    return address?.startsWith("cross-review-") ? vscode.Uri.parse(address).query : address;
  }

  /** The review whose edits are in the active editor. */
  reviewInView(): string | undefined {
    const shown = this.tabs().find(({ tab }) => tab.isActive && tab.group.isActive)?.proposed;
    return shown?.scheme === SCHEMES.spec ? shown.query : undefined;
  }

  async show(target: string, options: vscode.TextDocumentShowOptions = { viewColumn: codeColumn() }): Promise<void> {
    const own = uriOf((await this.revision(target)).file);
    const scheme = splitTarget(target).item ? SCHEMES.fix : SCHEMES.spec;
    const [name, fragment] = [basename(own.path), this.titleOf(target)];
    // A tab keeps the title that it was opened with, so another title takes another address.
    const proposed = vscode.Uri.from({ scheme, path: `/${name}`, query: target, fragment });
    this.changed.fire(proposed);
    await vscode.commands.executeCommand("vscode.diff", own, proposed, `${name} ↔ ${fragment}`, {
      ...options,
      preview: false,
    });
    await this.close(target, fragment);
  }

  async accept(target: string): Promise<void> {
    const { review = target, item } = splitTarget(target);
    const shown = this.tabs().flatMap(({ proposed }) => (proposed.query === target ? (textAt(proposed) ?? []) : []));
    const write = async (revision: Revision): Promise<void> => {
      if (shown.every((text) => isSameText(text, revision.after))) return writeIntoEditor(revision);
      void this.refresh();
      throw new UserError("The edits have just changed, so nothing was written. Look at them again.");
    };
    await (item ? this.engine.applyFix(review, item, write) : this.engine.acceptEdits(review, write));
    await this.close(target);
  }

  dispose(): void {
    this.resources.dispose();
  }

  private revision(target: string): Promise<Revision> {
    const { review = target, item } = splitTarget(target);
    return item ? this.engine.fixRevision(review, item) : this.engine.revision(review);
  }

  private tabs(): { tab: vscode.Tab; proposed: vscode.Uri }[] {
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap((tab) =>
        tab.input instanceof vscode.TabInputTextDiff && isOurs(tab.input.modified)
          ? [{ tab, proposed: tab.input.modified }]
          : [],
      );
  }

  private offerAccepting(): void {
    const id = this.tabs().find(({ tab }) => tab.isActive)?.proposed.query;
    if (id === undefined) {
      this.button.hide();
      return;
    }
    const [text, command] = splitTarget(id).item
      ? ["Apply this fix", "applyFix"]
      : ["Accept these edits", "acceptEdits"];
    this.button.text = `$(check) ${text}`;
    this.button.command = { title: text, command: `crossReview.${command}`, arguments: [id] };
    this.button.show();
  }

  private titleOf(target: string): string {
    const { item } = splitTarget(target);
    if (item) return `the fix for ${item}`;
    return editsOf(this.engine.report(target))?.verified ? "Cross Review's edits" : "edits, not verified yet";
  }

  private async close(target: string, exceptTitle?: string): Promise<void> {
    const tabs = this.tabs()
      .filter(({ proposed }) => proposed.query === target && proposed.fragment !== exceptTitle)
      .map(({ tab }) => tab);
    // Whoever else has just closed it has done the same.
    if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true).then(undefined, () => {});
  }

  /** Edits change with the document, and with a ruling in any window or process. With none left to write, the tab closes. */
  private async bringUpToDate(): Promise<void> {
    for (const { tab, proposed } of this.tabs()) {
      const [target, shown] = [proposed.query, textAt(proposed)];
      // A tab that was restored has no text until it comes into view.
      if (shown === undefined) continue;
      const revision = await this.revision(target).catch(() => null);
      if (revision === null) await this.close(target);
      else if (tab.isActive && proposed.fragment !== this.titleOf(target))
        await this.show(target, { viewColumn: tab.group.viewColumn, preserveFocus: true });
      else if (!isSameText(shown, revision.after)) this.changed.fire(proposed);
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

/** One edit of the open document, and so one step to undo. The editor keeps its line endings and encoding. */
async function writeIntoEditor({ file, ...texts }: Revision): Promise<void> {
  const editor = await vscode.window.showTextDocument(uriOf(file), {
    viewColumn: codeColumn(),
    preview: false,
  });
  const { document } = editor;
  const lineBreak = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  const [before = [], after = []] = [texts.before, texts.after].map((text) => text.split(/\r\n?|\n/));
  const hasChanged = new UserError(
    `${basename(file)} has just changed, so nothing was written. Look at the edits again.`,
  );
  if (document.getText() !== before.join(lineBreak)) throw hasChanged;

  // Leaves the cursor and the folds alone outside the edits.
  const most = Math.min(before.length, after.length) - 1;
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const range = new vscode.Range(new vscode.Position(head, 0), document.lineAt(before.length - 1 - tail).range.end);
  // Saving would also save what the user has not, or put a mark in place of each byte that could not be read.
  const maySave = !document.isDirty && !document.isUntitled && !texts.before.includes("\uFFFD");
  const text = after.slice(head, after.length - tail).join(lineBreak);
  if (!(await editor.edit((edit) => edit.replace(range, text)))) throw hasChanged;
  if (maySave) await document.save();
}
