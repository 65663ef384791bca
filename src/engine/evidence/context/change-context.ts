import { yieldToEventLoop } from "../../base/event-loop";
import { listed } from "../../base/format";
import type { FileDiff } from "../../model/subject";
import { type Row, rowsOf, showPath } from "../../subject/file-diff";
import { shownRows } from "../../subject/render";
import type { Codebase } from "../codebase";
import { Excerpts, foundIn, type Run } from "../excerpts";
import type { Found } from "../items";
import { extensionOf, kindredExtensions } from "../syntax/languages";
import { RELATED } from "./amounts";
import { ChangedFile, changedFiles } from "./changed-files";
import { choose, type LeftOut } from "./choose";
import { type Standing, standingOf } from "./earlier";
import { editsOf, sizeOf } from "./edits";
import { gatherTopics } from "./gather";
import { type ShownLines, surroundingsOf } from "./surroundings";
import type { Topic } from "./topics";

/** What follows the diff in one shard's message. */
export interface ShardContext {
  /** What the message has to show; null for nothing. */
  fresh: Found | null;
  /** That, with what the prompt holds from before and is still true. */
  whole: Found | null;
  leftOut: LeftOut;
}

/** The unchanged code that a change is shown with: around its edits, and elsewhere in the repository. */
export class ChangeContext {
  private topics: Promise<Topic[]> | undefined;
  private extensions: Promise<string[]> | undefined;
  private readonly byPath: Map<string, ChangedFile>;
  private readonly shown: Map<FileDiff, ShownLines>;

  private constructor(
    private readonly codebase: Codebase,
    private readonly isInScope: (path: string) => boolean,
    private readonly files: ChangedFile[],
    shown: Map<ChangedFile, ShownLines>,
  ) {
    this.byPath = new Map(files.map((file) => [file.diff.path, file]));
    this.shown = new Map([...shown].map(([{ diff }, lines]) => [diff, lines]));
  }

  /** `isInScope` tells the paths that the user has narrowed the review to. */
  static async of(codebase: Codebase, isInScope: (path: string) => boolean): Promise<ChangeContext> {
    const files = await changedFiles(codebase);
    const shown = await surroundingsOf(codebase.sources.hasWholeFiles ? files : []);
    return new ChangeContext(codebase, isInScope, files, shown);
  }

  /** The runs of rows that peers are shown of a file of the snapshot. */
  rowsOf(diff: FileDiff): Row[][] {
    const lines = this.shown.get(diff);
    return lines ? runsOf(diff, lines) : shownRows(diff);
  }

  /** The same for what has happened to files of the snapshot since an earlier one. Their new sides are the snapshot's. */
  async rowsOfUpdates(updates: readonly FileDiff[]): Promise<Row[][][]> {
    const files = updates.map((diff) => {
      const [file, current] = [new ChangedFile(diff, editsOf(diff), this.codebase), this.byPath.get(diff.path)];
      file.mayParse = current?.mayParse === true;
      return file;
    });
    const shown = await surroundingsOf(files);
    return files.map((file) => runsOf(file.diff, shown.get(file) ?? new Set()));
  }

  standingOf(earlier: Found, isEdited: (path: string) => boolean): Promise<Standing | null> {
    return standingOf(this.codebase, earlier, this.isInScope, isEdited);
  }

  /** For the shard with these files, in at most `room` bytes. `kept` is what its prompt holds already. */
  async forShard(paths: readonly string[], room: number, kept: readonly Run[] = []): Promise<ShardContext> {
    const own = new Set(paths);
    const files = paths.flatMap((path) => this.byPath.get(path) ?? []);
    const isAllShown = files.length === this.files.length && files.every((file) => this.isWhole(file));
    const topics = isAllShown && (await this.extensionsToSearch()).length === 0 ? [] : await this.gathered();
    await yieldToEventLoop();

    const changeBytes = files
      .flatMap(({ edits, repeats }) => edits.filter((edit) => !repeats.has(edit)))
      .reduce((sum, edit) => sum + sizeOf(edit), 0);
    const budget = Math.min(room, RELATED.mostBytes, RELATED.baseBytes + RELATED.shareOfChange * changeBytes);
    const excerpts = new Excerpts(budget, (path, line) => own.has(path) && this.isShown(path, line));
    const leftOut = choose(
      topics.filter(({ from }) => own.has(from)),
      excerpts,
    );

    const held = new Set(kept.flatMap(({ file, lines }) => lines.map((line) => `${line} ${file.path}`)));
    const fresh = excerpts.runs().filter(({ file, lines }) => !lines.every((line) => held.has(`${line} ${file.path}`)));
    return { fresh: this.evidenceOf(fresh), whole: this.evidenceOf([...kept, ...fresh]), leftOut };
  }

  private evidenceOf(runs: readonly Run[]): Found | null {
    const paths = [...new Set(runs.map(({ file }) => showPath(file.path)))];
    const found = foundIn(runs, `context from ${listed(paths, 3)}`, `lines of ${listed(paths, paths.length)}`);
    // A value can be known for a secret only by a file that was read later.
    return runs.length === 0 ? null : { ...found, text: this.codebase.maskKnown(found.text) };
  }

  private isShown(path: string, line: number): boolean {
    const file = this.byPath.get(path);
    return (file && this.shown.get(file.diff)?.has(line)) ?? file?.edits.length !== 0;
  }

  private isWhole({ diff, source }: ChangedFile): boolean {
    return source.lines.every((_, line) => this.isShown(diff.path, line));
  }

  private gathered(): Promise<Topic[]> {
    this.topics ??= this.extensionsToSearch().then((extensions) =>
      gatherTopics(this.codebase, this.files, { extensions, isInScope: this.isInScope }),
    );
    return this.topics;
  }

  /** Those of the unchanged files that can share names with the changed ones. */
  private extensionsToSearch(): Promise<string[]> {
    this.extensions ??= this.codebase.base().then((base) => {
      const wanted = new Set(this.files.flatMap(({ diff }) => kindredExtensions(diff.path)));
      const present = new Set<string>();
      for (const path of base?.entries.keys() ?? []) {
        const extension = extensionOf(path);
        if (wanted.has(extension) && !present.has(extension) && !this.byPath.has(path)) present.add(extension);
      }
      return [...present];
    });
    return this.extensions;
  }
}

function runsOf({ hunks }: FileDiff, lines: ShownLines): Row[][] {
  const runs: Row[][] = [];
  let isInRun = false;
  for (const row of hunks.flatMap(rowsOf)) {
    const isShown = row.marker !== " " || lines.has(row.newLine - 1);
    if (isShown && !isInRun) runs.push([]);
    if (isShown) runs.at(-1)?.push(row);
    isInRun = isShown;
  }
  return runs;
}
