import { posix } from "node:path";
import type { AsideReason } from "../model/subject";
import { type GitProgram, openRepository, type Repository } from "../subject/git";
import { readAttributes } from "../subject/git-attributes";
import { LINK_MODE, listTree, readObjects, type TreeEntry } from "../subject/git-objects";
import { Reader } from "../subject/reader";

export type BaseFile = { path: string } & ({ text: string } | { reason: AsideReason });

/** The tracked files of a review's base commit. Nothing is read from the working tree. */
export class BaseTree {
  private constructor(
    private readonly repository: Repository,
    private readonly commit: string,
    readonly entries: ReadonlyMap<string, TreeEntry>,
    private readonly encoding: string | null,
  ) {}

  static async open(git: GitProgram, root: string, commit: string, encoding: string | null = null): Promise<BaseTree> {
    const repository = await openRepository(git, root);
    return new BaseTree(
      repository,
      commit,
      new Map((await listTree(repository, commit)).map((entry) => [entry.path, entry])),
      encoding,
    );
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
    for (const { path, mode, id } of entries)
      files.push({ path, ...(await reader.unchanged(path, mode, objects.get(id) as Buffer)) });
    return files;
  }

  /** The files that hold this text, in any letter case. */
  async holding(text: string): Promise<TreeEntry[]> {
    const flags = [
      "-l",
      "-z",
      "-a",
      "-i",
      "-F",
      "--no-textconv",
      "--no-color",
      "--no-recurse-submodules",
      "--full-name",
    ];
    const output = await this.repository.ask(["grep", ...flags, "-e", text, this.commit, "--"]);
    const entries = (output ?? "")
      .split("\0")
      .flatMap((name) => this.entries.get(name.slice(this.commit.length + 1)) ?? []);
    return entries.filter(({ mode }) => mode !== LINK_MODE);
  }
}

/** A path from the root, as git writes it; null if it leads out of the repository. */
export function insidePath(path: string, from = ""): string | null {
  const slashed = path.replaceAll("\\", "/");
  const joined = posix.join(from, slashed).replace(/\/$/, "");
  return /^([/~]|[a-z]:)/i.test(slashed) || joined.split("/")[0] === ".." ? null : joined;
}
