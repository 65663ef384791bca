import * as vscode from "vscode";
import type { Engine, PlacedFinding, Report } from "../../engine";
import type { Documents } from "../documents";
import { findingTarget, splitTarget } from "../invocation";
import { oneAtATime } from "../one-at-a-time";
import { onFilesChanged } from "../panel/file-changes";
import { uriOf } from "../spec/files";
import { diagnosticOf } from "./problems";
import { Threads } from "./threads";
import type { Worklist } from "./worklist";

const REMEMBERED = "reviewsInCode";
/** More than the lists that a review is opened from hold. */
const MOST_WATCHED = 200;

/** An open finding at its place in the editor. */
export interface Marker extends PlacedFinding {
  target: string;
  report: Report;
  uri: vscode.Uri;
  range: vscode.Range;
  /** Its place in the reviewed change, if it is about removed lines. */
  inDiff?: { before: vscode.Uri; uri: vscode.Uri; range: vscode.Range };
}

interface Needs {
  engine: Engine;
  documents: Documents;
  worklist: Worklist;
  memory: vscode.Memento;
  onChange: vscode.Event<void>;
  onShow: vscode.Event<string>;
}

/** For each repository, the findings of the review that the panel showed last: as comment threads, and in Problems. */
export class FindingsInCode implements vscode.Disposable {
  private readonly threads = new Threads();
  private readonly problems = vscode.languages.createDiagnosticCollection("Cross Review");
  private readonly resources: vscode.Disposable;
  /** Review ids, by repository. */
  private shown: Record<string, string>;
  private markers: Marker[] = [];
  private drawn = "";
  private readonly redraw = oneAtATime(() => this.draw());

  constructor(private readonly needs: Needs) {
    this.shown = needs.memory.get(REMEMBERED, {});
    this.resources = vscode.Disposable.from(
      this.threads,
      this.problems,
      needs.onShow((id) => this.follow(id)),
      needs.onChange(() => this.signature() !== this.drawn && this.redraw()),
      needs.onChange(() => this.adoptOpenedThread()),
      needs.worklist.onChange(() => this.threads.openOnly(needs.worklist.current)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.adoptProblem(event)),
      vscode.window.tabGroups.onDidChangeTabs(() => this.drawThreads()),
      onFilesChanged(
        () => this.markers.length > 0 && this.redraw(),
        ({ uri }) => this.markers.some((marker) => marker.uri.path === uri.path),
      ),
    );
    void this.redraw();
  }

  /** In the order of their files and lines, as they are now. */
  async all(): Promise<Marker[]> {
    await this.redraw();
    return this.markers;
  }

  /** The finding that a command is for, if it names none. */
  get current(): string | undefined {
    this.adoptOpenedThread();
    return this.needs.worklist.current;
  }

  /** Makes a finding the current one, and resolves to all markers once its thread alone is open. */
  async open(review: string, finding: string): Promise<Marker[]> {
    const target = findingTarget(review, finding);
    this.needs.worklist.select(review, finding);
    if (!this.markers.some((marker) => marker.target === target)) this.follow(review);
    const [markers] = await Promise.all([this.all(), this.threads.openOnly(target, { again: true })]);
    return markers;
  }

  toggleExchange(target: string): void {
    this.threads.toggleExchange(target);
    this.drawThreads();
  }

  clear(): Promise<void> {
    return this.remember({});
  }

  dispose(): void {
    this.resources.dispose();
  }

  private select(target: string | undefined): void {
    const { review, item } = splitTarget(target);
    if (review && item) this.needs.worklist.select(review, item);
  }

  /** The editor tells nobody when the user opens a thread from its gutter. */
  private adoptOpenedThread(): void {
    this.select(this.threads.openedByUser());
  }

