// The code that a decision on a finding rests on, and whether a change leaves it as it was.

import { sha256, splitLines } from "../base/bytes";
import { codeOf, withoutComment } from "../evidence/code-lines";
import type { LookUps } from "../evidence/look-ups";
import { QuoteChecker } from "../evidence/quotes";
import { SourceFile } from "../evidence/source-file";
import { definitionsAt, unitAt } from "../evidence/syntax/outline";
import { isVerified } from "../model/queries";
import type { Anchor, Citation, Claim, Finding, Passage, Site } from "../model/review";
import type { FileDiff, Snapshot } from "../model/subject";
import { type Span, spanFinder } from "./place";
import { asUnchanged, isSameSite, siteOf, siteOfLines } from "./site";

/** A longer function is rather a module or a test suite, and the one inside it counts. */
const LONGEST_OUTER_FUNCTION = 200;

type Lines = Pick<Span, "line" | "endLine">;

interface WholeFile {
  source: SourceFile;
  diff: FileDiff;
  spansOf(quote: string): Span[];
}

/** A place at which a quote stands. */
type Spot = Lines & Pick<Passage, "sha256" | "site">;

const overlap = (a: Lines, b: Lines): boolean => a.line <= b.endLine && b.line <= a.endLine;

/** Reads passages in the repository as a change leaves it. */
export class Passages {
  private readonly quotes: QuoteChecker;
  private readonly files = new Map<string, Promise<WholeFile | null>>();

  constructor(
    private readonly snapshot: Pick<Snapshot, "files" | "manifest">,
    private readonly lookUps: Pick<LookUps, "wholeFile">,
  ) {
    this.quotes = new QuoteChecker(snapshot.files);
  }

  /** Those of the claims that have a place, and of their proofs. None unless all are code that can be read whole. */
  async of(claims: readonly Claim[], proofs: readonly Citation[] = []): Promise<Passage[]> {
    const placed = claims.filter(isVerified);
    if (placed.length === 0 || placed.some(({ by, outOfScope }) => by === "engine" || outOfScope)) return [];
    const passages: Passage[] = [];
    for (const [index, citation] of [...placed.map((claim) => claim.citation), ...proofs].entries()) {
      const passage = await this.passageAt(citation);
      if (passage === null) return [];
      passages.push(index < placed.length ? passage : { ...passage, isProof: true });
    }
    return passages;
  }

  /** The open claims of a remembered finding at their lines of today. Null if any of its passages has changed. */
  async place({ memory, ...finding }: Finding): Promise<Finding | null> {
    if (!memory) return null;
    const passages = memory.passages.map((passage) => ({ ...passage, path: this.pathNow(passage.path) }));
    const held: (Spot & Passage)[] = [];
    for (const passage of passages) {
      const spot = await this.find(passage);
      if (spot === undefined) return null;
      if (!passage.isProof) held.push({ ...passage, ...spot });
    }
    const claims: Claim[] = [];
    for (const claim of finding.claims.filter(({ state }) => state === "open")) {
      const citation = await this.citationAmong(held, claim.citation);
      if (citation) claims.push({ ...claim, citation, outOfScope: false, outsideFocus: false, dormant: true });
    }
    return claims.length === 0 ? null : { ...finding, claims, memory: { ...memory, passages } };
  }

  private pathNow(path: string): string {
    return this.snapshot.manifest.find(({ oldPath, change }) => change === "renamed" && oldPath === path)?.path ?? path;
  }

  private async passageAt({ path, quote, anchor }: Citation): Promise<Passage | null> {
    if (anchor === null) return null;
    const file = await this.read(path);
    const spans = anchor.side === "new" ? (file?.spansOf(quote) ?? []) : [];
    const span = spans.find((one) => overlap(one, anchor));
    const spot =
      file && span ? await spotIn(file, span) : anchor.evidence === null && (await this.spotInDiff(anchor, quote));
    if (!spot) return null;
    const { sha256, site } = spot;
    const how = span ? { places: spans.length } : { places: anchor.places, inDiff: true };
    return { path, quote, sha256, ...how, ...(site && { site }) };
  }

