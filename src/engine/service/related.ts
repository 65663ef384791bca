// Which earlier reviews concern a change. A finding belongs to its code, and not to a branch's name or a folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { breathe } from "../breathe";
import { decodeText, splitLines } from "../bytes";
import { nullIfUserError } from "../errors";
import type { LookUps } from "../evidence/look-ups";
import { allOf, type Handover, secretKey } from "../findings/carry";
import { Overlap } from "../findings/overlap";
import { secretClaims } from "../findings/secrets";
import { quoteAt } from "../findings/site";
import { stateOf } from "../findings/support";
import type { Material } from "../protocols/panel/material";
import type { Finding, Review } from "../review/model";
import { currentSnapshot, isBlocking } from "../review/queries";
import { tracesSought } from "../review/traces";
import type { Capture } from "../subject/capture";
import { LIMITS } from "../subject/limits";
import { knownCommits, type LineOfWork, lineOfWork } from "../subject/line-of-work";
import type { FileDiff, Snapshot, Subject } from "../subject/model";
import { readLimited } from "../subject/read-limited";
import type { Services } from "./host";

export interface Related extends Handover {
  /** The new review goes on with its work, and takes all that is open. Otherwise they only share some code. */
  isContinued: boolean;
  /** Its work has become the new review's, so that nothing more can be added to it. */
  isSuperseded: boolean;
  /** The new change still holds most of it. */
  isContained: boolean;
}

export interface NewChange {
  captured: Capture;
  snapshot: Snapshot;
  head: string | null;
  lookUps: Pick<LookUps, "wholeFile">;
}

interface Situation extends NewChange {
  line: LineOfWork;
  /** By `secretKey`. */
  secrets: Set<string>;
}

/** The one that is most like the new change comes last. Reading them makes no store. */
export async function relatedReviews(services: Services, change: NewChange): Promise<Related[]> {
  if (!services.hasStore) return [];
  const { store } = services;
  const { captured, snapshot, head } = change;
  const line = await lineOfWork(captured, head);
  const now = { ...change, line, secrets: new Set(secretClaims(snapshot).map(secretKey)) };
  const sought = tracesSought(snapshot, [...line.commits, head ?? ""], line.trunk);
  const found: { related: Related; overlap: Overlap }[] = [];
  for (const review of await ofThisRepository(
    captured,
    store.endsWith(sought).map((id) => store.load(id)),
  )) {
    await breathe();
    const overlap = new Overlap(reviewedChange(services, review), snapshot);
    const related = await relate(review, overlap, now);
    if (related) found.push({ related, overlap });
  }
  // The work's own last review has weighed all that was known before it.
  const weighedAt = Math.max(0, ...found.map(({ related }) => (related.isSuperseded ? related.review.createdAt : 0)));
  const likeness = ({ related: { review, isSuperseded }, overlap }: (typeof found)[number]): number => {
    if (!isSuperseded && review.updatedAt < weighedAt) return -1;
    return currentSnapshot(review).id === snapshot.id ? 2 : overlap.likeness;
  };
  return found
    .sort((a, b) => likeness(a) - likeness(b) || a.related.review.updatedAt - b.related.review.updatedAt)
    .map(({ related }) => related);
}

/** A review whose record of the code is damaged still hands on its findings. */
function reviewedChange({ store }: Services, review: Review): Pick<Snapshot, "files" | "manifest"> {
  const { blob, manifest } = currentSnapshot(review);
  try {
    return store.blob<Material>(blob).snapshot;
  } catch (error) {
    return nullIfUserError(error) ?? { files: [], manifest };
  }
}

/** Worktrees, clones and a moved folder are one repository, since they have its commits. */
async function ofThisRepository({ repository, subject }: Capture, reviews: Review[]): Promise<Review[]> {
  const baseOf = (review: Review): string => currentSnapshot(review).base ?? currentSnapshot(review).head ?? "";
  const elsewhere = reviews.filter((review) => review.subject.root !== subject.root).map(baseOf);
  const known = repository && (await knownCommits(repository, [...new Set(elsewhere)].filter(Boolean)));
  return reviews.filter((review) => review.subject.root === subject.root || known?.has(baseOf(review)));
}

