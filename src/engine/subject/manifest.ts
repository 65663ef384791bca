import type { AsideReason, CapturedFile, ManifestEntry } from "../model/subject";

/** One entry per path, though a series of patches can change a file more than once. */
export function manifestOf(files: CapturedFile[], versions: Map<string, string>): ManifestEntry[] {
  const entries = new Map<string, ManifestEntry>();
  for (const { path, oldPath, change, aside, diff, unread } of files) {
    const earlier = entries.get(path);
    const count = (marker: string): number =>
      (diff?.hunks ?? []).reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(marker)).length, 0);
    const sent = aside === null && earlier?.sent !== false;
    const bar = unread ?? (earlier?.unread ? earlier : null);
    entries.set(path, {
      path,
      oldPath: earlier?.oldPath ?? oldPath,
      change: change === "deleted" ? change : (earlier?.change ?? change),
      sent,
      version: bar?.version ?? versions.get(path) ?? null,
      reason: bar?.reason ?? aside ?? earlier?.reason ?? null,
      ...(sent && diff?.form && { form: diff.form }),
      unread: bar !== null,
      added: (earlier?.added ?? 0) + count("+"),
      removed: (earlier?.removed ?? 0) + count("-"),
    });
  }
  return [...entries.values()];
}

const NOT_MEANT = "If it is not meant to be committed, add it to .gitignore.";

const REMEDIES: Partial<Record<AsideReason, string>> = {
  "secret file":
    "It cannot be masked safely, so read it yourself. If it holds real secrets, take it out of git. If it is a new program, give it another name.",
  "looks binary": `If it is text, take out its NUL bytes, or save it as UTF-8. ${NOT_MEANT}`,
  program: `No reviewer can read compiled code, so check where it came from. ${NOT_MEANT}`,
  archive: `Commit the files in it instead, or check them yourself. ${NOT_MEANT}`,
  submodule: "Review the change inside the submodule.",
  withheld: "Only this change's own .cross-review.json excludes it. Merge that entry first, or take it out.",
  "partly excluded": "It was moved into or out of an excluded place. Exclude both of its names, or neither.",
  "data or source": `It may hold private data. If it is source, stage it with git add. ${NOT_MEANT}`,
  "LFS content missing": "Run git lfs fetch for the commits under review, and review again in that repository.",
  "too large": "It is over the size limit. If it is data, exclude it in .cross-review.json.",
  "not in the patch":
    "Make the patch again with the file's content, as with svn diff --force --show-copies-as-adds or diff -uaN.",
  "not UTF-8":
    "Name its encoding in .gitattributes (such as *.c encoding=gbk) or in the encoding setting (CROSS_REVIEW_ENCODING).",
};

/** How the user can get an unread file read; null if it is not unread. */
export function remedyFor({ unread, reason }: Pick<ManifestEntry, "unread" | "reason">): string | null {
  return (unread && reason && REMEDIES[reason]) || null;
}
