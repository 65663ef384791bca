// Which earlier reviews concern a change. A finding belongs to its code, and not to a branch's name or a folder.

import { nullIfUserError } from "../../base/errors";
import { yieldToEventLoop } from "../../base/event-loop";
import type { LookUps } from "../../evidence/look-ups";
import { QuoteChecker } from "../../evidence/quotes";
import { asShelved, type Handover, proofOfFix, secretKey } from "../../findings/carry";
import { isRemembered } from "../../findings/memory";
import { Overlap } from "../../findings/overlap";
import { secretClaims } from "../../findings/secrets";
import { asUnchanged, changeBehind, quoteAt, standsIn } from "../../findings/site";
import { stateOf } from "../../findings/support";
import { tracesOfPaths, tracesSought } from "../../findings/traces";
import { currentSnapshot, isBlocking } from "../../model/queries";
import { reopened } from "../../model/reduce";
import type { Claim, Finding, Review } from "../../model/review";
import type { Snapshot, Subject } from "../../model/subject";
import type { Capture } from "../../subject/capture";
import { isGone, knownCommits, type LineOfWork, lineOfWork, readWorkingFile } from "../../subject/line-of-work";
import type { History, Sources } from "../shared/sources";
import { isUndone } from "../shared/undone";
import type { PromptInput } from "../shared/voting/prompt-input";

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
export async function relatedReviews(sources: Sources, change: NewChange): Promise<Related[]> {
  if (sources.history.isEmpty()) return [];
  const { captured, snapshot, head } = change;
  const line = await lineOfWork(captured, head);
  const now = { ...change, line, secrets: new Set(secretClaims(snapshot).map(secretKey)) };
  const sought = tracesSought(snapshot, [...line.commits, ...line.sources, head ?? ""], line.trunk);
  const found: { related: Related; overlap: Overlap }[] = [];
  for (const review of await ofThisRepository(captured, sources.history.endsWith(sought))) {
    await yieldToEventLoop();
    const overlap = await overlapWith(sources, review, snapshot);
    const related = await relate(review, findingsToday(sources.history, review), overlap, now);
    if (related) found.push({ related, overlap });
  }
  // The work's own last review has weighed all that was known before it.
  const weighedAt = Math.max(0, ...found.map(({ related }) => (related.isSuperseded ? related.review.createdAt : 0)));
  const likeness = ({ related: { review, isSuperseded }, overlap }: (typeof found)[number]): number => {
    if (!isSuperseded && review.updatedAt < weighedAt) return -1;
    return currentSnapshot(review).id === snapshot.id ? 2 : overlap.likeness;
  };
  const sorted = found
    .sort((a, b) => likeness(a) - likeness(b) || a.related.review.updatedAt - b.related.review.updatedAt)
    .map(({ related }) => related);
  return withClosings(sources, withDismissals(sources.history, sorted), now);
}

/** A dismissal that a person has undone, in whichever review, is open again. One that had lapsed stays shelved. */
function findingsToday(history: History, review: Review): Finding[] {
  return [
    ...review.findings.map((finding) => (isUndone(history, finding) ? reopened(finding) : finding)),
    ...(review.shelved ?? []).map((finding) => (isUndone(history, finding) ? asShelved(reopened(finding)) : finding)),
  ];
}

/**
 * A dismissal makes other reviews' open copies of its finding out of date. The work's own copy stays open, since its
 * function may differ: it is closed later, if the dismissal turns out to hold here.
 */
function withDismissals({ memories }: History, related: Related[]): Related[] {
  const nearest = nearestContinued(related);
  const isOwn = (one: Related): boolean => one.isSuperseded || one === nearest;
  const isOpen = (finding: Finding): boolean => stateOf(finding) === "open";
  const ownOpen = new Set(
    related.filter(isOwn).flatMap(({ findings }) => findings.filter(isOpen).map(({ origin }) => origin)),
  );
  const updated = (finding: Finding): Finding[] => {
    if (ownOpen.has(finding.origin)) return isRemembered(finding) ? [] : [finding];
    const dismissed =
      isOpen(finding) &&
      memories.ofOrigin(finding.origin).findLast((copy) => isRemembered(copy) && isSaidAsThen(finding, copy));
    return [dismissed ? { ...dismissed, id: finding.id } : finding];
  };
  return related.map((one) => (isOwn(one) ? one : { ...one, findings: one.findings.flatMap(updated) }));
}

function isSaidAsThen({ claims }: Finding, copy: Finding): boolean {
  return claims.every((claim) =>
    copy.claims.some(({ by, snapshot }) => by === claim.by && snapshot === claim.snapshot),
  );
}

