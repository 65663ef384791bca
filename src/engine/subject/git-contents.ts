import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../base/bytes";
import { fileProblem, nullIfUserError, UserError } from "../base/errors";
import type { AsideReason } from "../model/subject";
import { HEAD_BYTES, hashFile, readHead } from "./disk";
import { binaryReason, hasBinaryName, reasonByName } from "./file-kinds";
import type { Repository } from "./git";
import { type Attributes, readAttributes } from "./git-attributes";
import type { Entry, ListedChange } from "./git-changes";
import { LINK_MODE, objectSizes, passOver, readObjects, SUBMODULE_MODE } from "./git-objects";
import { pointerIn, pointerText } from "./lfs";
import { LIMITS, requireFileCount, requireSize } from "./limits";
import type { Version } from "./reader";
import { decodeAs, decodeSource, hasByteOrderMark } from "./source-text";

export interface ReadChange extends Omit<ListedChange, "before" | "after"> {
  before: Version | null;
  after: Version | null;
}

interface Located {
  path: string;
  mode: string;
  id: string | null;
  size: number;
  stamp: string;
  /** Set if the file need not be read whole. */
  known?: Version;
}

const LARGEST_BINARY_READ = 256_000;

/** Reads both versions of each file, as git would store them. Sizes are checked before anything is read. `undecided` are untracked files that may be dumps. */
export async function readContents(
  repository: Repository,
  listed: ListedChange[],
  given?: ReadonlyMap<string, Attributes>,
  undecided: ReadonlySet<string> = new Set(),
): Promise<ReadChange[]> {
  const paths = listed.map(({ path }) => path);
  const attributes = given ?? (await readAttributes(repository, paths));
  const changes = await withoutTouched(repository, listed, attributes);
  requireFileCount(changes.length);
  const stored = changes.flatMap(({ before, after }) => [before, after]);
  const sizes = await objectSizes(
    repository,
    stored.flatMap((entry) => (entry?.id && entry.mode !== SUBMODULE_MODE ? [entry.id] : [])),
  );
  const located: (Located | null)[][] = [];
  for (const { path, before, after } of changes) {
    located.push(
      await Promise.all([before, after].map((entry) => entry && locate(repository.root, path, entry, sizes))),
    );
  }
  const versions = located.flat().filter((version) => version !== null);
  for (const version of versions) {
    const { path, mode, size } = version;
    version.known =
      undecided.has(path) && size > LARGEST_BINARY_READ
        ? { mode, content: "data or source", stamp: await hashFile(join(repository.root, path)) }
        : await withoutReading(repository, version, attributes);
  }
  await sortOutLargeObjects(repository, versions, sizes);

  const wanted = versions.filter(({ known }) => !known);
  let total = 0;
  for (const version of wanted) {
    requireSize(version.path, version.size, LIMITS.fileBytes);
    total += version.size;
  }
  requireSize("The change", total, LIMITS.changeBytes);
  const objects = await readObjects(
    repository,
    wanted.flatMap(({ id }) => id ?? []),
  );

  async function load(version: Located | null | undefined): Promise<Version | null> {
    if (!version || version.known) return version?.known ?? null;
    const { path, mode, id } = version;
    const content = id
      ? (objects.get(id) as Buffer)
      : asStored(await readFromDisk(repository.root, version), attributes.get(path));
    return { mode, stamp: sha256(content), content };
  }

  const read: ReadChange[] = [];
  const withCrlf: ReadChange[] = [];
  for (const [index, change] of changes.entries()) {
    const [before, after] = located[index] ?? [];
    const file = { ...change, before: await load(before), after: await load(after) };
    read.push(file);
    const onDisk = after?.id === null && after.mode !== LINK_MODE;
    if (onDisk && file.after?.content.includes("\r\n") && !file.before?.content.includes("\r\n")) withCrlf.push(file);
  }
  await normalizeLineEndings(repository, withCrlf);
  return read;
}

/** Git lists a file that was only touched. It must count against no limit. */
async function withoutTouched(
  repository: Repository,
  changes: ListedChange[],
  attributes: ReadonlyMap<string, Attributes>,
): Promise<ListedChange[]> {
  const suspects: ListedChange[] = [];
  for (const change of changes) {
    const { path, oldPath, before, after } = change;
    const mayBeSame = oldPath === null && after?.id === null && before?.mode === after.mode;
    if (!mayBeSame || attributes.get(path)?.filter === "lfs") continue;
    if ((await lstat(join(repository.root, path)).catch(() => null))?.isFile()) suspects.push(change);
  }
  const ids = (await idsOnDisk(repository, suspects).catch(nullIfUserError)) ?? [];
  const touched = new Set(suspects.filter(({ before }, index) => before?.id === ids[index]));
  return changes.filter((change) => !touched.has(change));
}

/** The ids that git would give these working files. */
async function idsOnDisk(repository: Repository, files: { path: string }[]): Promise<string[]> {
  if (files.length === 0) return [];
  const input = files.map(({ path }) => `${JSON.stringify(path)}\n`).join("");
  return (await repository.bytes(["hash-object", "--stdin-paths"], input)).toString().split("\n");
}

