// Files that are marked assume-unchanged or skip-worktree. Git commits no edit of theirs, and they often hold private settings.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./git";

/** Those that are wanted and differ on disk. Outside a sparse checkout's folders there is no file to differ. */
export async function overlookedEdits(repository: Repository, isWanted: (path: string) => boolean): Promise<string[]> {
  const rows = await repository.fields(["ls-files", "-v", "--stage", "-z"]);
  const marked = rows.flatMap((row) => {
    const [, id, path] = /^[a-zS] 100\d+ (\w+) 0\t(.+)$/s.exec(row) ?? [];
    return path !== undefined && isWanted(path) && isFile(join(repository.root, path)) ? [{ id, path }] : [];
  });
  if (marked.length === 0) return [];
  const input = marked.map(({ path }) => `${JSON.stringify(path)}\n`).join("");
  const ids = (await repository.bytes(["hash-object", "--stdin-paths"], input)).toString().split("\n");
  return marked.filter(({ id }, index) => id !== ids[index]).map(({ path }) => path);
}

function isFile(file: string): boolean {
  try {
    return lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}