  private async find(passage: Passage): Promise<Spot | undefined> {
    const { path, quote, site } = passage;
    const anchor = passage.inDiff ? this.quotes.check(path, quote).anchor : null;
    const file = passage.inDiff ? null : await this.read(path);
    const spans = file?.spansOf(quote) ?? [];
    // With a new copy in the file, a quote no longer tells which of the two a peer means.
    if (!passage.isProof && (anchor?.places ?? spans.length) > passage.places) return undefined;
    const isIt = (spot: Spot): boolean =>
      spot.sha256 === passage.sha256 && (!site || (spot.site !== undefined && isSameSite(site, spot.site)));
    const spots = file
      ? await Promise.all(spans.map((span) => spotIn(file, span)))
      : [(anchor && (await this.spotInDiff(anchor, quote))) ?? []].flat();
    const alike = spots.filter(isIt);
    // Two functions can be the same word for word, and nothing tells which was meant.
    return alike.length === 1 || passage.isProof ? alike[0] : undefined;
  }

  private async citationAmong(held: (Spot & Passage)[], old: Citation): Promise<Citation | null> {
    const [path, { quote, anchor }] = [this.pathNow(old.path), old];
    const isHeld = (lines: Lines): boolean => held.some((spot) => spot.path === path && overlap(spot, lines));
    if (anchor === null) return null;
    const inChange = this.quotes.check(path, quote);
    if (inChange.anchor?.side === anchor.side && isHeld(inChange.anchor)) return inChange;
    const span = anchor.side === "new" && (await this.read(path))?.spansOf(quote).find(isHeld);
    if (!span) return null;
    const { line, endLine } = span;
    return { ...old, path, anchor: { ...anchor, path, line, endLine, inChange: false, evidence: null } };
  }

  private async spotInDiff(anchor: Anchor, quote: string): Promise<Spot | null> {
    const { path, side, line, endLine, code = anchor.sha256 } = anchor;
    const diff = this.snapshot.files.findLast((file) => file.path === path);
    if (diff === undefined) return null;
    if (side === "header" || diff.change === "deleted") return { line, endLine, sha256: sha256(`${side} ${code}`) };
    const file = await this.read(path);
    if (file === null) return null;
    const site = siteOf(diff, { path, quote, anchor, problem: null });
    return spotOf(file.source, anchor, `${side} ${code}`, site);
  }

  private read(path: string): Promise<WholeFile | null> {
    const file =
      this.files.get(path) ??
      this.lookUps.wholeFile(path).then((found) => {
        if ("declined" in found) return null;
        const source = new SourceFile(path, splitLines(found.text), false);
        return { source, diff: asUnchanged(path, found.text), spansOf: spanFinder(found.text) };
      });
    this.files.set(path, file);
    return file;
  }
}

function spotIn({ source, diff }: WholeFile, lines: Lines): Promise<Spot> {
  const quoted = source.lines.slice(lines.line - 1, lines.endLine).map((line) => codeOf(source.path, line));
  return spotOf(source, lines, quoted.join("\n"), siteOfLines(diff, lines));
}

async function spotOf(source: SourceFile, { line, endLine }: Lines, quoted: string, site: Site | null): Promise<Spot> {
  const around = await Promise.all([...new Set([line, endLine])].map((end) => functionAt(source, end - 1)));
  const isInFunction = around.every((text) => text !== null);
  return { line, endLine, sha256: sha256(JSON.stringify([quoted, around])), ...(!isInFunction && site && { site }) };
}

/** Its code and the names of what it stands in, without blank lines and line comments. Null outside any function. */
async function functionAt(source: SourceFile, line: number): Promise<string | null> {
  const outline = await source.outline();
  const unit = unitAt(outline, line, LONGEST_OUTER_FUNCTION);
  if (unit?.kind !== "function") return null;
  const names = definitionsAt(outline, unit.line).map(({ name }) => name);
  // Above the signature only annotations count, and the outline has blanked the doc comment.
  const annotations = source.lines
    .slice(unit.start, unit.line)
    .filter((_, at) => outline.code[unit.start + at]?.trim());
  const code = [...annotations, ...source.lines.slice(unit.line, unit.end + 1)]
    .filter((text) => withoutComment(source.path, text).trim() !== "")
    .map((text) => codeOf(source.path, text));
  return [unit.owner, ...names, ...code].join("\n");
}