/** A finding that one review left open may have been closed in another, which has nothing else to do with this work. */
async function withClosings({ history }: Sources, related: Related[], now: Situation): Promise<Related[]> {
  const open = related.flatMap(({ findings }) => findings.filter((finding) => stateOf(finding) === "open"));
  if (open.length === 0) return related;
  const paths = open.flatMap(({ claims }) => claims.map(({ citation }) => citation.path));
  const origins = new Set(open.map(({ origin }) => origin));
  const closed = history.endsWith(new Set(tracesOfPaths(paths))).flatMap((review) => {
    const copies = findingsToday(history, review).filter(
      (copy) => origins.has(copy.origin) && stateOf(copy) !== "open" && !isRemembered(copy),
    );
    return copies.map((copy) => ({ copy, at: review.updatedAt }));
  });
  const closing = async (finding: Finding, { updatedAt }: Review): Promise<Finding> => {
    const isUpheld = finding.votes.some(({ vote }) => vote === "uphold");
    for (const { copy, at } of stateOf(finding) === "open" ? closed : []) {
      if (copy.origin !== finding.origin || !isSaidAsThen(finding, copy) || (isUpheld && at < updatedAt)) continue;
      if (copy.dismissal !== null) return { ...finding, dismissal: copy.dismissal, memory: copy.memory };
      if (stateOf(copy) === "withdrawn" || (await hasFixOf(copy, now))) return copy;
    }
    return finding;
  };
  const result: Related[] = [];
  for (const one of related)
    result.push({ ...one, findings: await Promise.all(one.findings.map((finding) => closing(finding, one.review))) });
  return result;
}

/** The code that showed the fix is here, and what the fix took out is not. */
async function hasFixOf(fixed: Finding, { lookUps }: Situation): Promise<boolean> {
  const has = async ({ path, quote }: NonNullable<Claim["fixedBy"]>): Promise<boolean> => {
    const file = await lookUps.wholeFile(path);
    return "text" in file && new QuoteChecker([asUnchanged(path, file.text)]).check(path, quote).anchor !== null;
  };
  for (const { citation, fixedBy = proofOfFix(fixed) } of fixed.claims.filter(({ state }) => state === "fixed")) {
    if (!fixedBy || !(await has(fixedBy)) || (citation.anchor === null && (await has(citation)))) return false;
  }
  return true;
}

/** A review whose record of the code is damaged still hands on its findings. */
async function overlapWith({ history }: Sources, review: Review, snapshot: Snapshot): Promise<Overlap> {
  const { blob, manifest } = currentSnapshot(review);
  try {
    return await Overlap.of(history.blob<PromptInput>(blob).snapshot, snapshot);
  } catch (error) {
    return nullIfUserError(error) ?? Overlap.of({ files: [], manifest }, snapshot);
  }
}

/** Worktrees, clones and a moved folder are one repository, since they have its commits. */
async function ofThisRepository({ repository, subject }: Capture, reviews: Review[]): Promise<Review[]> {
  const baseOf = (review: Review): string => currentSnapshot(review).base ?? currentSnapshot(review).head ?? "";
  const elsewhere = reviews.filter((review) => review.subject.root !== subject.root).map(baseOf);
  const known = repository && (await knownCommits(repository, [...new Set(elsewhere)].filter(Boolean)));
  return reviews.filter((review) => review.subject.root === subject.root || known?.has(baseOf(review)));
}

