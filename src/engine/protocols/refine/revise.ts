import { listed } from "../../base/format";
import { quotesIn } from "../../evidence/quotes";
import type { PeerId } from "../../model/catalog";
import type { ReviewEvent } from "../../model/events";
import { invalidReply, type Problem } from "../../model/problem";
import type { Prompt } from "../../model/prompt";
import { currentSnapshot, openClaims } from "../../model/queries";
import type { Review } from "../../model/review";
import { seatOf } from "../../model/seat";
import { applyEdits, type Edit, touchesMask, whyNotEdit, withLineFeeds } from "../../subject/document/edits";
import { LIMITS } from "../../subject/limits";
import { hasMask } from "../../subject/secrets/mask";
import type { Reaction } from "../shared/run";
import { inventedIn, looksLikeReview } from "./invention";
import { briefOf, evidenceForWriter } from "./progress";
import { parseRevision, type Revising, type RevisionReply, revisionPrompt, type Subject } from "./prompts";
import { WRITING } from "./state";
import {
  type RefineContext,
  refineInputFor,
  refineInputOf,
  refineStateOf,
  replacement,
  roomForRevision,
} from "./versions";

/** The refusals that a session tells apart. */
export type RevisionFlaw = "empty" | "review" | "invented";

const EMPTY = { refused: "The revision is empty.", flaw: "empty" } as const;

export function revisingOf(review: Review, subject: Subject, textOf: (hash: string) => string): Revising {
  return {
    ...subject,
    mode: refineStateOf(review).mode,
    focus: review.terms.focus,
    findings: openClaims(review),
    asks: review.asks.filter(({ state }) => state === "open"),
    evidence: evidenceForWriter(review).map((item) => ({ item, text: textOf(item.sha256) })),
  };
}

export function promptToRevise({ run }: RefineContext): Prompt {
  return revisionPrompt(
    revisingOf(run.review, refineInputOf(run.blobs, run.review).subject, (hash) => run.blobs.text(hash)),
  );
}

/** The edits and the text that a reply makes, or why it is refused. `handedIn` is the text before any revision. Pure. */
export function checkRevision(
  reply: RevisionReply,
  revising: Revising,
  handedIn = "",
): { edits: Edit[]; text: string } | { refused: string; flaw?: RevisionFlaw } {
  const { text: before, path, task, mode, focus, evidence } = revising;
  const whole =
    reply.text === null || (reply.text === "" && reply.edits.length > 0) ? null : withLineFeeds(reply.text).trim();
  if (whole === "" || (whole === null && before === "")) return EMPTY;
  if (whole !== null && reply.edits.length > 0) return { refused: 'Give either "edits" or "text", and not both.' };
  if (whole !== null && whole !== before.trim() && hasMask(before))
    return { refused: "The text holds a masked secret, so change it by edits." };
  const edits =
    whole === null ? reply.edits : whole === before.trim() ? [] : [{ quote: before.trim(), replacement: whole }];

  let text = before;
  for (const edit of edits) {
    const refused = touchesMask(text, edit) ? "an edit touches a masked secret" : whyNotEdit(edit);
    const edited =
      refused !== null ? { refused } : before === "" ? { text: edit.replacement } : applyEdits(text, [edit]);
    if ("refused" in edited) return { refused: `The revision is refused: ${edited.refused}.` };
    text = edited.text;
  }
  if (text.trim() === "") return EMPTY;
  if (Buffer.byteLength(text) > Math.max(LIMITS.documentBytes, Buffer.byteLength(before)))
    return { refused: "The revision is too long." };
  if (mode !== "review" && looksLikeReview(text) && !looksLikeReview(before))
    return { refused: "That is a review, where the text itself is due.", flaw: "review" };
  const invented = inventedIn(text, [task, focus ?? "", before, handedIn, ...evidence.map((piece) => piece.text)]);
  if (invented.length > 0)
    return {
      refused: `The revision invents evidence: ${listed(invented.map((words) => JSON.stringify(words)))}.`,
      flaw: "invented",
    };
  if (text.trimEnd() !== before.trimEnd()) return { edits, text };
  // Leaving it as it is must show that it was read.
  const isRead = whole !== null || quotesIn([{ path, text }]).check(path, reply.quote).anchor !== null;
  return isRead
    ? { edits: [], text: before }
    : { refused: 'To leave the text as it is, copy a passage of it into "quote".' };
}

/** One peer's go at the text, corrected once. Returns whether it gave something that counts. */
export async function revise(context: RefineContext, peer: PeerId, round: number): Promise<boolean> {
  const { run, seats } = context;
  const { subject } = refineInputOf(run.blobs, run.review);
  const revising = revisingOf(run.review, subject, (hash) => run.blobs.text(hash));
  const current = currentSnapshot(run.review);
  const key = { snapshot: current.id, round, peer, shard: WRITING };
  const { revisions, since } = refineStateOf(run.review);
  const handedIn = refineInputOf(run.blobs, run.review, revisions[since.revisions]?.snapshot).subject.text;
  const brief = briefOf(run.review);
  let made = null as (RevisionReply & { result: string }) | null;
  let invalid = null as Problem | null;
  const read = (raw: string): Reaction => {
    const parsed = parseRevision(raw);
    const checked: ReturnType<typeof checkRevision> =
      "unreadable" in parsed ? { refused: parsed.unreadable } : checkRevision(parsed.reply, revising, handedIn);
    const flaws = "refused" in checked ? [checked.refused] : [];
    invalid = invalidReply(flaws, "refused" in checked ? checked.flaw : undefined);
    if ("reply" in parsed && "edits" in checked) made = { ...parsed.reply, edits: checked.edits, result: checked.text };
    return { flaws };
  };
  const { failure } = await run.turn({ key, seat: seatOf(context, key), prompt: () => revisionPrompt(revising), read });

  const problem = failure ?? invalid;
  const ended: ReviewEvent = { type: "turn_ended", turn: key, problem };
  if (problem !== null || made === null) {
    run.record(ended);
    return false;
  }
  const { note, edits, result, rebuttals } = made;
  const evidenceBytes = revising.evidence.reduce((sum, { item }) => sum + item.bytes, 0);
  const replace = await replacement(
    run.review,
    refineInputFor({ ...subject, text: result }, roomForRevision(seats, subject.task, evidenceBytes), current),
  );
  const reasons = new Map(rebuttals.map(({ finding, reason }) => [finding.trim().toUpperCase(), reason.trim()]));
  const replies = [...reasons].flatMap(([finding, reason]): ReviewEvent[] =>
    reason !== "" && brief.includes(finding)
      ? [{ type: "finding_replied", finding, by: "lead", text: reason.slice(0, LIMITS.reasonChars).toWellFormed() }]
      : [],
  );
  const revision = { by: peer, round, snapshot: current.id, brief, note, edits };
  run.recordWith(() => [ended, ...replace(run.blobs), ...replies, { type: "text_revised", revision }]);
  return true;
}
