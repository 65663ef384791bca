// Single files in git's index. This is the one place that writes to it.

import { join } from "node:path";
import type { Repository } from "./git";
import { objectSizes, readObjects } from "./git-objects";
import { LIMITS } from "./limits";

export interface StagedFile {
  path: string;
  mode: string;
  content: Buffer;
}

/** Those of these paths that are staged as ordinary files, with no conflict. */
export async function readStaged(repository: Repository, paths: string[]): Promise<StagedFile[]> {
  const entries = (await repository.fields(["ls-files", "--stage", "-z"])).flatMap((entry) => {
    const [, mode, id = "", path = ""] = /^(100\d+) (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    return mode !== undefined && paths.includes(path) ? { mode, id, path } : [];
  });
  const idsOf = (some: typeof entries): string[] => some.map(({ id }) => id);
  const sizes = await objectSizes(repository, idsOf(entries));
  const readable = entries.filter(({ id }) => (sizes.get(id) ?? 0) <= LIMITS.fileBytes);
  const objects = await readObjects(repository, idsOf(readable));
  return readable.map(({ path, mode, id }) => ({ path, mode, content: objects.get(id) as Buffer }));
}

/** All or none. The texts are in the index's own form, so no filter is run on them. */
export async function stage(
  repository: Repository,
  files: { path: string; mode: string; text: string }[],
): Promise<void> {
  let entries = "";
  for (const { path, mode, text } of files) {
    const id = await repository.bytes(["hash-object", "-w", "--no-filters", "--stdin"], text);
    entries += `${mode} ${id.toString().trim()}\t${path}\0`;
  }
  await repository.withIndex(join(repository.gitFolder, "index"), ["update-index", "-z", "--index-info"], entries);
}
