// What a review takes over from earlier ones.

import { type Found, quotableFiles } from "../evidence/items";
import type { LookUps } from "../evidence/look-ups";
import { QuoteChecker } from "../evidence/quotes";
import { currentSnapshot, findingNumber, isBlocking, isVerified, severityByRule } from "../model/queries";
import type { Ask, Citation, Claim, Finding, Gone, Review, Site } from "../model/review";
import type { FileDiff, ManifestEntry, Snapshot, Subject } from "../model/subject";
import { exclusionMatcher } from "../subject/exclusion";
import { isRemembered } from "./memory";
import { Passages } from "./passages";
import { secretClaims } from "./secrets";
import { addsPartOf, asUnchanged, isRewritten, isSameSite, quoteAt, siteOf } from "./site";
import { isAsleep, isRatedAbove, leadClaim, stateOf } from "./support";

const LINES_AROUND = 60;
/** Of fixed findings, and of shelved ones, whose code is looked out for. */
const MOST_WATCHED = 100;

export interface Destination {
  snapshot: Snapshot;
  subject: Subject;
  shardOf(path: string): number;
  lookUps: Pick<LookUps, "file" | "wholeFile">;
  /** What the repository excludes today. */
  exclude?: readonly string[];
}

/** What one earlier review hands on. */
export interface Handover {
  review: Review;
  findings: Finding[];
  asks: Ask[];
}

export interface Carried {
  findings: Finding[];
  shelved: Finding[];
  asks: Ask[];
  /** Files outside the change that open findings are about. */
  files: Found[];
}

export function allOf(review: Review): Handover {
  return { review, findings: [...review.findings, ...(review.shelved ?? [])], asks: review.asks };
}

/**
 * The open and the dismissed findings and the open asks, placed in the new snapshot; and its own added secrets. Of two
 * reviews that hold a finding the later in the list tells how it stands, unless the other overrules it.
 */
export async function carryOver(earlier: readonly Handover[], to: Destination): Promise<Carried> {
  const holders = new Map<string, Holder & { isShared: boolean }>();
  for (const { review, findings } of earlier) {
    for (const finding of findings) {
      const known = holders.get(finding.origin);
      const stays = known !== undefined && overrules(known, { review, finding });
      holders.set(finding.origin, { ...(stays ? known : { review, finding }), isShared: known !== undefined });
    }
  }

  const placer = new Placer(to);
  const [carried, shelved]: [Finding[], Finding[]] = [[], []];
  for (const { review, finding, isShared } of holders.values()) {
    if (await placer.hasLeft(finding, review)) {
      shelved.push(asShelved(finding));
      continue;
    }
    const placed = await carryFinding(review, finding, placer);
    if (placed) carried.push(placed);
    // A dismissal holds again when its code comes back, and another review's copy must not reopen what is closed.
    else if (finding.dismissal !== null || isShared) shelved.push({ ...finding, votes: [], replies: [] });
  }

  const watched = new Set(carried.filter(isAsleep).slice(-MOST_WATCHED));
  const kept = carried.filter((finding) => !isAsleep(finding) || watched.has(finding));
  const open = earlier.flatMap(({ asks }) => asks.filter(({ state }) => state === "open"));
  const asks = [...new Map(open.map((ask) => [`${ask.peer} ${ask.kind} ${ask.target}`, ask])).values()];
  return {
    findings: withDistinctIds([...kept, ...newSecrets(to.snapshot, kept)]),
    shelved: shelved.slice(-MOST_WATCHED),
    asks: asks.map((ask, index) => ({ ...ask, id: `A${index + 1}`, shard: 0, answers: [] })),
    files: placer.files,
  };
}

export function asShelved(finding: Finding): Finding {
  return { ...finding, claims: finding.claims.map((claim) => ({ ...claim, dormant: true })), votes: [], replies: [] };
}

interface Holder {
  review: Review;
  finding: Finding;
}

/** A fix is made on one copy of the code. A dismissal, a withdrawal or a higher rating speaks of every copy. */
function overrules(holder: Holder, other: Holder): boolean {
  if (other.finding.dismissal !== null) return false;
  if (holder.review.createdAt > other.review.createdAt && isRatedAbove(holder.finding, other.finding)) return true;
  const state = stateOf(holder.finding);
  return state === "dismissed" || (state === "withdrawn" && holder.review.updatedAt > other.review.updatedAt);
}

