// What a question gets that has been asked before.

import {
  currentSnapshot,
  hasPaidReply,
  isBlocking,
  isOfSamePlace,
  openClaims,
  wasLeftUnfinished,
} from "../../model/queries";
import type { Review, Terms } from "../../model/review";
import type { Subject } from "../../model/subject";
import { hasSpecChanged } from "../shared/change/against-spec";
import type { Repeat } from "../shared/protocol";
import type { ChangeRequest } from "../shared/request";
import type { History, Sources } from "../shared/sources";
import { isUndone } from "../shared/undone";
import type { PromptInput } from "../shared/voting/prompt-input";
import { isOverruled } from "./objection-since";
import { type Demands, meetsDemands } from "./standing-approval";

interface Question {
  subject: Subject;
  base: string | null;
  demands: Demands;
  /** Of its checks, unmasked. */
  commands: string[];
  fingerprintWith(task: string | null, terms: Terms): string;
  /** What a new review would start with, and those whose place it would take. */
  carried: Pick<Review, "findings" | "asks">;
  superseded: readonly Review[];
}

type Answer = Repeat | { storedAnswer: string | null };

/** The review to go on with, or else the one whose verdict stands, if any. The nearest of `related` comes last. */
export async function repeatOf(
  sources: Sources,
  request: ChangeRequest,
  related: readonly Review[],
  question: Question,
): Promise<Answer> {
  const { history } = sources;
  const same = related.filter((review) => isAbout(review, question));
  const alike = same.filter((review) => history.isRunning(review.id) || knowsOf(history, review, question.carried));
  const answer = await sameAnswer(sources, request, alike, question);
  if ("resume" in answer || answer.storedAnswer !== null) return answer;
  return { storedAnswer: standingApproval(history, same, question)?.id ?? null };
}

/** The latest approval that serves the question, if nothing but approvals has come after it. */
function standingApproval(history: History, same: readonly Review[], question: Question): Review | undefined {
  const { subject, demands, carried, superseded } = question;
  const all = new Map(same.map((review) => [review.id, review]));
  // A later review of the same code, with a focus say, has taken the place of the one before it.
  for (const { continues } of all.values()) {
    for (const earlier of continues.flatMap((id) => (all.has(id) ? [] : (history.review(id) ?? []))))
      if (isAbout(earlier, question)) all.set(earlier.id, earlier);
  }
  for (const review of [...all.values()].sort((a, b) => b.createdAt - a.createdAt)) {
    if (review.decision?.verdict !== "approved" || !knowsOf(history, review, carried)) return undefined;
    const isInPlace = same.includes(review) && isOfSamePlace(review, subject, superseded);
    // Checks are run again, in the review itself and in its folder.
    const isAtHand =
      demands.checks.length === 0
        ? isInPlace || mayBeCopied(review, subject)
        : same.includes(review) &&
          review.subject.root === subject.root &&
          String(review.subject.paths) === String(subject.paths);
    if (isAtHand && hasOwnVerdict(review) && !isOverruled(history, review) && meetsDemands(history, review, demands))
      return review;
  }
  return undefined;
}

/** The answer that this very question has had. */
async function sameAnswer(
  sources: Sources,
  request: ChangeRequest,
  alike: readonly Review[],
  question: Question,
): Promise<Answer> {
  const { subject, superseded } = question;
  const isRunning = ({ id }: Review): boolean => sources.history.isRunning(id);
  const own = alike.findLast((review) => isOfSamePlace(review, subject, superseded));
  const repeat = await repeatFrom(sources, request, own, question);
  const other = alike
    .filter((review) => !isOfSamePlace(review, subject, superseded) && mayBeCopied(review, subject))
    .filter((review) => !isRunning(review) && hasOwnVerdict(review))
    .sort((a, b) => a.createdAt - b.createdAt)
    .at(-1);
  if (other === undefined || (own && isRunning(own))) return repeat;
  const isUnanswered = "storedAnswer" in repeat && repeat.storedAnswer === null;
  // Of two that disagree, the later has the say.
  const hasTheSay =
    own && own.decision?.verdict !== other.decision?.verdict ? other.createdAt > own.createdAt : isUnanswered;
  // An old result of a check proves nothing, so an approval that rests on one is not copied.
  const restsOnChecks = other.decision?.verdict === "approved" && other.checks.length > 0;
  if (!hasTheSay || restsOnChecks) return repeat;
  return (await answers(sources, request, other, question)) ? { storedAnswer: other.id } : repeat;
}

