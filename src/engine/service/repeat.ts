// What a question gets that has been asked before.
import type { Material } from "../protocols/panel/material";
import type { Review, Terms } from "../review/model";
import { currentSnapshot, isBlocking, openClaims } from "../review/queries";
import type { Subject } from "../subject/model";
import { hasSpecChanged } from "./against-spec";
import type { Services } from "./host";
import { isOverruled } from "./objection-since";
import type { ReviewRequest } from "./request";

interface Question {
  subject: Subject;
  snapshot: string;
  base: string | null;
  task: string | null;
  terms: Terms;
  fingerprintWith(task: string | null, terms: Terms): string;
  /** What a new review would start with, and those whose place it would take. */
  carried: Pick<Review, "findings" | "asks">;
  superseded: readonly Review[];
}

/** The review to go on with, or else the one whose verdict stands, if any. The nearest of `related` comes last. */
export async function repeatOf(
  services: Services,
  { byAgent, noSecondDraw }: ReviewRequest,
  related: readonly Review[],
  question: Question,
): Promise<{ resume: string } | { storedAnswer: string | null }> {
  const { subject, snapshot, base, task, terms, fingerprintWith, carried, superseded } = question;
  const same = related.findLast(
    (review) =>
      isAbout(review, snapshot, base) &&
      review.subject.root === subject.root &&
      (superseded.includes(review) || review.subject.target.kind === subject.target.kind) &&
      (services.store.leases.isHeld(review.id) || knowsOf(review, carried)),
  );
  // An agent gets no second draw on the same code, nor a second ceiling for it, by other words or under another name.
  const asked = byAgent || noSecondDraw ? same : undefined;
  const isNewSpec = terms.spec !== undefined && terms.spec.identity !== asked?.terms.spec?.identity;
  if (asked && !isNewSpec) {
    const author = asked.terms.author ?? terms.author;
    if (isWorthResuming(asked, fingerprintWith(taskOf(services, asked), { ...terms, author })))
      return { resume: asked.id };
  }
  const stands = asked?.decision?.verdict === "changes_requested" && !(await hasSpecChanged(services, asked));
  const isAnswer =
    same &&
    hasOwnVerdict(same) &&
    !isOverruled(services.store, same) &&
    (stands || same.fingerprint === fingerprintWith(task, terms));
  return { storedAnswer: isAnswer ? same.id : null };
}

/** No other review has opened or closed anything on this code since. */
function knowsOf(review: Review, carried: Question["carried"]): boolean {
  const blocking = ({ findings }: Pick<Review, "findings">): string =>
    findings
      .filter((finding) => openClaims({ findings: [finding] }).some((claim) => isBlocking(review, claim)))
      .map(({ origin }) => origin)
      .sort()
      .join();
  const asksOpen = ({ asks }: Pick<Review, "asks">): boolean => asks.some(({ state }) => state === "open");
  return blocking(review) === blocking(carried) && asksOpen(review) === asksOpen(carried);
}

/** An objection that no peer has looked at in this snapshot is only inherited. */
function hasOwnVerdict({ decision, calls, stop }: Review): boolean {
  const wasAsked = calls.some(({ result }) => result?.problem === null) && stop?.kind !== "cancelled";
  return wasAsked && (decision?.verdict ?? "undecided") !== "undecided";
}

function isAbout(review: Review, snapshot: string, base: string | null): boolean {
  return currentSnapshot(review).id === snapshot && currentSnapshot(review).base === base;
}

function taskOf({ store }: Services, review: Review): string | null {
  return store.blob<Material>(currentSnapshot(review).blob).snapshot.task;
}

/** It has not come to a verdict of its own, and the same peers would be asked, or its ceiling stopped it. */
function isWorthResuming({ decision, stop, fingerprint, turns }: Review, asked: string): boolean {
  const lacksMoney = stop?.kind === "budget" || turns.some(({ endings }) => endings.at(-1)?.kind === "budget");
  const isOpen = decision === null || stop !== null || decision.verdict === "undecided";
  return lacksMoney || (isOpen && (fingerprint === asked || decision === null));
}
