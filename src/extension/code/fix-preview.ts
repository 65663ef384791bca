import { basename } from "node:path";
import * as vscode from "vscode";
import { count, type Engine, UserError } from "../../engine";
import { splitTarget } from "../invocation";
import { oneAtATime } from "../one-at-a-time";
import { codeColumn } from "../panel/column";
import { onFilesChanged } from "../panel/file-changes";
import { plainTitle } from "./wording";
import type { Worklist } from "./worklist";

/** The manifest shows the diff editor's button by this. */
const SCHEME = "cross-review-fixes";

export type Fixes = Awaited<ReturnType<Engine["allFixes"]>>;

/** `target` is a finding, or a review for all of its fixes. */
interface Preview {
  target: string;
  fixes: Fixes;
  serial: number;
}

/**
 * One fix, or all of a review's, in the diff editor. Both sides are copies: on the user's own document the editor would
 * draw its threads, and push the change out of view.
 */
export class FixPreview implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  /** The diff editor's title has room for an icon only, so the status bar says it in words. */
  private readonly button = vscode.window.createStatusBarItem("applyFixes", vscode.StatusBarAlignment.Left);
  private readonly texts = new Map<string, string>();
  private readonly refresh = oneAtATime(() => this.bringUpToDate());
  private readonly resources: vscode.Disposable;
  private preview: Preview | undefined;
  private serial = 0;

  constructor(
    private readonly engine: Engine,
    private readonly worklist: Worklist,
  ) {
    Object.assign(this.button, { name: "Cross Review: proposed fixes", command: "crossReview.applyPreview" });
    this.button.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.resources = vscode.Disposable.from(
      this.changed,
      this.button,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.texts.get(uri.toString()) ?? "",
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => this.offerApplying()),
      worklist.onChange(this.refresh),
      onFilesChanged(this.refresh, () => true),
    );
    // Those that a reload has brought back.
    void this.close();
  }

  /** The finding or the review whose fixes are on screen. */
  get inView(): string | undefined {
    return ownTabs().some(({ isActive }) => isActive) ? this.preview?.target : undefined;
  }

  async show(target: string, preserveFocus: boolean): Promise<void> {
    const fixes = await this.fixesOf(target);
    const [only] = fixes.revisions;
    const reasons = fixes.leftOut.slice(0, 3).map(({ finding, why }) => `${finding} is left out: ${why}.`);
    if (only === undefined) throw new UserError(["No fix is left to apply.", ...reasons].join(" "));
    await this.close();
    const preview = { target, fixes, serial: ++this.serial };
    this.preview = preview;
    const sides = this.publish(preview);
    const { review = "", item } = splitTarget(target);
    if (item) {
      const [before, after] = [only.before, only.after].map((text) => text.split(/\r\n?|\n/));
      const line = Math.max(0, after?.findIndex((text, index) => text !== before?.[index]) ?? 0);
      const options = { selection: new vscode.Range(line, 0, line, 0), viewColumn: codeColumn(), preserveFocus };
      const title = `${basename(only.file)} ↔ the fix for ${item}`;
      await vscode.commands.executeCommand("vscode.diff", ...(sides[0] ?? []), title, { ...options, preview: false });
    } else {
      const rows = sides.map(([before, after]) => [after, before, after]);
      const note = fixes.leftOut.length > 0 && this.leftOutNote(review, preview);
      // The editor opens it in the active group, which may be the panel's.
      if (codeColumn() !== vscode.window.tabGroups.activeTabGroup.viewColumn)
        await vscode.commands.executeCommand("workbench.action.focusPreviousGroup");
      await vscode.commands.executeCommand(
        "vscode.changes",
        tally(fixes),
        note ? [[note, undefined, note], ...rows] : rows,
      );
    }
    this.offerApplying();
  }

  /** What applying writes. While a preview of it is open, that is what the preview shows, or nothing. */
  async toWrite(target: string): Promise<Fixes> {
    const shown = this.preview?.target === target && ownTabs().length > 0 ? this.preview.fixes : undefined;
    const fixes = await this.fixesOf(target);
    if (shown === undefined || JSON.stringify(shown) === JSON.stringify(fixes)) return fixes;
    void this.refresh();
    throw new UserError("A file has changed since this preview, so nothing was written. Look at it again.");
  }

  async close(): Promise<void> {
    this.preview = undefined;
    // Whoever else has just closed it has done the same.
    await vscode.window.tabGroups.close(ownTabs(), true).then(undefined, () => {});
    if (this.preview === undefined) this.texts.clear();
  }

  dispose(): void {
    this.resources.dispose();
  }

  private async fixesOf(target: string): Promise<Fixes> {
    const { review = target, item } = splitTarget(target);
    if (item === undefined) return this.engine.allFixes(review);
    return { revisions: [await this.engine.fixRevision(review, item)], fixed: [item], leftOut: [] };
  }

  private document(path: string, query: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${path.replace(/^\/+/, "")}`, query });
    const known = this.texts.get(uri.toString());
    this.texts.set(uri.toString(), text);
    if (known !== undefined && known !== text) this.changed.fire(uri);
    return uri;
  }

  private publish({ fixes, serial }: Preview): vscode.Uri[][] {
    return fixes.revisions.map((revision) => {
      const path = vscode.workspace.asRelativePath(revision.file).replaceAll("\\", "/");
      return (["before", "after"] as const).map((side) => this.document(path, `${serial}-${side}`, revision[side]));
    });
  }

  private leftOutNote(review: string, { fixes, serial }: Preview): vscode.Uri {
    const { findings } = this.engine.report(review);
    const lines = fixes.leftOut.flatMap(({ finding, why }) => [
      ...findings.flatMap((known) => (known.id === finding ? `${finding} ${plainTitle(known)}` : [])),
      `  ${why}`,
    ]);
    return this.document("Left out (this note is not written)", `${serial}`, lines.join("\n"));
  }

  private offerApplying(): void {
    const fixes = this.inView === undefined ? undefined : this.preview?.fixes;
    const isAll = fixes !== undefined && splitTarget(this.inView).item === undefined;
    void vscode.commands.executeCommand("setContext", "crossReview.previewsAllFixes", isAll);
    if (fixes === undefined) return void this.button.hide();
    this.button.text = `$(check) Apply ${isAll ? tally(fixes) : "this fix"}`;
    this.button.show();
  }

  /** It follows edits elsewhere in its files, and closes when it would hold other fixes, or its finding is left. */
  private async bringUpToDate(): Promise<void> {
    const { preview } = this;
    if (preview === undefined || ownTabs().length === 0) return;
    const fixes = await this.fixesOf(preview.target).catch(() => undefined);
    if (preview !== this.preview) return;
    const choice = (among?: Fixes): string => JSON.stringify([among?.fixed, among?.leftOut]);
    const isLeft = splitTarget(preview.target).item !== undefined && preview.target !== this.worklist.current;
    if (fixes === undefined || isLeft || choice(fixes) !== choice(preview.fixes)) return this.close();
    preview.fixes = fixes;
    this.publish(preview);
  }
}

function tally({ fixed, leftOut }: Fixes): string {
  return `${count(fixed.length, "fix", "fixes")}${leftOut.length > 0 ? `, ${leftOut.length} left out` : ""}`;
}

/** The API has no type yet for the tab of several diffs. */
function ownTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => {
      const { textDiffs = [input] } = (input ?? {}) as { textDiffs?: unknown[] };
      return textDiffs.some((diff) => diff instanceof vscode.TabInputTextDiff && diff.modified.scheme === SCHEME);
    });
}
