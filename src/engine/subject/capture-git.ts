import { join, sep } from "node:path";
import { breathe } from "../breathe";
import { sha256 } from "../bytes";
import type { Comparison } from "./comparison";
import { diffVersions, type Version } from "./file-diff";
import { asideByName } from "./file-kinds";
import type { Repository } from "./git";
import { encryptedPaths, listChanges } from "./git-changes";
import { type Content, type ReadChange, readContents } from "./git-contents";
import { SUBMODULE_MODE } from "./git-objects";
import { requireFileCount } from "./limits";
import type { AsideReason, CapturedFile, ChangeKind, ReadingRules, Subject } from "./model";

export interface GitCapture {
  id: string;
  /** Works out the diffs, which a check for staleness has no need of. */
  files(): Promise<CapturedFile[]>;
}

export async function captureGit(
  repository: Repository,
  comparison: Pick<Comparison, "base" | "to">,
  subject: Subject,
  { exclude, dataDir }: ReadingRules & { dataDir: string },
): Promise<GitCapture> {
  const isOurs = (path: string): boolean =>
    dataDir !== repository.root && join(repository.root, path).startsWith(dataDir + sep);
  const listed = (await listChanges(repository, comparison)).filter(({ path, tracked }) => tracked || !isOurs(path));
  const encrypted = await encryptedPaths(
    repository,
    listed.map(({ path }) => path),
  );
  const byName = asideByName(subject, exclude);
  const reasons = new Map(listed.map((change) => [change.path, byName(change)]));
  for (const path of encrypted) if (reasons.get(path) !== "excluded") reasons.set(path, "secret file");

  // A tracked secret file is read only to see whether the change puts a secret into it.
  const isRead = ({ path, tracked }: { path: string; tracked: boolean }): boolean => {
    const reason = reasons.get(path);
    return reason === "secret file" ? tracked && !encrypted.has(path) : reason === null || reason === "lock file";
  };
  const wanted = listed.filter(isRead);
  requireFileCount(wanted.length);
  const read = joinMoves((await readContents(repository, wanted)).filter(hasChanged));

  return {
    id: identity(read),
    async files() {
      const files: CapturedFile[] = listed
        .filter((change) => !isRead(change))
        .map((change) => ({
          ...namesOf(change),
          tracked: change.tracked,
          aside: reasons.get(change.path) ?? null,
          diff: null,
        }));
      for (const change of read) {
        files.push(describe(change, byName(change) ?? reasons.get(change.path) ?? null));
        await breathe();
      }
      return files.sort((a, b) => (a.path < b.path ? -1 : 1));
    },
  };
}

function fingerprint(content: Content | null): string {
  return content === null ? "none" : `${content.mode} ${content.stamp}`;
}

function hasChanged({ oldPath, before, after }: ReadChange): boolean {
  // Git lists a submodule only when it really differs, perhaps in its files alone.
  if (oldPath !== null || after?.mode === SUBMODULE_MODE) return true;
  return fingerprint(before) !== fingerprint(after);
}

/** A file that was moved without telling git is a deletion and an untracked file with the same content. */
function joinMoves(changes: ReadChange[]): ReadChange[] {
  const deleted = new Map(
    changes.flatMap((change) => (change.after ? [] : [[fingerprint(change.before), change] as const])),
  );
  if (deleted.size === 0) return changes;
  const moved = new Set<ReadChange>();
  const joined = changes.map((change) => {
    const source = !change.tracked && change.after?.bytes?.length ? deleted.get(fingerprint(change.after)) : undefined;
    if (source === undefined || moved.has(source)) return change;
    moved.add(source);
    return { ...change, oldPath: source.path, before: source.before };
  });
  return joined.filter((change) => !moved.has(change));
}

/** Goes by each path's content alone, so that staging or committing a change leaves its identity as it is. */
function identity(changes: ReadChange[]): string {
  const facts = changes.flatMap(({ path, oldPath, before, after }) => [
    ...(before ? [`-${oldPath ?? path}\0${fingerprint(before)}`] : []),
    ...(after ? [`+${path}\0${fingerprint(after)}`] : []),
  ]);
  return sha256(facts.sort().join("\0"));
}

function namesOf({
  path,
  oldPath,
  before,
  after,
}: {
  path: string;
  oldPath: string | null;
  before: unknown;
  after: unknown;
}): {
  path: string;
  oldPath: string | null;
  change: ChangeKind;
} {
  if (oldPath !== null) return { path, oldPath, change: "renamed" };
  return { path, oldPath, change: before === null ? "added" : after === null ? "deleted" : "modified" };
}

function describe(change: ReadChange, aside: AsideReason | null): CapturedFile {
  const { before, after, tracked } = change;
  const names = namesOf(change);
  const setAside = (reason: AsideReason): CapturedFile => ({ ...names, tracked, aside: aside ?? reason, diff: null });
  const newest = (after ?? before) as Content;
  if (newest.mode === SUBMODULE_MODE) return { ...setAside("submodule"), aside: "submodule" };
  if (newest.bytes === null) return setAside("binary");
  const diff = diffVersions(names, versionOf(before), versionOf(after));
  return typeof diff === "string" ? setAside(diff) : { ...names, tracked, aside, diff };
}

function versionOf(content: Content | null): Version | null {
  return content && { mode: content.mode, bytes: content.bytes ?? Buffer.alloc(0) };
}