async function relate(review: Review, held: Finding[], overlap: Overlap, now: Situation): Promise<Related | null> {
  const { snapshot, line, captured } = now;
  const then = currentSnapshot(review);
  const findings = held.map((finding) =>
    overlap.follow(
      finding,
      review.shelved?.some(({ origin }) => origin === finding.origin),
    ),
  );
  const isContained = then.id === snapshot.id || overlap.containment > 0.5;
  const hasOwnCommits = Boolean(then.head) && then.head !== then.base;
  const isSameCheckout =
    review.subject.root === captured.subject.root && [review.subject, captured.subject].every(isOfCheckout);
  // Uncommitted work goes along with a switch to another branch.
  const hasComeAlong =
    isSameCheckout && !hasOwnCommits && (isContained || (await isStillWorkedOn(review, findings, overlap, now)));
  const isSuperseded = hasComeAlong || isSameLine(review, now);
  const isLoneCommit = [review.subject, captured.subject].every(({ target }) => target.kind === "commit");
  const hasItsCommits = (isLoneCommit ? line.replaced : line.commits).has(then.head ?? "");
  const isEarlierPart = isContained && !isSuperseded && !hasItsCommits && (await isBefore(review, now));
  if (isSuperseded || hasItsCommits || (isContained && !isEarlierPart))
    return { review, findings, asks: review.asks, isContinued: true, isSuperseded, isContained };

  const isRevised = isEarlierPart || line.sources.has(then.head ?? "");
  const concerns = async (finding: Finding): Promise<boolean> => {
    if (finding.claims.some((claim) => claim.by === "engine" && now.secrets.has(secretKey(claim)))) return true;
    if (overlap.bringsIn(finding) || (finding.dismissal !== null && overlap.shows(finding))) return true;
    if (stateOf(finding) !== "open") return false;
    if (isEarlierPart && finding.claims.some(({ by, site }) => by !== "engine" && !site)) return true;
    if (overlap.replaces(finding) && (isRevised || (await wasLeftUncommitted(review, finding, now)))) return true;
    const blocking = finding.claims.filter((claim) => claim.state === "open" && isBlocking(review, claim));
    if (overlap.takesOut({ ...finding, claims: blocking })) return true;
    return isOfCheckout(captured.subject) && isBuiltOn(blocking, now);
  };
  const shared: Finding[] = [];
  for (const finding of findings) if (await concerns(finding)) shared.push(finding);
  if (isEarlierPart)
    return { review, findings: shared, asks: review.asks, isContinued: true, isSuperseded, isContained };
  return shared.length === 0
    ? null
    : { review, findings: shared, asks: [], isContinued: false, isSuperseded, isContained };
}

/** The commits under review came before the last one that the earlier review had. */
async function isBefore(review: Review, { captured: { repository, subject }, head }: Situation): Promise<boolean> {
  const later = currentSnapshot(review).head;
  if (!repository || !head || !later || later === head || isOfCheckout(subject)) return false;
  return (await repository.ask(["merge-base", head, later])) === head;
}

/** The finding's lines were in no commit of their branch, then or since, and this work comes from the same folder. */
async function wasLeftUncommitted(review: Review, { claims }: Finding, { captured }: Situation): Promise<boolean> {
  const { repository, subject, base } = captured;
  const { head, branch } = currentSnapshot(review);
  if (!repository || !head || review.subject.root !== subject.root || !isOfCheckout(review.subject)) return false;
  if (!isOfCheckout(subject) && base !== head) return false;
  for (const { site, citation } of claims) {
    if (!site) continue;
    const [changed, quote] = changeBehind(site, citation.quote);
    const isIn = async (commit: string): Promise<boolean> => {
      const text = await repository.ask(["cat-file", "blob", `${commit}:${citation.path}`]);
      return standsIn(changed, quote, asUnchanged(citation.path, text ?? "")) === (changed.side === "new");
    };
    if (!(await isIn(head)) && !(branch !== null && (await isIn(`refs/heads/${branch}`)))) return true;
  }
  return false;
}

function isOfCheckout({ target }: Subject): boolean {
  return target.kind === "current" || target.kind === "staged";
}

/** The same branch, and no later one of its name; without a branch, the same commits or the very same change. */
function isSameLine(review: Review, { captured, snapshot, head, line }: Situation): boolean {
  const then = currentSnapshot(review);
  const { root } = review.subject;
  const isSameFolder = root === captured.subject.root || (root !== null && isGone(root));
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
    if (site?.side !== "new" || site.beside || snapshot.files.some(({ path }) => path === citation.path)) continue;
    const text = await readWorkingFile(captured.subject.root ?? "", citation.path);
    if (text !== null && quoteAt(site, citation.quote, asUnchanged(citation.path, text))) return true;
  }
  return false;
}

/** A blocking defect was committed or merged unfixed, and this work starts from there. */
async function isBuiltOn(blocking: Claim[], { lookUps }: Situation): Promise<boolean> {
  for (const { site, citation } of blocking) {
    if (!site || (site.beside ?? site).side !== "new") continue;
    const whole = await lookUps.wholeFile(citation.path);
    const file = "text" in whole && asUnchanged(citation.path, whole.text);
    if (file && standsIn(site, citation.quote, file) && standsIn(...changeBehind(site, citation.quote), file))
      return true;
  }
  return false;
}

/** Of the reviews that the new one continues, the one that is most like it. */
export function nearestContinued(related: readonly Related[]): Related | undefined {
  return related.findLast(({ isContinued }) => isContinued);
}
