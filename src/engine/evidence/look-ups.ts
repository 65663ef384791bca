import { posix } from "node:path";
import { splitLines } from "../base/bytes";
import { UserError } from "../base/errors";
import { formatBytes } from "../base/format";
import type { NamedText, Snapshot } from "../model/subject";
import { exclusionMatcher } from "../subject/exclusion";
import { sideText } from "../subject/file-diff";
import { isSecretFile } from "../subject/file-kinds";
import { LINK_MODE, SUBMODULE_MODE } from "../subject/git-objects";
import type { Masker } from "../subject/secrets/masker";
import { type BaseFile, type BaseTree, insidePath } from "./base-tree";
import type { Declined, Found } from "./items";
import { listingOf, pathList, pathsEndingIn } from "./listings";
import { SEARCH_LIMITS, searchIn } from "./search";

const LARGEST_ANSWER_BYTES = 60_000;
const LARGEST_READ_BYTES = 2_000_000;
const MOST_LINKS = 8;

export interface LookUpSources {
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

/** Answers asks from the repository as the change leaves it: changed files from the snapshot, the rest from its base. */
export class LookUps {
  private base: Promise<BaseTree | null> | undefined;
  private readonly isExcluded: (path: string) => boolean;

  constructor(private readonly sources: LookUpSources) {
    this.isExcluded = exclusionMatcher(sources.exclude);
  }

