import { decodeText } from "../base/bytes";
import { UserError } from "../base/errors";
import type { NamedText } from "../model/subject";
import type { Repository } from "./git";
import { LIMITS, requireSize } from "./limits";

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export async function objectSizes(repository: Repository, ids: string[]): Promise<Map<string, number>> {
  const sizes = new Map([...repository.objects].map(([id, bytes]) => [id, bytes.length]));
  const unknown = ids.filter((id) => !sizes.has(id));
  if (unknown.length === 0) return sizes;
  const output = await repository.bytes(["cat-file", "--batch-check"], `${unknown.join("\n")}\n`);
  return new Map([...sizes, ...output.toString().trim().split("\n").map(parseObjectHeader)]);
}

export async function readObjects({ objects, bytes }: Repository, ids: string[]): Promise<ReadonlyMap<string, Buffer>> {
  const unknown = [...new Set(ids)].filter((id) => !objects.has(id));
  if (unknown.length === 0) return objects;
  const output = await bytes(["cat-file", "--batch"], `${unknown.join("\n")}\n`);
  for (let offset = 0; offset < output.length; ) {
    const start = output.indexOf("\n", offset) + 1;
    const [id, size] = parseObjectHeader(output.toString("utf8", offset, start - 1));
    objects.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return objects;
}

/** Hands over each object once, and keeps none: together they may be more than memory holds. */
export async function passOver(
  repository: Repository,
  ids: string[],
  sizes: ReadonlyMap<string, number>,
  take: (id: string, bytes: Buffer) => void,
): Promise<void> {
  let [batch, bytes]: [string[], number] = [[], 0];
  for (const [index, id] of ids.entries()) {
    batch.push(id);
    bytes += sizes.get(id) ?? 0;
    if (bytes < LIMITS.fileBytes && index < ids.length - 1) continue;
    for (const object of await readObjects({ ...repository, objects: new Map() }, batch)) take(...object);
    [batch, bytes] = [[], 0];
  }
}

function parseObjectHeader(header: string): [id: string, size: number] {
  const [id = "", , size] = header.split(" ");
  if (size === undefined) throw new UserError(`Git object ${id} is missing. Run git fetch, or git fsck.`);
  return [id, Number(size)];
}

export interface TreeEntry {
  mode: string;
  id: string;
  size: number;
  path: string;
}

/** The files of a commit. With `paths`, only those. */
export async function listTree(repository: Repository, commit: string, paths: string[] = []): Promise<TreeEntry[]> {
  const rows = await repository.fields(["ls-tree", "-r", "-z", "-l", "--full-tree", commit, "--", ...paths]);
  return rows.map((row) => {
    const tab = row.indexOf("\t");
    const [mode = "", , id = "", size] = row.slice(0, tab).split(/ +/);
    return { mode, id, size: Number(size) || 0, path: row.slice(tab + 1) };
  });
}

export async function readTexts(repository: Repository, entries: TreeEntry[]): Promise<NamedText[]> {
  for (const entry of entries) requireSize(entry.path, entry.size, LIMITS.fileBytes);
  const objects = await readObjects(
    repository,
    entries.map((entry) => entry.id),
  );
  return entries.map(({ path, id }) => ({ path, text: decodeText(objects.get(id) as Buffer) }));
}