function newSecrets(snapshot: Snapshot, carried: Finding[]): Finding[] {
  const placeOf = (claim: Claim): string => `${secretKey(claim)}:${claim.citation.anchor?.line}`;
  const known = new Set(
    carried.flatMap(({ claims }) => claims.filter(({ by, state }) => by === "engine" && state === "open").map(placeOf)),
  );
  return secretClaims(snapshot)
    .filter((claim) => !known.has(placeOf(claim)))
    .map((claim) => ({
      id: "",
      origin: `${claim.snapshot}/${placeOf(claim)}`,
      claims: [claim],
      votes: [],
      dismissal: null,
      mark: null,
      settled: true,
      carried: false,
    }));
}

/** A finding keeps its id, unless one before it has that. */
function withDistinctIds(findings: Finding[]): Finding[] {
  let highest = findings.reduce((most, finding) => Math.max(most, findingNumber(finding)), 0);
  const taken = new Set([""]);
  return findings.map((finding) => {
    const id = taken.has(finding.id) ? `F${++highest}` : finding.id;
    taken.add(id);
    return { ...finding, id };
  });
}

async function carryFinding(review: Review, finding: Finding, placer: Placer): Promise<Finding | null> {
  const state = stateOf(finding);
  const placed =
    state === "dismissed" && isRemembered(finding)
      ? await placer.placeRemembered(finding)
      : await placeClaims(review, finding, placer);
  return placed && { ...placed, votes: [], replies: [], settled: true, carried: true };
}

async function placeClaims(review: Review, finding: Finding, placer: Placer): Promise<Finding | null> {
  const state = stateOf(finding);
  const claims: Claim[] = [];
  for (const claim of finding.claims) {
    if (state === "fixed" && claim.state === "fixed" && claim.by !== "engine")
      claims.push(placer.watch({ fixedBy: proofOfFix(finding), ...claim }));
    if (claim.state !== "open") continue;
    const placed = await placer.place(claim, review, state === "open");
    // A minor finding that no quote backs any more has had its round to be confirmed.
    const isSpent = !isVerified(claim) && !isBlocking(review, { ...claim, outsideFocus: false });
    if (state === "dismissed" ? isSameCode(claim, placed) && (await placer.isAtItsSite(placed)) : !isSpent)
      claims.push({ ...placed, dormant: state === "dismissed" });
  }
  if (claims.length === 0) return null;
  if (finding.dismissal === null) return { ...finding, claims, memory: undefined };
  // Its function was not known when it was dismissed, as in a patch. From now on it may be.
  const passages = await placer.passages.of(claims);
  const id = finding.memory?.id ?? finding.origin;
  return { ...finding, claims, memory: { id, kind: "dismissed", reason: finding.dismissal, passages } };
}

export function proofOfFix({ votes }: Finding): Claim["fixedBy"] {
  const proof = votes.findLast(({ vote, citation: { anchor } }) => vote === "fixed" && anchor?.inChange)?.citation;
  return proof && { path: proof.path, quote: proof.quote };
}

/** A new copy of the quoted lines is new code, which nobody has dismissed. */
function isSameCode({ citation: { anchor: was } }: Claim, { state, citation: { anchor: is } }: Claim): boolean {
  const isSame = is?.sha256 === was?.sha256 || (was?.code !== undefined && is?.code === was.code);
  return state === "open" && isSame && (is?.places ?? 0) <= (was?.places ?? 0);
}

export function secretKey({ citation }: Claim): string {
  return `${citation.path}:${citation.anchor?.sha256}`;
}

class Placer {
  readonly files: Found[] = [];
  readonly passages: Passages;
  private readonly quotes: QuoteChecker;
  private readonly entries = new Map<string | null, ManifestEntry>();
  /** The secrets that the change adds and that no earlier finding has been matched with yet. */
  private readonly secrets = new Map<string, Claim[]>();
  private readonly trees = new Map<string, FileDiff | null>();
  private readonly edited = new Map<Review, boolean>();
  private readonly isExcluded: (path: string) => boolean;