  /** `target` is a path, or a path and lines, as in "src/a.ts:100-200"; or a folder, or a file's bare name. */
  async file(target: string): Promise<Found | Declined> {
    const [, name = "", from, to] =
      /^(.*?)(?::(\d+)-(\d+)|:\d+)?$/s.exec(target.trim().replace(/^["`']|["`']$/g, "")) ?? [];
    const asNamed = await this.wholeFile(name);
    // Peers copy paths from the diff's headers.
    const unprefixed = "declined" in asNamed && /^[ab]\//.test(name) ? await this.wholeFile(name.slice(2)) : asNamed;
    const whole = "declined" in unprefixed ? asNamed : unprefixed;
    return "declined" in whole ? this.guess(name, whole, from, to) : this.linesOf(whole, from, to);
  }

  /** A name that is no file's path may be a folder's, or the end of a path. */
  private guess(name: string, declined: Declined, from?: string, to?: string): Promise<Found | Declined> {
    return declineOnError(async () => {
      const { files, manifest } = this.sources.snapshot;
      const tracked = (await this.openBase())?.entries ?? new Map();
      const wanted = name.trim() === "/" ? "." : insidePath(name);
      if (wanted === null || tracked.has(wanted) || manifest.some(({ path }) => path === wanted)) return declined;
      const all = new Set<string>([...tracked.keys(), ...files.map(({ path }) => path)]);
      const isShown = (path: string): boolean => this.whyNot(path) === null;
      const listing = listingOf(wanted, all, isShown);
      const matches = listing ? [] : pathsEndingIn(wanted, all).filter(isShown);
      const [only] = matches;
      const file = only !== undefined && matches.length === 1 ? await this.wholeFile(only) : null;
      if (file) return "declined" in file ? file : this.linesOf(file, from, to);
      return listing ?? (matches.length > 0 ? pathList(`files named ${wanted}`, matches) : declined);
    });
  }

  private linesOf(whole: Found, from?: string, to?: string): Found | Declined {
    const all = splitLines(whole.text);
    const line = Math.max(1, Number(from ?? 1));
    const lines = all.slice(line - 1, Number(to ?? all.length));
    const text = lines.map((row) => `${row}\n`).join("");
    if (lines.length === 0 && from !== undefined) return { declined: `the file has ${all.length} lines` };
    if (Buffer.byteLength(text) > LARGEST_ANSWER_BYTES) {
      return {
        declined: `that is over the limit of ${formatBytes(LARGEST_ANSWER_BYTES)}. The file has ${all.length} lines: ask for some, as in ${whole.name}:1-400, or search`,
      };
    }
    const note =
      lines.length < all.length ? `lines ${line} to ${line + lines.length - 1} of ${all.length}` : "the whole file";
    return { ...whole, note, text, excerpts: [{ path: whole.name, line, count: lines.length }] };
  }

  /** With no limit for an answer's size, so not for a peer. */
  wholeFile(name: string): Promise<Found | Declined> {
    return declineOnError(async () => {
      let path = insidePath(name);
      for (let links = 0; path !== null && links < MOST_LINKS; links++) {
        const file = await this.read(path);
        if ("declined" in file) return file;
        if (!file.isLink)
          return {
            origin: "repository",
            name: path,
            note: "",
            text: file.text,
            excerpts: [{ path, line: 1, count: splitLines(file.text).length }],
          };
        path = insidePath(file.text.trim(), posix.dirname(path));
        if (path === null) return { declined: "that is a link which leads out of the repository" };
      }
      return {
        declined: path === null ? "that path is outside the repository" : "that is a chain of links with no end",
      };
    });
  }

  /** Whether the base has a file; null if that is not known or not to be told. */
  async tracks(path: string): Promise<boolean | null> {
    const base = await this.openBase().catch(() => null);
    return base === null || insidePath(path) !== path || this.whyNot(path) !== null ? null : base.entries.has(path);
  }

  search(target: string): Promise<Found | Declined> {
    const wanted = target.trim().replace(/^(["`'])(.*)\1$/, "$2");
    return declineOnError(async () => {
      if (!/^[^\p{Cc}]{3,200}$/u.test(wanted))
        return { declined: "a search takes one line of plain text, of 3 to 200 characters" };
      const { snapshot } = this.sources;
      const base = await this.openBase();
      const candidates = ((await base?.holding(wanted)) ?? []).filter(
        ({ path, size }) => this.whyNot(path) === null && !this.changed(path) && size <= LARGEST_READ_BYTES,
      );
      const texts = (await base?.read(candidates.slice(0, SEARCH_LIMITS.files))) ?? [];
      const files: NamedText[] = snapshot.files
        .filter(({ change }) => change !== "deleted")
        .map((file) => ({ path: file.path, text: sideText(file, "new") }));
      // Matching is done on masked text, so that a search cannot feel its way along a secret.
      for (const file of texts)
        if ("text" in file) files.push({ path: file.path, text: await this.masked(file.text, file.path) });
      const found = searchIn(files, wanted, candidates.length > SEARCH_LIMITS.files);
      const isPartial =
        this.sources.exclude.length > 0 ||
        !this.sources.hasWholeFiles ||
        snapshot.manifest.some(({ reason, unread }) => unread || reason === "excluded");
      return isPartial
        ? { ...found, note: `${found.note}. Files that this review leaves out were not searched, so there may be more` }
        : found;
    });
  }

  private async read(path: string): Promise<{ text: string; isLink: boolean } | Declined> {
    const declined = this.whyNot(path);
    if (declined !== null) return { declined };
    const changed = this.changed(path);
    if (changed && !this.sources.hasWholeFiles) return { declined: "only what the patch shows of that file is known" };
    if (changed?.hunks.length === 0 && changed.change !== "added")
      return { declined: "that file is empty, or is no text" };
    if (changed)
      return {
        text: sideText(changed, "new"),
        isLink: changed.header.some((line) => line.startsWith("symbolic link")),
      };

    const base = await this.openBase();
    const entry = base?.entries.get(path);
    if (!base || !entry)
      return { declined: "no such file is tracked. Ignored files and paths through links are not looked up" };
    if (entry.mode === SUBMODULE_MODE) return { declined: "that is a submodule" };
    if (entry.size > LARGEST_READ_BYTES)
      return { declined: `the file is over the limit of ${formatBytes(LARGEST_READ_BYTES)}` };
    const [file] = (await base.read([entry])) as [BaseFile];
    if ("text" in file) return { text: await this.masked(file.text, path), isLink: entry.mode === LINK_MODE };
    const isText = file.reason === "LFS content missing" || file.reason === "too large";
    return { declined: isText ? `that file cannot be read (${file.reason})` : "that is a binary file" };
  }

  /** What is never shown, and what the base would show wrongly because the change has touched it. */
  private whyNot(path: string): string | null {
    if (isSecretFile(path) && !this.changed(path)) return "that is a secret file, which is never sent";
    if (this.isExcluded(path)) return "the repository excludes that file from review";
    if (this.sources.shown?.includes(path)) return "you have that document in full";
    const { manifest } = this.sources.snapshot;
    const entry = manifest.find((file) => file.path === path);
    if (entry && !entry.sent) return `that file is set aside (${entry.reason})`;
    if (entry) return entry.change === "deleted" ? "the change deletes that file" : null;
    const renamed = manifest.find(({ oldPath, change }) => oldPath === path && change === "renamed");
    return renamed ? "the change renames that file" : null;
  }

  private changed(path: string): Snapshot["files"][number] | undefined {
    return this.sources.snapshot.files.findLast((file) => file.path === path);
  }

  private openBase(): Promise<BaseTree | null> {
    this.base ??= this.sources.openBase();
    return this.base;
  }

  private masked(text: string, path: string): Promise<string> {
    return this.sources.masker.maskAtOnce(text.replace(/\r\n?/g, "\n").toWellFormed(), path);
  }
}

/** A repository that has moved or lost its base must not end a review that is paid for. */
function declineOnError(work: () => Promise<Found | Declined>): Promise<Found | Declined> {
  return work().catch((error: unknown) => {
    if (error instanceof UserError) return { declined: "the repository cannot be read any more" };
    throw error;
  });
}
