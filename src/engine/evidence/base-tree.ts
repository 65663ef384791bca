import { posix } from "node:path";
import { yieldToEventLoop } from "../base/event-loop";
import type { AsideReason } from "../model/subject";
import { type GitProgram, openRepository, type Repository } from "../subject/git";
import { readAttributes } from "../subject/git-attributes";
import { listTree, readObjects, type TreeEntry } from "../subject/git-objects";
import { Reader } from "../subject/reader";

export type BaseFile = { path: string } & ({ text: string } | { reason: AsideReason });

export interface Grep {
  /** Plain texts, of which a line must hold one. */
  texts: readonly string[];
  isWord?: boolean;
  ignoresCase?: boolean;
  /** Of the files to search. Without them, all are. */
  extensions?: readonly string[];
}

export interface Matches {
  /** The matching lines, by path. */
  files: Map<string, string[]>;
  /** There were more than is read. */
  isCut: boolean;
}

const MOST_GREP_BYTES = 16_000_000;

/** The tracked files of a review's base commit. Nothing is read from the working tree. */
export class BaseTree {
  readonly entries: ReadonlyMap<string, TreeEntry>;

  constructor(
    private readonly repository: Repository,
    private readonly commit: string,
    entries: readonly TreeEntry[],
    private readonly encoding: string | null,
  ) {
    this.entries = new Map(entries.map((entry) => [entry.path, entry]));
  }

  static async open(git: GitProgram, root: string, commit: string, encoding: string | null = null): Promise<BaseTree> {
    const repository = await openRepository(git, root);
    return new BaseTree(repository, commit, await listTree(repository, commit), encoding);
  }

  /** Each file as it would be read if it had changed. */
  async read(entries: TreeEntry[]): Promise<BaseFile[]> {
    const { repository, commit } = this;
    const [ids, paths] = [entries.map(({ id }) => id), entries.map(({ path }) => path)];
    const [objects, attributes] = await Promise.all([
      readObjects(repository, ids),
      readAttributes(repository, paths, { commit }),
    ]);
    const reader = new Reader(repository, attributes, this.encoding);
    const files: BaseFile[] = [];
    for (const { path, mode, id } of entries) {
      files.push({ path, ...(await reader.unchanged(path, mode, objects.get(id) as Buffer)) });
      await yieldToEventLoop();
    }
    return files;
  }

  /** One start of git for all the texts. */
  async grep({ texts, isWord, ignoresCase, extensions = [] }: Grep): Promise<Matches> {
    const flags = [
      "-z",
      "-a",
      "-n",
      "--no-column",
      "--no-textconv",
      "--no-color",
      "--no-recurse-submodules",
      "--full-name",
    ];
    // One expression is several times quicker than as many plain texts.
    const expression = texts.map((text) => text.replace(/[\\^$.*+?()[{|]/g, "\\$&")).join("|");
    const kinds = extensions.map((extension) => `:(icase)*.${extension}`);
    const how = [...(isWord ? ["-w"] : []), ...(ignoresCase ? ["-i"] : []), "-E", "-e", expression];
    const output = await this.repository.matches(
      ["grep", ...flags, ...how, this.commit, "--", ...kinds],
      MOST_GREP_BYTES,
    );
    const files = new Map<string, string[]>();
    // Each is "commit:path", the line's number and its text, with NULs between.
    for (let [at, rows] = [0, 1]; ; rows++) {
      const pathEnd = output.indexOf(0, at);
      const start = output.indexOf(0, pathEnd + 1) + 1;
      const end = output.indexOf(10, start);
      if (pathEnd === -1 || start === 0 || end === -1) return { files, isCut: output.length >= MOST_GREP_BYTES };
      const path = output.toString("utf8", at + this.commit.length + 1, pathEnd);
      const line = output.toString("utf8", start, end).replace(/\r$/, "");
      if (!files.get(path)?.push(line)) files.set(path, [line]);
      at = end + 1;
      if (rows % 5000 === 0) await yieldToEventLoop();
    }
  }
}

/** A path from the root, as git writes it; null if it leads out of the repository. */
export function insidePath(path: string, from = ""): string | null {
  const slashed = path.replaceAll("\\", "/");
  const joined = posix.join(from, slashed).replace(/\/$/, "");
  return /^([/~]|[a-z]:)/i.test(slashed) || joined.split("/")[0] === ".." ? null : joined;
}
