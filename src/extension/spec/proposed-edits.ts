import { basename } from "node:path";
import * as vscode from "vscode";
import { type Engine, messageOf, type Report, type Revision, UserError } from "../../engine";
import { uriOf } from "./files";

const SCHEME = "cross-review-edits";

/** A review's edits in the diff editor: the user's document on the left, and what accepting makes of it on the right. */
export class ProposedEdits implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  /** The diff editor's title has room for an icon only, so the status bar says it in words. */
  private readonly button = vscode.window.createStatusBarItem("acceptEdits", vscode.StatusBarAlignment.Left);
  private readonly resources: vscode.Disposable;

  constructor(private readonly engine: Engine) {
    this.button.name = "Cross Review: a spec's edits";
    this.button.text = "$(check) Accept these edits";
    this.button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.offerAccepting();
    this.resources = vscode.Disposable.from(
      this.changed,
      this.button,
      vscode.window.tabGroups.onDidChangeTabs(() => this.offerAccepting()),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: ({ query }) => engine.revision(query).then(({ after }) => after, messageOf),
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme !== SCHEME && this.refresh()),
    );
  }

  /** The review of the edits at this address, which the diff editor's button passes. */
  static reviewAt(address: string | undefined): string | undefined {
    return address?.startsWith(`${SCHEME}:`) ? vscode.Uri.parse(address).query : address;
  }

  async show(id: string): Promise<void> {
    const title = this.engine.report(id).pipeline?.verified ? "Cross Review's edits" : "edits, not verified yet";
    const own = uriOf((await this.engine.revision(id)).file);
    const name = basename(own.path);
    const proposed = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: id });
    this.refresh();
    await vscode.commands.executeCommand("vscode.diff", own, proposed, `${name} ↔ ${title}`, {
      viewColumn: vscode.ViewColumn.One,
      preview: false,
    });
  }

  async accept(id: string): Promise<Report> {
    const report = await this.engine.acceptEdits(id, writeIntoEditor);
    await vscode.window.tabGroups.close(
      this.tabs()
        .filter(({ proposed }) => proposed.query === report.id)
        .map(({ tab }) => tab),
    );
    return report;
  }

  dispose(): void {
    this.resources.dispose();
  }

  private tabs(): { tab: vscode.Tab; proposed: vscode.Uri }[] {
    return vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap((tab) =>
        tab.input instanceof vscode.TabInputTextDiff && tab.input.modified.scheme === SCHEME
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
    this.button.command = { title: "Accept", command: "crossReview.acceptEdits", arguments: [id] };
    this.button.show();
  }

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) this.changed.fire(uri);
  }
}

/** One edit of the open document, and so one step to undo. The editor keeps its line endings and encoding. */
async function writeIntoEditor({ file, ...texts }: Revision): Promise<void> {
  const editor = await vscode.window.showTextDocument(uriOf(file), {
    viewColumn: vscode.ViewColumn.One,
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