/** A submodule, a working file of Git LFS, and a large binary on disk. */
async function withoutReading(
  repository: Repository,
  { path, mode, id, size, stamp }: Located,
  attributes: ReadonlyMap<string, Attributes>,
): Promise<Version | undefined> {
  const file = join(repository.root, path);
  if (mode === SUBMODULE_MODE)
    return { mode, content: "submodule", stamp: id ?? (await checkoutStamp(repository, file)) };
  const isLfs = attributes.get(path)?.filter === "lfs";
  if (id !== null || size === 0 || !(isLfs || isLargeWithBinaryName({ path, size }))) return undefined;
  if (!(await lstat(file).catch(unreadable(path))).isFile()) return undefined;
  const head = await readHead(file).catch(unreadable(path));
  if (isLfs && pointerIn(head) === null) {
    const content = Buffer.from(pointerText({ oid: await hashFile(file), size }));
    return { mode, content, stamp: sha256(content), checkedOut: file };
  }
  const content = isLfs ? null : whyNotRead(path, size, head);
  if (content === null) return undefined;
  // A waiver holds for a file's content. For a picture or a film, its size and time will do.
  return {
    mode,
    content,
    stamp: content === "binary" ? stamp : ((await idsOnDisk(repository, [{ path }]))[0] ?? stamp),
  };
}

function isLargeWithBinaryName({ path, size }: Pick<Located, "path" | "size">): boolean {
  return size > LARGEST_BINARY_READ && hasBinaryName(path);
}

function whyNotRead(path: string, size: number, head: Buffer): AsideReason | null {
  const isWideText = hasByteOrderMark(head) && !decodeSource(head).includes("\0");
  return (isWideText ? null : binaryReason(path, head)) ?? (size > LIMITS.fileBytes ? "too large" : null);
}

/** A binary's name does not make a file one, however large it is. */
async function sortOutLargeObjects(repository: Repository, versions: Located[], sizes: Map<string, number>) {
  const large = versions.filter((version) => version.id && !version.known && isLargeWithBinaryName(version));
  const heads = new Map<string, Buffer>();
  const ids = large.filter(({ size }) => size <= LIMITS.changeBytes).map(({ id }) => id as string);
  await passOver(repository, ids, sizes, (id, bytes) => heads.set(id, Buffer.from(bytes.subarray(0, HEAD_BYTES))));
  for (const version of large) {
    const { path, mode, size, stamp } = version;
    const head = heads.get(stamp);
    const isText = head === undefined && (await repository.ask(["grep", "-I", "-q", "-e", "", stamp])) !== null;
    const content = head ? whyNotRead(path, size, head) : isText ? "too large" : reasonByName(path);
    if (content !== null) version.known = { mode, content, stamp };
  }
}

/** The commit that a submodule has checked out, and what differs from it. */
async function checkoutStamp(repository: Repository, folder: string): Promise<string> {
  const ask = (...args: string[]) => repository.ask(["-C", folder, "--git-dir=.git", "--work-tree=.", ...args]);
  const [head, ...lists] = await Promise.all([
    ask("rev-parse", "HEAD"),
    ask("diff-index", "--name-only", "-z", "HEAD", "--"),
    ask("ls-files", "--others", "--exclude-standard", "-z"),
  ]);
  const facts = [head ?? ""];
  for (const name of lists.flatMap((list) => list?.split("\0") ?? []).filter(Boolean)) {
    const file = join(folder, name);
    const stats = await lstat(file).catch(() => null);
    facts.push(name, stats?.isFile() ? await hashFile(file).catch(unreadable(file)) : `${stats?.mtimeMs}`);
  }
  return facts.join("\0");
}

/** Git turns a file with a working-tree-encoding into UTF-8 on the way in. */
function asStored(bytes: Buffer, { "working-tree-encoding": name }: Attributes = {}): Buffer {
  const text = name && (hasByteOrderMark(bytes) ? decodeSource(bytes) : decodeAs(bytes, name));
  return text ? Buffer.from(text) : bytes;
}

async function locate(root: string, path: string, entry: Entry, sizes: Map<string, number>): Promise<Located> {
  const { mode, id } = entry;
  if (mode !== null && id !== null) return { path, mode, id, size: sizes.get(id) ?? 0, stamp: id };
  const stats = await lstat(join(root, path)).catch(unreadable(path));
  return { path, mode: mode ?? modeOf(stats), id: null, size: stats.size, stamp: `${stats.size}@${stats.mtimeMs}` };
}

function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return LINK_MODE;
  if (stats.isDirectory()) return SUBMODULE_MODE;
  return stats.mode & 0o100 ? "100755" : "100644";
}

/** A link is never followed. Where git has no links (core.symlinks), a file holds the link's text. */
async function readFromDisk(root: string, { path }: Located): Promise<Buffer> {
  const file = join(root, path);
  const read = async (): Promise<Buffer> => {
    const stats = await lstat(file);
    if (stats.isSymbolicLink()) return readlink(file, "buffer");
    if (stats.isFile()) return readFile(file);
    throw Object.assign(new Error(), { code: "not a regular file" });
  };
  return read().catch(unreadable(path));
}

function unreadable(path: string): (error: unknown) => never {
  return (error) => {
    throw new UserError(`${path} cannot be read (${fileProblem(error)}). Fix that, or leave it out with --path.`);
  };
}

/** Where git turns CRLF into LF on the way in (core.autocrlf, eol), the CRLF on disk is no change. */
async function normalizeLineEndings(repository: Repository, files: ReadChange[]): Promise<void> {
  const ids = await idsOnDisk(repository, files);
  for (const [index, { after }] of files.entries()) {
    const id = ids[index] ?? "";
    if (after === null || typeof after.content === "string") continue;
    const withLf = Buffer.from(after.content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    const hash = createHash(id.length === 40 ? "sha1" : "sha256").update(`blob ${withLf.length}\0`);
    if (hash.update(withLf).digest("hex") === id) Object.assign(after, { content: withLf, stamp: sha256(withLf) });
  }
}
