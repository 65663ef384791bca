import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { HEAD_BYTES, readHead } from "./disk";
import type { Repository } from "./git";
import type { Entry, ListedChange } from "./git-changes";
import { objectSizes, passOver, SUBMODULE_MODE } from "./git-objects";
import { LIMITS } from "./limits";
import { likenessFinder } from "./moves";

/** Joins a deleted and a new file into a rename, where they are alike and just one of them is excluded. */
export async function joinMovesPastExclusion(
  repository: Repository,
  changes: ListedChange[],
  isExcluded: (path: string) => boolean,
): Promise<ListedChange[]> {
  const sources = new Map<ListedChange, ListedChange>();
  for (const leaves of [true, false]) {
    const deleted = changes.filter(({ path, after }) => !after && isExcluded(path) === leaves);
    const added =
      deleted.length === 0 ? [] : changes.filter(({ path, before }) => !before && isExcluded(path) !== leaves);
    if (added.length === 0) continue;
    const texts: [ListedChange, string][] = [];
    await eachStart(repository, deleted, (change, text) => texts.push([change, text]));
    const sourceOf = likenessFinder(texts);
    await eachStart(repository, added, (change, text) => {
      const source = sourceOf(text);
      if (source) sources.set(change, source);
    });
  }
  // A deletion that peers may see stays in the change, since it may be no move at all.
  const gone = new Set([...sources.values()].filter(({ path }) => isExcluded(path)));
  return changes.flatMap((change) => {
    const source = sources.get(change);
    if (source) return { ...change, oldPath: source.path, before: source.before };
    return gone.has(change) ? [] : change;
  });
}

async function eachStart(
  repository: Repository,
  changes: ListedChange[],
  take: (change: ListedChange, text: string) => void,
): Promise<void> {
  const stored = new Map<string, ListedChange[]>();
  const start = (bytes: Buffer): string => bytes.toString("latin1", 0, HEAD_BYTES);
  for (const change of changes) {
    const { id, mode } = (change.after ?? change.before) as Entry;
    const file = join(repository.root, change.path);
    if (id !== null && mode !== SUBMODULE_MODE) stored.set(id, [...(stored.get(id) ?? []), change]);
    else if ((await lstat(file).catch(() => null))?.isFile()) take(change, start(await readHead(file)));
  }
  const sizes = await objectSizes(repository, [...stored.keys()]);
  const small = [...stored.keys()].filter((id) => (sizes.get(id) ?? 0) <= LIMITS.changeBytes);
  await passOver(repository, small, sizes, (id, bytes) => {
    for (const change of stored.get(id) ?? []) take(change, start(bytes));
  });
}
