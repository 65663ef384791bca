// What a review takes over from the earlier ones on its branch.

import { type Found, quotableFiles } from "../evidence/items";
import type { LookUps } from "../evidence/look-ups";
import { QuoteChecker } from "../evidence/quotes";
import type { Ask, Citation, Claim, Finding, Review } from "../review/model";
import { currentSnapshot, findingNumber, isBlocking, isVerified } from "../review/queries";
import type { Snapshot, Subject } from "../subject/model";
import { secretClaims } from "./secrets";
import { isAsleep, stateOf } from "./support";

const LINES_AROUND = 60;
/** Fixed findings whose code is looked out for. */
const MOST_WATCHED = 100;

export interface Destination {
  snapshot: Snapshot;
  subject: Subject;
  shardOf(path: string): number;
  lookUps: Pick<LookUps, "file" | "wholeFile">;
}

export interface Carried {
  findings: Finding[];
  asks: Ask[];
  /** Files outside the change that open findings are about. */
  files: Found[];
}

/** The open and the dismissed findings and the open asks, placed in the new snapshot; and its own added secrets. */
export async function carryOver(earlier: readonly Review[], to: Destination): Promise<Carried> {
  const placer = new Placer(to);
  const byOrigin = new Map<string, Finding>();
  for (const review of earlier) {
    for (const finding of review.findings) {
      // Two reviews that ran side by side can both hold a finding.
      if (byOrigin.get(finding.origin)?.dismissal) continue;
      const carried = await carryFinding(review, finding, placer);
      if (carried) byOrigin.set(finding.origin, carried);
    }
  }

  const watched = new Set([...byOrigin.values()].filter(isAsleep).slice(-MOST_WATCHED));
  const kept = [...byOrigin.values()].filter((finding) => !isAsleep(finding) || watched.has(finding));
  const isKnown = (secret: Claim): boolean =>
    kept.some(({ claims }) =>
      claims.some(
        (claim) =>
          claim.state === "open" &&
          isSameSecret(claim, secret) &&
          claim.citation.anchor?.line === secret.citation.anchor?.line,
      ),
    );
  const secrets = secretClaims(to.snapshot)
    .filter((claim) => !isKnown(claim))
    .map(
      (claim): Finding => ({
        id: "",
        origin: `${claim.snapshot}/${claim.citation.path}:${claim.citation.anchor?.line}`,
        claims: [claim],
        votes: [],
        dismissal: null,
        mark: null,
        settled: true,
        carried: false,
      }),
    );
  let highest = Math.max(0, ...kept.map(findingNumber));
  const findings = [...kept, ...secrets].map((finding, index, all) => {
    const isFree = finding.id !== "" && all.findIndex(({ id }) => id === finding.id) === index;
    return isFree ? finding : { ...finding, id: `F${++highest}` };
  });

  const open = earlier.flatMap(({ asks }) => asks.filter(({ state }) => state === "open"));
  const asks = [...new Map(open.map((ask) => [`${ask.peer} ${ask.kind} ${ask.target}`, ask])).values()];
  return {
    findings,
    asks: asks.map((ask, index) => ({ ...ask, id: `A${index + 1}`, shard: 0, answers: [] })),
    files: placer.files,
  };
}

async function carryFinding(review: Review, finding: Finding, placer: Placer): Promise<Finding | null> {
  const state = stateOf(finding);
  const claims: Claim[] = [];
  for (const claim of finding.claims) {
    if (state === "fixed" && claim.state === "fixed" && claim.by !== "engine") claims.push(placer.watch(claim));
    if (claim.state !== "open") continue;
    const placed = await placer.place(claim, review, state === "open");
    // A minor finding that no quote backs any more has had its round to be confirmed.
    const isSpent = !isVerified(claim) && !isBlocking(review, { ...claim, outsideFocus: false });
    if (state === "dismissed" ? isSameCode(claim, placed) : !isSpent)
      claims.push({ ...placed, dormant: state === "dismissed" });
  }
  return claims.length === 0 ? null : { ...finding, claims, votes: [], replies: [], settled: true, carried: true };
}

/** A new copy of the quoted lines is new code, which nobody has dismissed. */
function isSameCode({ citation: { anchor: was } }: Claim, { state, citation: { anchor: is } }: Claim): boolean {
  return state === "open" && is?.sha256 === was?.sha256 && (is?.places ?? 0) <= (was?.places ?? 0);
}

function isSameSecret({ by, citation: a }: Claim, { citation: b }: Claim): boolean {
  return by === "engine" && a.path === b.path && a.anchor?.sha256 === b.anchor?.sha256;
}

class Placer {
  readonly files: Found[] = [];
  private readonly quotes: QuoteChecker;

  constructor(private readonly to: Destination) {
    this.quotes = new QuoteChecker(to.snapshot.files);
  }

  /** A fixed finding opens again when the very code comes back, as after a stash or a review of only what was staged. */
  watch(old: Claim): Claim {
    const { snapshot, shardOf } = this.to;
    const citation = this.quotes.check(old.citation.path, old.citation.quote);
    const isBack =
      citation.anchor !== null &&
      (old.snapshot === snapshot.id ||
        (!isVerified(old) && citation.anchor.inChange && citation.anchor.side === "new"));
    if (!isBack) return { ...old, dormant: true };
    return {
      ...old,
      citation,
      shard: shardOf(citation.path),
      state: "open",
      dormant: false,
      codeChanged: old.snapshot !== snapshot.id,
    };
  }

  private wasEditedSince(review: Review): boolean {
    const { snapshot, subject } = this.to;
    const before = currentSnapshot(review);
    const isSameScope =
      subject.target.kind === review.subject.target.kind && String(subject.paths) === String(review.subject.paths);
    const known = new Set(before.manifest.map(({ version }) => version));
    return isSameScope
      ? snapshot.id !== before.id
      : snapshot.manifest.some(({ version }) => version !== null && !known.has(version));
  }

  async place(old: Claim, review: Review, showFile: boolean): Promise<Claim> {
    const {
      snapshot,
      subject: { target },
      shardOf,
    } = this.to;
    const { path, quote, anchor } = old.citation;
    const entry = snapshot.manifest.find((file) => file.path === path || file.oldPath === path);
    // Another focus must not inherit the last one's leniency.
    const outsideFocus = old.outsideFocus && snapshot.focus === review.terms.focus;
    const codeChanged = old.snapshot !== snapshot.id && (old.codeChanged || this.wasEditedSince(review));
    const claim = { ...old, shard: shardOf(entry?.path ?? path), outsideFocus, outOfScope: false, codeChanged };

    // A narrower review does not see the code, so it can neither confirm nor clear the finding.
    const wasInChange = old.outOfScope || anchor?.inChange === true;
    const isUnseen = entry
      ? !entry.sent && old.by !== "engine"
      : wasInChange && target.kind !== review.subject.target.kind && target.kind !== "current";
    if (isUnseen || entry?.reason === "excluded") {
      return {
        ...claim,
        outOfScope: true,
        citation: { ...old.citation, anchor: anchor && { ...anchor, evidence: null } },
      };
    }
    if (old.by === "engine") {
      const still = secretClaims(snapshot).find((secret) => isSameSecret(old, secret));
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