  constructor(private readonly to: Destination) {
    this.quotes = new QuoteChecker(to.snapshot.files);
    this.isExcluded = exclusionMatcher(to.exclude ?? []);
    this.passages = new Passages(to.snapshot, to.lookUps);
    for (const entry of to.snapshot.manifest) this.entries.set(entry.oldPath, entry);
    for (const entry of to.snapshot.manifest) this.entries.set(entry.path, entry);
    for (const claim of secretClaims(to.snapshot).reverse()) {
      if (!this.secrets.get(secretKey(claim))?.push(claim)) this.secrets.set(secretKey(claim), [claim]);
    }
  }

  async placeRemembered(finding: Finding): Promise<Finding | null> {
    const placed = await this.passages.place(finding);
    const claims = placed?.claims.map((claim) => ({ ...claim, shard: this.to.shardOf(claim.citation.path) })) ?? [];
    return placed && { ...placed, claims };
  }

  /** A fixed finding opens again when the very code comes back or its fix goes, as after a stash. */
  watch(old: Claim): Claim {
    const { snapshot, shardOf } = this.to;
    const citation = this.quotes.check(old.citation.path, old.citation.quote);
    const isAdded = citation.anchor?.inChange && citation.anchor.side === (old.site?.side ?? "new");
    const isBack =
      citation.anchor !== null &&
      (old.snapshot === snapshot.id || (isAdded && (!isVerified(old) || this.lacks(old.fixedBy))));
    if (!isBack) return { ...old, dormant: true };
    return {
      ...old,
      citation,
      shard: shardOf(citation.path),
      state: "open",
      dormant: false,
      fixedBy: undefined,
      codeChanged: old.snapshot !== snapshot.id,
    };
  }

  /** The file as the change leaves it; null if there is none, or it cannot be read. */
  private async fileAt(path: string): Promise<FileDiff | null> {
    const entry = this.entries.get(path);
    if (entry) return this.to.snapshot.files.findLast((file) => file.path === entry.path) ?? null;
    if (!this.trees.has(path)) {
      const whole = await this.to.lookUps.wholeFile(path);
      this.trees.set(path, "text" in whole ? asUnchanged(path, whole.text) : null);
    }
    return this.trees.get(path) ?? null;
  }

  /** The same lines in another place are other code. */
  async isAtItsSite({ site, citation, outOfScope }: Claim): Promise<boolean> {
    const file = site && !outOfScope && (await this.fileAt(citation.path));
    const now = file && siteOf(file, citation);
    return !site || !now || isSameSite(site, now);
  }

  /** An open finding's code has left with its file, as by a stash. Nothing is fixed, and nothing is here to hold up. */
  async hasLeft(finding: Finding, review: Review): Promise<boolean> {
    if (stateOf(finding) !== "open") return false;
    for (const claim of finding.claims.filter(({ state }) => state === "open")) {
      const { site, dormant } = claim;
      if (!site || (!dormant && this.isUnseen(claim, review)) || (await this.mayHold(claim, site))) return false;
    }
    return true;
  }

  private async mayHold({ citation: { path, quote, anchor }, dormant }: Claim, site: Site): Promise<boolean> {
    const entry = this.entries.get(path);
    // Once a quote has been edited away, its site may be out of date too.
    if (entry && (!dormant || !entry.sent || anchor === null)) return true;
    if (this.mayHide(dormant)) return true;
    const file = await this.fileAt(path);
    const found = file && quoteAt(site, quote, file);
    if (file && isRewritten(site, file)) return true;
    // A removal is undone when its lines are back.
    if (site.side === "old") return found !== "kept";
    const isQuoted = file !== null && new QuoteChecker([file]).check(file.path, quote).anchor !== null;
    return found !== null || isQuoted || this.to.snapshot.files.some((other) => addsPartOf(site, quote, other));
  }

  /** Code can have moved to a file that nobody reads. Once it was seen to be gone, only a new such file is suspect. */
  private mayHide(wasShelved: boolean): boolean {
    const { snapshot, subject } = this.to;
    const hidden = snapshot.manifest.filter(({ reason, unread }) => unread || reason === "excluded");
    return hidden.some(({ change }) => !wasShelved || (change === "added" && subject.paths.length === 0));
  }

  /** A narrower review does not see the code, so it can neither confirm nor clear the finding. */
  private isUnseen({ by, citation, outOfScope }: Claim, review: Review): boolean {
    const { kind } = this.to.subject.target;
    const entry = this.entries.get(citation.path);
    if (entry) return (!entry.sent && by !== "engine") || entry.reason === "excluded";
    const wasInChange = outOfScope || citation.anchor?.inChange === true;
    return wasInChange && kind !== review.subject.target.kind && kind !== "current";
  }

