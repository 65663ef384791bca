import { splitLines } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import { formatBytes } from "../base/format";
import type { FileDiff, ManifestEntry, Snapshot } from "../model/subject";
import { exclusionMatcher } from "../subject/exclusion";
import { sideText } from "../subject/file-diff";
import { isSecretFile } from "../subject/file-kinds";
import { LINK_MODE, SUBMODULE_MODE } from "../subject/git-objects";
import type { Masker } from "../subject/secrets/masker";
import type { BaseFile, BaseTree, Grep, Matches } from "./base-tree";
import type { Declined } from "./items";
import { SourceFile } from "./source-file";

const LARGEST_READ_BYTES = 2_000_000;

export interface CodebaseSources {
  snapshot: Pick<Snapshot, "files" | "manifest">;
  /** Documents that the peers have in full, and of which the base may hold an older text. */
  shown?: readonly string[];
  /** A patch shows only parts of its files. */
  hasWholeFiles: boolean;
  exclude: readonly string[];
  masker: Masker;
  /** Null where there is no repository or no commit. */
  openBase(): Promise<BaseTree | null>;
}

/** The repository as the change leaves it, masked: changed files from the snapshot, the rest from its base. */
export class Codebase {
  private opened: Promise<BaseTree | null> | undefined;
  private readonly isExcluded: (path: string) => boolean;
  private readonly diffs: Map<string, FileDiff>;
  private readonly entries: Map<string, ManifestEntry>;
  private readonly renamed: Set<string | null>;
  private readonly changedSources = new Map<FileDiff, SourceFile>();
  private readonly baseSources = new Map<string, Promise<SourceFile>>();

  constructor(readonly sources: CodebaseSources) {
    const { files, manifest } = sources.snapshot;
    this.isExcluded = exclusionMatcher(sources.exclude);
    this.diffs = new Map(files.map((file) => [file.path, file]));
    this.entries = new Map(manifest.toReversed().map((entry) => [entry.path, entry]));
    this.renamed = new Set(manifest.filter(({ change }) => change === "renamed").map(({ oldPath }) => oldPath));
  }

  base(): Promise<BaseTree | null> {
    this.opened ??= this.sources.openBase();
    return this.opened;
  }

  /** What is never shown, and what the base would show wrongly because the change has touched it. */
  whyNot(path: string): string | null {
    if (isSecretFile(path) && !this.diffs.has(path)) return "that is a secret file, which is never sent";
    if (this.isExcluded(path)) return "the repository excludes that file from review";
    if (this.sources.shown?.includes(path)) return "you have that document in full";
    const entry = this.entries.get(path);
    if (entry && !entry.sent) return `that file is set aside (${entry.reason})`;
    if (entry) return entry.change === "deleted" ? "the change deletes that file" : null;
    return this.renamed.has(path) ? "the change renames that file" : null;
  }

  /** Whether a search misses files that hold code. */
  get isPartial(): boolean {
    const { exclude, hasWholeFiles, snapshot } = this.sources;
    return (
      exclude.length > 0 ||
      !hasWholeFiles ||
      snapshot.manifest.some(({ reason, unread }) => unread || reason === "excluded")
    );
  }

  /** The changed files that are still there. */
  get changed(): FileDiff[] {
    return [...this.diffs.values()].filter(({ change }) => change !== "deleted");
  }

  /** The new side. Lines that a patch does not show are empty. */
  sourceOf(diff: FileDiff): SourceFile {
    const source = this.changedSources.get(diff) ?? new SourceFile(diff.path, splitLines(sideText(diff, "new")), true);
    this.changedSources.set(diff, source);
    return source;
  }

  async read(path: string): Promise<{ file: SourceFile; isLink: boolean } | Declined> {
    const declined = this.whyNot(path);
    if (declined !== null) return { declined };
    const diff = this.diffs.get(path);
    if (diff && !this.sources.hasWholeFiles) return { declined: "only what the patch shows of that file is known" };
    if (diff?.hunks.length === 0 && diff.change !== "added") return { declined: "that file is empty, or is no text" };
    if (diff)
      return { file: this.sourceOf(diff), isLink: diff.header.some((line) => line.startsWith("symbolic link")) };

    const base = await this.base();
    const entry = base?.entries.get(path);
    if (!base || !entry)
      return { declined: "no such file is tracked. Ignored files and paths through links are not looked up" };
    if (entry.mode === SUBMODULE_MODE) return { declined: "that is a submodule" };
    if (entry.size > LARGEST_READ_BYTES)
      return { declined: `the file is over the limit of ${formatBytes(LARGEST_READ_BYTES)}` };
    const [file] = (await base.read([entry])) as [BaseFile];
    if ("text" in file) return { file: await this.masked(file), isLink: entry.mode === LINK_MODE };
    const isText = file.reason === "LFS content missing" || file.reason === "too large";
    return { declined: isText ? `that file cannot be read (${file.reason})` : "that is a binary file" };
  }

  /** Whether a file of the base may be shown, and stands there as the change leaves it. */
  isUnchanged(base: BaseTree, path: string): boolean {
    const entry = base.entries.get(path);
    if (!entry || entry.mode === LINK_MODE || entry.mode === SUBMODULE_MODE || entry.size > LARGEST_READ_BYTES)
      return false;
    return !this.diffs.has(path) && this.whyNot(path) === null && this.maskKnown(path) === path;
  }

  /** The matching lines of unchanged files. They are not masked, and serve only to choose the files to read. */
  async grep(grep: Grep): Promise<Matches> {
    const base = await this.base();
    if (base === null) return { files: new Map(), isCut: false };
    const { files, isCut } = await base.grep(grep);
    let seen = 0;
    for (const path of files.keys()) {
      if (!this.isUnchanged(base, path)) files.delete(path);
      if (++seen % 1000 === 0) await yieldToEventLoop();
    }
    return { files, isCut };
  }

  /** Reads as many of these unchanged files as fit, at one go. Each is masked when it is first opened. */
  async fetch(paths: readonly string[], mostBytes: number): Promise<Fetched> {
    const base = await this.base();
    let room = mostBytes;
    const entries = paths.flatMap((path) => {
      const entry = base?.entries.get(path);
      if (!entry || entry.size > room) return [];
      room -= entry.size;
      return entry;
    });
    const files = (await base?.read(entries)) ?? [];
    return {
      isCut: entries.length < paths.length,
      open: new Map(files.flatMap((file) => ("text" in file ? [[file.path, () => this.masked(file)] as const] : []))),
    };
  }

  /** Masks the values that have been found to be secrets in any file so far. */
  maskKnown(text: string): string {
    return this.sources.masker.mask({ text, spans: [] });
  }

  /** A file's name can hold a secret too. */
  maskNames(names: string): Promise<string> {
    return this.sources.masker.maskAtOnce(names, null);
  }

  private masked({ path, text }: { path: string; text: string }): Promise<SourceFile> {
    const mask = async (): Promise<SourceFile> => {
      const name = await this.maskNames(path);
      const masked = await this.sources.masker.maskAtOnce(text.replace(/\r\n?/g, "\n").toWellFormed(), path);
      return new SourceFile(name, splitLines(masked), false);
    };
    const source = this.baseSources.get(path) ?? mask();
    this.baseSources.set(path, source);
    return source;
  }
}

export interface Fetched {
  /** By path, in the order that was asked for. */
  open: Map<string, () => Promise<SourceFile>>;
  /** Not all had room. */
  isCut: boolean;
}
