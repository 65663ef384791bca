import type { CapturedFile, ManifestEntry } from "./model";

export function withLoneLockFiles(files: CapturedFile[]): CapturedFile[] {
  if (files.some(({ aside }) => aside === null)) return files;
  return files.map((file) => (file.aside === "lock file" && file.diff ? { ...file, aside: null } : file));
}

/** One entry per path, though a series of patches can change a file more than once. */
export function manifestOf(files: CapturedFile[], versions: Map<string, string>): ManifestEntry[] {
  const entries = new Map<string, ManifestEntry>();
  for (const { path, oldPath, change, aside, diff } of files) {
    const earlier = entries.get(path);
    const lines = diff?.hunks.flatMap((hunk) => hunk.lines) ?? [];
    const reason = aside ?? earlier?.reason ?? null;
    entries.set(path, {
      path,
      oldPath: earlier?.oldPath ?? oldPath,
      change: change === "deleted" ? change : (earlier?.change ?? change),
      sent: reason === null,
      version: versions.get(path) ?? null,
      reason,
      unread: change !== "deleted" && (reason === "looks binary" || reason === "submodule"),
      added: (earlier?.added ?? 0) + lines.filter((line) => line.startsWith("+")).length,
      removed: (earlier?.removed ?? 0) + lines.filter((line) => line.startsWith("-")).length,
    });
  }
  return [...entries.values()];
}

/** How the user can get an unread file read; null if it is not unread. */
export function remedyFor({ unread, reason }: ManifestEntry): string | null {
  if (!unread) return null;
  return reason === "submodule" ? "Review the change inside the submodule." : "If it is text, save it as UTF-8.";
}
