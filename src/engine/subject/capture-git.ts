import { lstat } from "node:fs/promises";
import { join, sep } from "node:path";
import { sha256 } from "../base/bytes";
import { yieldToEventLoop } from "../base/event-loop";
import type { AsideReason, CapturedFile, ReadingRules, Subject } from "../model/subject";
import { joinExclusions } from "../settings/exclusions";
import type { Comparison } from "./comparison";
import { readHead } from "./disk";
import { exclusionMatcher } from "./exclusion";
import type { Names } from "./file-diff";
import { asideByName } from "./file-kinds";
import type { Repository } from "./git";
import { readAttributes } from "./git-attributes";
import { encryptedPaths, type ListedChange, listChanges } from "./git-changes";
import { type ReadChange, readContents } from "./git-contents";
import { joinMovesPastExclusion } from "./git-moves";
import { SUBMODULE_MODE } from "./git-objects";
import { isLedgerExport } from "./ledger";
import { Reader, type Version } from "./reader";
import { capturedFileOf } from "./reading";
import { dataReason, isProgram, mayBeData, originalOf } from "./untracked-data";

export interface GitCapture {
  id: string;
  /** Works out the diffs, which a check for staleness has no need of. */
  files(): Promise<CapturedFile[]>;
}

export async function captureGit(
  repository: Repository,
  comparison: Pick<Comparison, "base" | "to">,
  subject: Subject,
  { exclude, withhold = [], encoding, dataDir }: ReadingRules & { dataDir: string },
): Promise<GitCapture> {
  const isOurs = (path: string): boolean =>
    dataDir !== repository.root && join(repository.root, path).startsWith(dataDir + sep);
  const byName = asideByName(subject, exclude, withhold);
  const mayMove = (path: string): boolean =>
    !isOurs(path) && !mayBeData(path) && byName({ path, oldPath: null, tracked: false }) === null;
  const all = (await listChanges(repository, comparison, mayMove)).filter(
    ({ path, tracked }) => tracked || !isOurs(path),
  );
  const isExcluded = exclusionMatcher(exclude);
  const listed = await joinMovesPastExclusion(repository, all, exclusionMatcher(joinExclusions(exclude, withhold)));
  const paths = listed.flatMap(({ path, oldPath }) => (oldPath === null ? path : [path, oldPath]));
  const [encrypted, attributes] = await Promise.all([
    encryptedPaths(repository, paths),
    readAttributes(repository, paths, comparison.to),
  ]);
  const isEncrypted = ({ path, oldPath }: Pick<Names, "path" | "oldPath">): boolean =>
    encrypted.has(path) || encrypted.has(oldPath ?? path);

  const [leftOut, wanted]: [CapturedFile[], ListedChange[]] = [[], []];
  const undecided = new Set<string>();
  for (const change of listed) {
    const { path, oldPath, tracked } = change;
    const named = byName(change) ?? (isEncrypted(change) ? "secret file" : null);
    const isLoose = !tracked && oldPath === null;
    let aside: AsideReason | null = named === "excluded" ? named : null;
    if (aside === null && isLoose)
      aside = await (named === "secret file"
        ? secretOrSource(repository, path)
        : whyNotSource(repository, path, isExcluded));
    if (aside === "data or source") undecided.add(path);
    if (aside === null || aside === "data or source") wanted.push(change);
    else leftOut.push({ ...namesOf(change), tracked, aside, diff: null });
  }
  const changed = joinMoves((await readContents(repository, wanted, attributes, undecided)).filter(hasChanged));
  const ledger = changed.find(isLedgerExport);
  if (ledger) leftOut.push({ ...namesOf(ledger), tracked: ledger.tracked, aside: "ledger", diff: null });
  const read = changed.filter((change) => change !== ledger);

  return {
    id: identity(read),
    async files() {
      const reader = new Reader(repository, attributes, encoding);
      for (const { path, before, after } of read)
        for (const version of [before, after]) reader.lines.add(path, version?.content ?? "");
      const files = [...leftOut];
      for (const change of read) {
        const { path, tracked, before, after } = change;
        const names = namesOf(change);
        const isLoose = !tracked && names.oldPath === null;
        const isWithheldCopy = isLoose && byName({ path: originalOf(path), oldPath: null }) === "withheld";
        const named = byName(change) ?? (isWithheldCopy ? "withheld" : null);
        const aside = isLoose && undecided.has(path) && named !== "withheld" ? "data or source" : named;
        const reading = isEncrypted(change) ? "secret file" : await reader.versions(names, before, after);
        files.push(capturedFileOf({ ...names, tracked, version: identity([change]) }, aside, reading));
        await yieldToEventLoop();
      }
      return files.sort((a, b) => (a.path < b.path ? -1 : 1));
    },
  };
}

/** Of an untracked file. */
async function whyNotSource(
  { root }: Repository,
  path: string,
  isExcluded: (path: string) => boolean,
): Promise<AsideReason | null> {
  if (!mayBeData(path)) return null;
  // An editor's or a merge's copy of an excluded file.
  if (originalOf(path) !== path && isExcluded(originalOf(path))) return "excluded";
  const head = await headOf(join(root, path));
  return head && dataReason(path, head);
}

/** Of an untracked file with a secret file's name. It is never sent, but a program does not pass for harmless by its name. */
async function secretOrSource({ root }: Repository, path: string): Promise<AsideReason> {
  const head = await headOf(join(root, path));
  return head && isProgram(path, head) ? "data or source" : "secret file";
}

async function headOf(file: string): Promise<Buffer | null> {
  const stats = await lstat(file).catch(() => null);
  return stats?.isFile() ? readHead(file).catch(() => Buffer.alloc(0)) : null;
}

function fingerprint(version: Version | null): string {
  return version === null ? "none" : `${version.mode} ${version.stamp}`;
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
    const mayHaveMoved = !change.tracked && change.oldPath === null && change.after?.content.length;
    const source = mayHaveMoved ? deleted.get(fingerprint(change.after)) : undefined;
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
  return sha256([...new Set(facts)].sort().join("\0"));
}

function namesOf({ path, oldPath, before, after }: ListedChange | ReadChange): Names {
  if (oldPath !== null) return { path, oldPath, change: "renamed" };
  return { path, oldPath, change: before === null ? "added" : after === null ? "deleted" : "modified" };
}