  private lacks(proof: Claim["fixedBy"]): boolean {
    if (proof === undefined || this.entries.get(proof.path)?.sent === false) return false;
    return !this.quotes.check(proof.path, proof.quote).anchor?.inChange;
  }

  private wasEditedSince(review: Review): boolean {
    const { snapshot, subject } = this.to;
    const before = currentSnapshot(review);
    const isSameScope =
      subject.target.kind === review.subject.target.kind && String(subject.paths) === String(review.subject.paths);
    if (isSameScope || snapshot.id === before.id) return snapshot.id !== before.id;
    if (!this.edited.has(review)) {
      const known = new Set(before.manifest.map(({ version }) => version));
      this.edited.set(
        review,
        snapshot.manifest.some(({ version }) => version !== null && !known.has(version)),
      );
    }
    return this.edited.get(review) === true;
  }

  async place(old: Claim, review: Review, showFile: boolean): Promise<Claim> {
    const { snapshot, shardOf } = this.to;
    const { path, quote, anchor } = old.citation;
    const entry = this.entries.get(path);
    // Another focus must not inherit the last one's leniency.
    const outsideFocus = old.outsideFocus && snapshot.focus === review.terms.focus;
    const codeChanged = old.snapshot !== snapshot.id && (old.codeChanged || this.wasEditedSince(review));
    const was = currentSnapshot(review).manifest.find((file) => file.path === path);
    // Where the last review did not show the file, no edit to it is known.
    const isSameFile = !entry?.version || entry.version === was?.version || was?.version === null || old.dormant;
    const fileUnchanged = isSameFile && (!old.codeChanged || old.fileUnchanged === true);
    const shard = shardOf(entry?.path ?? path);
    const { blocksFrom: _, ...said } = old;
    const claim = { ...said, shard, outsideFocus, outOfScope: false, codeChanged, fileUnchanged };

    if (this.isUnseen(old, review) || (old.by !== "engine" && !entry && this.isExcluded(path))) {
      return {
        ...claim,
        outOfScope: true,
        blocksFrom: severityByRule(review, old),
        citation: { ...old.citation, anchor: anchor && { ...anchor, evidence: null } },
      };
    }
    if (old.by === "engine") {
      const still = this.secrets.get(secretKey(old))?.pop();
      return still ?? { ...claim, state: "fixed", citation: gone(old.citation) };
    }

    const citation = entry ? this.quotes.check(path, quote) : await this.checkOutside(old.citation, showFile);
    // Lines that were there, and that the change now removes, are gone.
    const isGone =
      anchor !== null && (citation.anchor === null || (citation.anchor.side === "old" && anchor.side !== "old"));
    if (isGone) return { ...claim, citation: gone(old.citation), codeChanged: old.snapshot !== snapshot.id };
    return { ...claim, citation: citation.anchor ? citation : old.citation };
  }

  private async checkOutside(old: Citation, showFile: boolean): Promise<Citation> {
    const { path, quote } = old;
    const whole = await this.to.lookUps.wholeFile(path);
    if ("declined" in whole) return gone(old);
    const citation = new QuoteChecker(quotableFiles(whole, whole.text, null)).check(path, quote);
    const line = citation.anchor?.line ?? old.anchor?.line ?? 1;
    const excerpt = showFile
      ? await this.to.lookUps.file(`${path}:${Math.max(1, line - LINES_AROUND)}-${line + LINES_AROUND}`)
      : null;
    if (excerpt && !("declined" in excerpt)) this.files.push(excerpt);
    return citation;
  }
}

function gone(citation: Citation): Citation {
  return { ...citation, anchor: null, problem: "the quoted code has changed or is gone" };
}

/** What the work's own last reviews had open, and the new one does not, since the code is back as it was. */
export function goneWithTheirCode(earlier: readonly Review[], { shelved }: Pick<Carried, "shelved">): Gone[] {
  const left = new Set(shelved.filter((finding) => stateOf(finding) === "open").map(({ origin }) => origin));
  const open = earlier.flatMap(({ findings }) => findings).filter((finding) => stateOf(finding) === "open");
  return open
    .filter(({ origin }) => left.delete(origin))
    .map((finding) => ({ id: finding.id, title: leadClaim(finding).title, path: leadClaim(finding).citation.path }));
}