async function relate(review: Review, overlap: Overlap, now: Situation): Promise<Related | null> {
  const { snapshot, line, captured } = now;
  const then = currentSnapshot(review);
  const findings = allOf(review).findings.map((finding) => overlap.follow(finding));
  const isContained = then.id === snapshot.id || overlap.containment > 0.5;
  const hasOwnCommits = Boolean(then.head) && then.head !== then.base;
  const isSameCheckout =
    review.subject.root === captured.subject.root && [review.subject, captured.subject].every(isOfCheckout);
  // Uncommitted work goes along with a switch to another branch.
  const hasComeAlong =
    isSameCheckout && !hasOwnCommits && (isContained || (await isStillWorkedOn(review, findings, overlap, now)));
  const isSuperseded = hasComeAlong || isSameLine(review, now);
  if (isSuperseded || isContained || line.commits.has(then.head ?? ""))
    return { review, findings, asks: review.asks, isContinued: true, isSuperseded, isContained };

  const isOfTrunk = isSameCheckout && then.branch !== null && then.branch === line.trunk;
  const shared: Finding[] = [];
  for (const finding of findings) {
    const isSecret = finding.claims.some((claim) => claim.by === "engine" && now.secrets.has(secretKey(claim)));
    if (isSecret || overlap.bringsIn(finding) || (isOfTrunk && (await isBuiltOn(review, finding, now))))
      shared.push(finding);
  }
  return shared.length === 0
    ? null
    : { review, findings: shared, asks: [], isContinued: false, isSuperseded, isContained };
}

function isOfCheckout({ target }: Subject): boolean {
  return target.kind === "current" || target.kind === "staged";
}

/** The same branch, and no later one of its name; without a branch, the same commits or the very same change. */
function isSameLine(review: Review, { captured, snapshot, head, line }: Situation): boolean {
  const then = currentSnapshot(review);
  const { root } = review.subject;
  const isSameFolder = root === captured.subject.root || (root !== null && !existsSync(root));
  if (!isSameFolder || then.branch !== snapshot.branch) return false;
  // An imported review comes to a new clone.
  if (then.branch !== null) return review.imported === true || line.branchSince <= review.createdAt;
  const isDetached = [review.subject, captured.subject].every(isOfCheckout);
  return then.id === snapshot.id || (isDetached && (then.head === head || line.commits.has(then.head ?? "")));
}

/** The change has edited the place of an open finding, or leaves out a file that still has its lines. */
async function isStillWorkedOn(
  review: Review,
  findings: Finding[],
  overlap: Overlap,
  now: Situation,
): Promise<boolean> {
  const { captured, snapshot, line, head } = now;
  const open = findings.filter((finding) => stateOf(finding) === "open");
  if (open.some((finding) => overlap.rewrites(finding))) return true;
  const isNarrow = captured.subject.paths.length > 0 || captured.subject.target.kind === "staged";
  if (!isNarrow || ![head, line.fork].includes(currentSnapshot(review).base)) return false;
  for (const { site, citation } of open.flatMap(({ claims }) => claims)) {
    if (site?.side !== "new" || snapshot.files.some(({ path }) => path === citation.path)) continue;
    const file = join(captured.subject.root ?? "", citation.path);
    const bytes = await readLimited(citation.path, file, LIMITS.fileBytes).catch(nullIfUserError);
    if (bytes && quoteAt(site, citation.quote, asUnchanged(citation.path, decodeText(bytes)))) return true;
  }
  return false;
}

/** A blocking defect was committed to the trunk unfixed, and this work starts from there. */
async function isBuiltOn(review: Review, finding: Finding, { lookUps }: Situation): Promise<boolean> {
  for (const claim of stateOf(finding) === "withdrawn" || stateOf(finding) === "fixed" ? [] : finding.claims) {
    const { site, citation } = claim;
    if (site?.side !== "new" || !isBlocking(review, claim)) continue;
    const file = await lookUps.wholeFile(citation.path);
    if ("text" in file && quoteAt(site, citation.quote, asUnchanged(citation.path, file.text))) return true;
  }
  return false;
}

function asUnchanged(path: string, text: string): FileDiff {
  const hunks = [{ oldStart: 1, newStart: 1, lines: splitLines(text).map((line) => ` ${line}`) }];
  return { path, oldPath: null, change: "modified", header: [], hunks };
}
