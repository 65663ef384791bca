// What a new change has in common with one that was reviewed before.
import { yieldToEventLoop } from "../base/event-loop";
import type { Claim, Finding, Site } from "../model/review";
import type { FileDiff, Snapshot } from "../model/subject";
import { changeBehind, changedLines, isRewritten, quoteAt, shareOfLines, siteOf, standsIn } from "./site";

/** Fewer changed lines than these can be alike in two files by chance. */
export const LINES_OF_A_MOVE = 3;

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

/** Lines that have reached the base since stay with the change that brought them, and not with whatever is near now. */
function siteNow({ site, citation }: Claim, file: FileDiff | undefined): Site | undefined {
  const now = file && siteOf(file, citation);
  if (!now || !site || citation.anchor?.inChange) return now ?? site;
  return site.side === now.side ? { ...site, above: now.above, below: now.below } : site;
}

export class Overlap {
  private readonly filesThen: Map<string, FileDiff>;
  private readonly filesNow: Map<string, FileDiff>;
  private readonly paths = new Map<string, string>();
  /** Changed lines: of each change, and those that both have. */
  private readonly counted = { shared: 0, earlier: 0, current: 0 };

  static async of(earlier: Change, current: Change): Promise<Overlap> {
    const overlap = new Overlap(earlier, current);
    await overlap.count();
    return overlap;
  }

  private constructor(
    private readonly earlier: Change,
    private readonly current: Change,
  ) {
    [this.filesThen, this.filesNow] = [byPath(earlier), byPath(current)];
    for (const { path, oldPath } of current.manifest) if (oldPath !== null) this.paths.set(oldPath, path);
    for (const { path, change } of current.manifest) if (change !== "deleted") this.paths.set(path, path);
  }

  /** The share of the earlier change's lines that the new one changes in the same way, at the same place. */
  get containment(): number {
    const { shared, earlier } = this.counted;
    return shared / Math.max(1, earlier);
  }

  /** From 0 for changes with no line in common to 1 for the same change. */
  get likeness(): number {
    const { shared, earlier, current } = this.counted;
    return shared / Math.max(1, earlier + current - shared);
  }

  /** The finding with its files' names of today, and with the site of each quote. A shelved one keeps its sites. */
  follow(finding: Finding, isShelved = false): Finding {
    const claims = finding.claims.map((claim): Claim => {
      const { citation, state, outOfScope } = claim;
      // Only these were placed in the earlier change itself.
      const file = state === "open" && !outOfScope && !isShelved ? this.filesThen.get(citation.path) : undefined;
      const site = claim.by === "engine" ? undefined : siteNow(claim, file);
      const moved = file && site && finding.dismissal === null ? this.otherHome(file, site, citation.quote) : undefined;
      const path = moved ?? this.pathNow(citation.path);
      const anchor = citation.anchor && { ...citation.anchor, path };
      return { ...claim, site, citation: { ...citation, path, anchor } };
    });
    const passages = finding.memory?.passages.map((passage) => ({ ...passage, path: this.pathNow(passage.path) }));
    return { ...finding, claims, ...(finding.memory && passages && { memory: { ...finding.memory, passages } }) };
  }

  /** Of a finding that `follow` gave: the new change has its lines at the same place. */
  bringsIn(finding: Finding): boolean {
    return this.atAnySite(finding, (site, quote, file) => quoteAt(...changeBehind(site, quote), file) === "changed");
  }

  /** Of a finding that `follow` gave: a changed file has its lines at the same place, changed or not. */
  shows(finding: Finding): boolean {
    return this.atAnySite(finding, (site, quote, file) => quoteAt(site, quote, file) !== null);
  }

  /** Of a finding that `follow` gave: the new change takes out the lines that it found added. */
  takesOut(finding: Finding): boolean {
    return this.atAnySite(finding, (site, quote, file) => {
      const before: Site = { ...site, side: "old" };
      return (
        site.side === "new" && !site.beside && standsIn(before, quote, file) && quoteAt(before, quote, file) !== "kept"
      );
    });
  }

  /** Of a finding that `follow` gave: the new change has other lines in the place of its own. */
  rewrites(finding: Finding): boolean {
    return this.atAnySite(finding, (site, _, file) => isRewritten(site.beside ?? site, file));
  }

  /** The same, and its own lines are gone: the change has not merely edited next to them. */
  replaces(finding: Finding): boolean {
    return this.atAnySite(finding, (site, quote, file) => {
      const [changed, lines] = changeBehind(site, quote);
      return isRewritten(changed, file) && !standsIn(changed, lines, file);
    });
  }

  private atAnySite({ claims }: Finding, holds: (site: Site, quote: string, file: FileDiff) => boolean): boolean {
    return claims.some(({ site, citation: { path, quote } }) => {
      const file = this.filesNow.get(path);
      return site && file && holds(site, quote, file);
    });
  }

  /** The file that adds the quoted lines in place of their own, along with the lines that were added around them. */
  private otherHome(file: FileDiff, site: Site, quote: string): string | undefined {
    const path = this.pathNow(file.path);
    const own = this.filesNow.get(path);
    const mayBeThere = own ? quoteAt(site, quote, own) : this.current.manifest.some((entry) => entry.path === path);
    if (mayBeThere || site.side !== "new" || site.beside) return undefined;
    const lines = changedLines(file);
    return this.current.files.find((other) => {
      const hadIt = this.filesThen.get(other.path);
      const { keys } = linesIn(other);
      return (
        lines.filter((pair) => pair.some((key) => keys.has(key))).length >= LINES_OF_A_MOVE &&
        quoteAt(site, quote, other) === "changed" &&
        !(hadIt && quoteAt(site, quote, hadIt))
      );
    })?.path;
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

  private async count(): Promise<void> {
    for (const file of this.current.files) {
      this.counted.current += linesIn(file).count;
      await yieldToEventLoop();
    }
    for (const file of this.earlier.files) {
      const lines = changedLines(file);
      const now = this.filesNow.get(this.pathNow(file.path));
      const keys = now && linesIn(now).keys;
      this.counted.earlier += lines.length;
      this.counted.shared += lines.filter((pair) => pair.some((key) => keys?.has(key))).length;
      await yieldToEventLoop();
    }
  }
}