  /** Problems opens an entry by selecting just its range. */
  private adoptProblem({
    textEditor: { document },
    selections: [selection],
    kind,
  }: vscode.TextEditorSelectionChangeEvent): void {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (!selection || selection.isEmpty || kind === Keyboard || kind === Mouse) return;
    const here = this.markers.filter(
      ({ uri, range }) =>
        uri.toString() === document.uri.toString() && document.validateRange(range).isEqual(selection),
    );
    if (!here.some(({ target }) => target === this.needs.worklist.current)) this.select(here[0]?.target);
  }

  private follow(id: string): void {
    const [report] = this.reports([id]);
    // A spec's findings stand above its sections.
    if (report?.repository && !report.pipeline && !report.drafting)
      void this.remember({ ...this.shown, [report.repository]: report.id });
  }

  private remember(shown: Record<string, string>): Promise<void> {
    this.shown = shown;
    void this.needs.memory.update(REMEMBERED, shown);
    return this.redraw();
  }

  /** A review that a later one has taken over gives way to it, and a deleted one has nothing to show. */
  private reports(ids = Object.values(this.shown)): Report[] {
    return ids.flatMap((id) => {
      try {
        const report = this.needs.engine.report(id);
        return report.continuedBy === null ? [report] : this.reports([report.continuedBy]);
      } catch {
        return [];
      }
    });
  }

  /** Asked every second or two, so it reads the list's rows: a large review takes long to replay. */
  private signature(): string {
    try {
      const rows = Object.keys(this.shown).flatMap((root) => this.needs.engine.recent(MOST_WATCHED, root));
      return JSON.stringify(rows.map(({ id, state, updatedAt, findings }) => [id, state, updatedAt, findings]));
    } catch {
      return "";
    }
  }

  private async draw(): Promise<void> {
    this.drawn = this.signature();
    const reports = this.reports();
    const placed = await Promise.all(reports.map((report) => this.markersOf(report).catch(() => [])));
    this.markers = placed.flat().sort((a, b) => a.uri.path.localeCompare(b.uri.path) || a.line - b.line);
    this.needs.worklist.setPlaces(reports.map(({ id }, index) => [id, placed[index] ?? []]));
    this.drawThreads();
    this.problems.clear();
    this.problems.set(this.markers.map((marker) => [marker.uri, [diagnosticOf(marker)]]));
  }

  /** A finding on removed lines has a second thread in the diff editor, while that is open. */
  private drawThreads(): void {
    const diffs = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap(({ input }) => (input instanceof vscode.TabInputTextDiff ? input.modified.toString() : []));
    const inDiffs = this.markers.flatMap(({ inDiff, ...marker }) =>
      inDiff && diffs.includes(inDiff.uri.toString()) ? { ...marker, ...inDiff } : [],
    );
    this.threads.draw([...this.markers, ...inDiffs]);
  }

  private version({ id }: Report, path: string, side: "old" | "new"): vscode.Uri {
    return this.needs.documents.version(path, side, this.needs.engine.reviewedText(id, path, side) ?? "");
  }

  private async markersOf(report: Report): Promise<Marker[]> {
    return (await this.needs.engine.place(report.id)).map((placed): Marker => {
      const { finding, file } = placed;
      // A file that is gone is shown as it was reviewed.
      const side = finding.oldLine === null ? "new" : "old";
      const uri = file ? uriOf(file) : this.version(report, finding.path, side);
      const first = file ? placed.line : (finding.oldLine ?? finding.line ?? 1);
      const last = file ? placed.endLine : first;
      const range = new vscode.Range(first - 1, 0, last - 1, 10_000);
      const below = (finding.line ?? 1) - 1;
      const inDiff =
        file && side === "old"
          ? {
              before: this.version(report, finding.path, "old"),
              uri: this.version(report, finding.path, "new"),
              range: new vscode.Range(below, 0, below, 0),
            }
          : undefined;
      return { ...placed, target: findingTarget(report.id, finding.id), report, uri, range, inDiff };
    });
  }
}
