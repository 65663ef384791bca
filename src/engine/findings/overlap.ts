// What a new change has in common with one that was reviewed before. Pure.
import type { Claim, Finding } from "../review/model";
import type { FileDiff, Snapshot } from "../subject/model";
import { changedLines, isRewritten, quoteAt, shareOfLines, siteOf } from "./site";

type Change = Pick<Snapshot, "files" | "manifest">;

const byPath = ({ files }: Change): Map<string, FileDiff> => new Map(files.map((file) => [file.path, file]));

/** Worked out once for a file, since a change is compared with many earlier ones. */
const linesOfFiles = new WeakMap<FileDiff, { count: number; keys: Set<string> }>();

function linesIn(file: FileDiff): { count: number; keys: Set<string> } {
  let known = linesOfFiles.get(file);
  if (known === undefined) {
    const lines = changedLines(file);
    known = { count: lines.length, keys: new Set(lines.flat()) };
    linesOfFiles.set(file, known);
  }
  return known;
}

export class Overlap {
  private readonly filesThen: Map<string, FileDiff>;
  private readonly filesNow: Map<string, FileDiff>;
  private readonly paths = new Map<string, string>();
  private counted: { shared: number; earlier: number } | undefined;

  constructor(
    private readonly earlier: Change,
    private readonly current: Change,
  ) {
    [this.filesThen, this.filesNow] = [byPath(earlier), byPath(current)];
    for (const { path, oldPath } of current.manifest) if (oldPath !== null) this.paths.set(oldPath, path);
    for (const { path, change } of current.manifest) if (change !== "deleted") this.paths.set(path, path);
  }

  /** The share of the earlier change's lines that the new one changes in the same way, at the same place. */
  get containment(): number {
    const { shared, earlier } = this.count();
    return shared / Math.max(1, earlier);
  }

  /** From 0 for changes with no line in common to 1 for the same change. */
  get likeness(): number {
    const { shared, earlier } = this.count();
    const current = this.current.files.reduce((sum, file) => sum + linesIn(file).count, 0);
    return shared / Math.max(1, earlier + current - shared);
  }

  /** The finding with its files' names of today, and with the site of each quote. */
  follow(finding: Finding): Finding {
    const claims = finding.claims.map((claim): Claim => {
      const { citation, state, outOfScope } = claim;
      // Only these were placed in the earlier change itself.
      const file = state === "open" && !outOfScope ? this.filesThen.get(citation.path) : undefined;
      const site = claim.by === "engine" ? undefined : ((file && siteOf(file, citation)) ?? claim.site);
      const path = this.pathNow(citation.path);
      const anchor = citation.anchor && { ...citation.anchor, path };
      return { ...claim, site, citation: { ...citation, path, anchor } };
    });
    return { ...finding, claims };
  }

  /** Of a finding that `follow` gave: the new change has its lines at the same place. */
  bringsIn({ claims }: Finding): boolean {
    return claims.some(({ site, citation: { path, quote } }) => {
      const file = this.filesNow.get(path);
      return site && file && quoteAt(site, quote, file) === "changed";
    });
  }

  /** Of a finding that `follow` gave: the new change has other lines in the place of its own. */
  rewrites({ claims }: Finding): boolean {
    return claims.some(({ site, citation: { path } }) => {
      const file = this.filesNow.get(path);
      return site && file && isRewritten(site, file);
    });
  }

  private pathNow(path: string): string {
    const known = this.paths.get(path) ?? this.movedTo(path) ?? path;
    this.paths.set(path, known);
    return known;
  }

  /** Git sees no rename of a file that the base lacks, nor of one that was moved and edited without it. */
  private movedTo(path: string): string | undefined {
    const file = this.filesThen.get(path);
    if (file === undefined) return undefined;
    const byBaseName = file.oldPath === null ? undefined : this.paths.get(file.oldPath);
    if (byBaseName !== undefined) return byBaseName;
    const isGone = file.change !== "modified" || this.filesNow.get(path)?.change === "deleted";
    const added = this.current.files.filter((other) => other.change === "added" && !this.filesThen.has(other.path));
    const shares = (isGone ? added : []).map((other) => ({ path: other.path, share: shareOfLines(file, other) }));
    return shares.filter(({ share }) => share >= 0.5).sort((a, b) => b.share - a.share)[0]?.path;
  }

  private count(): { shared: number; earlier: number } {
    if (this.counted) return this.counted;
    this.counted = { shared: 0, earlier: 0 };
    for (const file of this.earlier.files) {
      const lines = changedLines(file);
      const now = this.filesNow.get(this.pathNow(file.path));
      const keys = now && linesIn(now).keys;
      this.counted.earlier += lines.length;
      this.counted.shared += lines.filter((pair) => pair.some((key) => keys?.has(key))).length;
    }
    return this.counted;
  }
}
