// Git LFS keeps a pointer in git and the content beside it. The content is read from there; no filter runs, and nothing is fetched.
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { sha256 } from "../base/bytes";
import type { AsideReason } from "../model/subject";
import { readHead } from "./disk";
import { binaryReason, reasonByName } from "./file-kinds";
import type { Repository } from "./git";
import { LIMITS } from "./limits";

export interface Pointer {
  oid: string;
  size: number;
}

const LARGEST_POINTER = 1024;
const POINTER_LINE =
  /^(version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1|(ext-\d-\w+|oid) sha256:[0-9a-f]{64}|size \d+)$/;

export function pointerText({ oid, size }: Pointer): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
}

/** Whether these lines are all or part of a pointer, and name its content. */
export function arePointerLines(lines: string[]): boolean {
  return lines.every((line) => POINTER_LINE.test(line)) && lines.some((line) => line.startsWith("oid "));
}

export function pointerIn(bytes: Buffer): Pointer | null {
  const text = bytes.length < LARGEST_POINTER ? bytes.toString() : "";
  if (!arePointerLines(text.trim().split(/\r?\n/))) return null;
  return { oid: /^oid sha256:(\w+)/m.exec(text)?.[1] ?? "", size: Number(/^size (\d+)/m.exec(text)?.[1] ?? 0) };
}

export class LfsStore {
  private folder: Promise<string | null> | undefined;

  constructor(private readonly repository: Repository | null) {}

  /** The content, if it is text of no more than `room` bytes. `checkedOut` is a working file that holds it. */
  async read(path: string, { oid }: Pointer, room: number, checkedOut?: string): Promise<Buffer | AsideReason> {
    const file = checkedOut ?? (await this.fileOf(oid));
    const stats = file === null ? null : await stat(file).catch(() => null);
    const missing = reasonByName(path) ?? "LFS content missing";
    if (file === null || !stats?.isFile()) return missing;
    const binary = reasonByName(path) && binaryReason(path, await readHead(file));
    if (binary) return binary;
    if (stats.size > Math.min(room, LIMITS.fileBytes)) return "too large";
    const bytes = await readFile(file);
    return sha256(bytes) === oid ? bytes : missing;
  }

  private async fileOf(oid: string): Promise<string | null> {
    this.folder ??= this.findFolder();
    const folder = await this.folder;
    return folder && join(folder, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  }

  private async findFolder(): Promise<string | null> {
    if (this.repository === null) return null;
    const { root, ask } = this.repository;
    const [common, storage] = await Promise.all([
      ask(["rev-parse", "--git-common-dir"]),
      ask(["config", "lfs.storage"]),
    ]);
    return common && resolve(root, common, storage || "lfs");
  }
}
