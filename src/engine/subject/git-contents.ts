import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../bytes";
import { codeOf, UserError } from "../errors";
import { hasBinaryName } from "./file-kinds";
import type { Repository } from "./git";
import type { Entry, ListedChange } from "./git-changes";
import { LINK_MODE, objectSizes, readObjects, SUBMODULE_MODE } from "./git-objects";
import { LIMITS, requireSize } from "./limits";

/** One version of a file. `bytes` is null for a submodule and for a large binary, which are not read. */
export interface Content {
  mode: string;
  bytes: Buffer | null;
  /** Tells versions apart: the SHA-256 of the bytes, where there are any. */
  stamp: string;
}

export interface ReadChange extends Omit<ListedChange, "before" | "after"> {
  before: Content | null;
  after: Content | null;
}

interface Located {
  path: string;
  mode: string;
  id: string | null;
  size: number;
  stamp: string;
}

const LARGEST_BINARY_READ = 256_000;

/** Reads both versions of each file, as git would store them. Sizes are checked before anything is read. */
export async function readContents(repository: Repository, changes: ListedChange[]): Promise<ReadChange[]> {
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

  const wanted = new Set(
    located
      .flat()
      .filter((version) => version !== null)
      .filter(isWorthReading),
  );
  let total = 0;
  for (const version of wanted) {
    requireSize(version.path, version.size, LIMITS.fileBytes);
    total += version.size;
  }
  requireSize("The change", total, LIMITS.changeBytes);
  const objects = await readObjects(
    repository,
    [...wanted].flatMap(({ id }) => id ?? []),
  );

  async function load(version: Located | null | undefined): Promise<Content | null> {
    if (!version) return null;
    const { mode, stamp, id } = version;
    if (!wanted.has(version)) return { mode, stamp, bytes: null };
    const bytes = id ? (objects.get(id) as Buffer) : await readFromDisk(repository.root, version);
    return { mode, stamp: sha256(bytes), bytes };
  }

  const read: ReadChange[] = [];
  const withCrlf: ReadChange[] = [];
  for (const [index, change] of changes.entries()) {
    const [before, after] = located[index] ?? [];
    const file = { ...change, before: await load(before), after: await load(after) };
    read.push(file);
    const onDisk = after?.id === null && after.mode !== LINK_MODE;
    if (onDisk && file.after?.bytes?.includes("\r\n") && !file.before?.bytes?.includes("\r\n")) withCrlf.push(file);
  }
  await normalizeLineEndings(repository, withCrlf);
  return read;
}

function isWorthReading({ path, mode, size }: Located): boolean {
  return mode !== SUBMODULE_MODE && !(hasBinaryName(path) && size > LARGEST_BINARY_READ);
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
    throw new UserError(`${path} cannot be read (${codeOf(error)}). Fix that, or leave it out with --path.`);
  };
}

/** Where git turns CRLF into LF on the way in (core.autocrlf, eol), the CRLF on disk is no change. */
async function normalizeLineEndings(repository: Repository, files: ReadChange[]): Promise<void> {
  if (files.length === 0) return;
  const input = files.map(({ path }) => `${JSON.stringify(path)}\n`).join("");
  const ids = (await repository.bytes(["hash-object", "--stdin-paths"], input)).toString().split("\n");
  for (const [index, { after }] of files.entries()) {
    const id = ids[index] ?? "";
    if (!after?.bytes) continue;
    const withLf = Buffer.from(after.bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    const hash = createHash(id.length === 40 ? "sha1" : "sha256").update(`blob ${withLf.length}\0`);
    if (hash.update(withLf).digest("hex") === id) Object.assign(after, { bytes: withLf, stamp: sha256(withLf) });
  }
}