async function repeatFrom(
  sources: Sources,
  request: ChangeRequest,
  same: Review | undefined,
  question: Question,
): Promise<Answer> {
  const { byAgent, noSecondDraw } = request;
  const {
    demands: { terms, snapshot },
    commands,
    fingerprintWith,
  } = question;
  // An agent gets no second draw on the same code, nor a second ceiling for it, by other words or under another name.
  const asked = byAgent || noSecondDraw ? same : undefined;
  const isNewSpec = terms.spec !== undefined && terms.spec.identity !== asked?.terms.spec?.identity;
  if (asked && !isNewSpec) {
    const author = asked.terms.author ?? terms.author;
    if (isWorthResuming(asked, fingerprintWith(taskOf(sources, asked), { ...terms, author })))
      return { resume: asked.id };
  }
  const isCutShort = same && !same.imported && !sources.history.isRunning(same.id) && wasLeftUnfinished(same);
  if (isCutShort && hasPaidReply(same) && same.fingerprint === fingerprintWith(snapshot.task, terms))
    return { resume: same.id, checks: commands };
  return { storedAnswer: same && (await answers(sources, request, same, question)) ? same.id : null };
}

async function answers(
  sources: Sources,
  { byAgent, noSecondDraw }: ChangeRequest,
  review: Review,
  { demands: { snapshot, terms }, fingerprintWith }: Question,
): Promise<boolean> {
  if (!hasOwnVerdict(review) || isOverruled(sources.history, review)) return false;
  if (review.fingerprint === fingerprintWith(snapshot.task, terms)) return true;
  const stands = (byAgent || noSecondDraw) && review.decision?.verdict === "changes_requested";
  return stands === true && !(await hasSpecChanged(sources, review));
}

/** No other review has opened or closed anything on this code since. */
function knowsOf(history: History, review: Review, carried: Question["carried"]): boolean {
  if (review.findings.some((finding) => isUndone(history, finding))) return false;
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
function hasOwnVerdict(review: Review): boolean {
  const wasAsked = hasPaidReply(review) && review.stop?.kind !== "cancelled";
  return wasAsked && (review.decision?.verdict ?? "undecided") !== "undecided";
}

function isAbout(review: Review, { demands, base }: Question): boolean {
  return currentSnapshot(review).id === demands.snapshot.id && currentSnapshot(review).base === base;
}

function taskOf({ history }: Sources, review: Review): string | null {
  return history.blob<PromptInput>(currentSnapshot(review).blob).snapshot.task;
}

/** It has not come to a verdict of its own, and the same peers would be asked, or its ceiling stopped it. */
function isWorthResuming({ decision, stop, fingerprint, turns }: Review, asked: string): boolean {
  const lacksMoney = stop?.kind === "budget" || turns.some(({ endings }) => endings.at(-1)?.kind === "budget");
  const isOpen = decision === null || stop !== null || decision.verdict === "undecided";
  return lacksMoney || (isOpen && (fingerprint === asked || decision === null));
}

/** A patch shows less than git does. Checks and a spec belong to their folder. */
function mayBeCopied({ subject: from, imported, checks, terms }: Review, to: Subject): boolean {
  const isBound = checks.length > 0 || terms.spec !== undefined;
  return !imported && from.target.kind !== "patch" && to.target.kind !== "patch" && (from.root === to.root || !isBound);
}
