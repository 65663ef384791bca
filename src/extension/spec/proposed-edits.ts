import { basename } from "node:path";
import * as vscode from "vscode";
import { type Engine, editsOf, messageOf, type Revision, UserError } from "../../engine";
import { splitTarget } from "../invocation";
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

  constructor(private readonly engine: Engine) {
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
      vscode.workspace.onDidChangeTextDocument(({ document }) => !isOurs(document.uri) && this.refresh()),
    );
  }

  /** The review, or the finding, of the edits at this address, which the diff editor's button passes. */
  static reviewAt(address: string | undefined): string | undefined {
    return address?.startsWith("cross-review-") ? vscode.Uri.parse(address).query : address;
  }

  async show(target: string): Promise<void> {
    const own = uriOf((await this.revision(target)).file);
    const { item } = splitTarget(target);
    const edits = item ? null : editsOf(this.engine.report(target));
    const title = item ? `the fix for ${item}` : edits?.verified ? "Cross Review's edits" : "edits, not verified yet";
    const name = basename(own.path);
    const proposed = vscode.Uri.from({ scheme: item ? SCHEMES.fix : SCHEMES.spec, path: `/${name}`, query: target });
    this.refresh();
    await vscode.commands.executeCommand("vscode.diff", own, proposed, `${name} ↔ ${title}`, {
      viewColumn: codeColumn(),
      preview: false,
    });
  }

  async accept(target: string): Promise<void> {
    const { review = target, item } = splitTarget(target);
    await (item
      ? this.engine.applyFix(review, item, writeIntoEditor)
      : this.engine.acceptEdits(review, writeIntoEditor));
    await vscode.window.tabGroups.close(
      this.tabs()
        .filter(({ proposed }) => proposed.query === target)
        .map(({ tab }) => tab),
    );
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

  private refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) if (isOurs(uri)) this.changed.fire(uri);
  }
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
