import { quotesIn } from "../../document/draft";
import { applyEdits, type Edit, touchesMask, whyNotEdit, withLineFeeds } from "../../document/edits";
import type { PeerId } from "../../peers/catalog";
import type { Prompt } from "../../peers/peer";
import { parseRevision, type Revising, type RevisionReply, revisionPrompt, type Subject } from "../../prompts/draft";
import { WRITING } from "../../review/drafting";
import type { ReviewEvent } from "../../review/events";
import type { Review } from "../../review/model";
import { currentSnapshot, openClaims } from "../../review/queries";
import { LIMITS } from "../../subject/limits";
import { hasMask } from "../../subject/secrets/mask";
import { listed } from "../../wording";
import { converse, invalidReply } from "../converse";
import { inventedIn, looksLikeReview } from "./invention";
import { type DraftContext, draftingOf, materialFor, materialOf, replacement, roomForRevision } from "./material";
import { briefOf, evidenceForWriter } from "./progress";

/** How a refused revision's flaw begins, so that a front end can tell the kinds apart. */
export const REFUSALS = {
  empty: "The revision is empty",
  review: "That is a review",
  invented: "The revision invents evidence",
} as const;

export function revisingOf(review: Review, subject: Subject, textOf: (hash: string) => string): Revising {
  return {
    ...subject,
    mode: draftingOf(review).mode,
    focus: review.terms.focus,
    findings: openClaims(review),
    asks: review.asks.filter(({ state }) => state === "open"),
    evidence: evidenceForWriter(review).map((item) => ({ item, text: textOf(item.sha256) })),
  };
}

export function promptToRevise({ run }: DraftContext): Prompt {
  return revisionPrompt(
    revisingOf(run.review, materialOf(run.store, run.review).subject, (hash) => run.store.text(hash)),
  );
}

/** The edits and the text that a reply makes, or why it is refused. `handedIn` is the text before any revision. Pure. */
export function checkRevision(
  reply: RevisionReply,
  revising: Revising,
  handedIn = "",
): { edits: Edit[]; text: string } | { refused: string } {
  const { text: before, path, task, mode, focus, evidence } = revising;
  const whole =
    reply.text === null || (reply.text === "" && reply.edits.length > 0) ? null : withLineFeeds(reply.text).trim();
  if (whole === "" || (whole === null && before === "")) return { refused: `${REFUSALS.empty}.` };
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
  if (text.trim() === "") return { refused: `${REFUSALS.empty}.` };
  if (Buffer.byteLength(text) > Math.max(LIMITS.documentBytes, Buffer.byteLength(before)))
    return { refused: "The revision is too long." };
  if (mode !== "review" && looksLikeReview(text) && !looksLikeReview(before))
    return { refused: `${REFUSALS.review}, where the text itself is due.` };
  const invented = inventedIn(text, [task, focus ?? "", before, handedIn, ...evidence.map((piece) => piece.text)]);
  if (invented.length > 0)
    return { refused: `${REFUSALS.invented}: ${listed(invented.map((words) => JSON.stringify(words)))}.` };
  if (text.trimEnd() !== before.trimEnd()) return { edits, text };
  // Leaving it as it is must show that it was read.
  const isRead = whole !== null || quotesIn([{ path, text }]).check(path, reply.quote).anchor !== null;
  return isRead
    ? { edits: [], text: before }
    : { refused: 'To leave the text as it is, copy a passage of it into "quote".' };
}

/** One peer's go at the text, corrected once. Returns whether it gave something that counts. */
export async function revise(context: DraftContext, peer: PeerId, round: number): Promise<boolean> {
  const { run, seats } = context;
  const { subject } = materialOf(run.store, run.review);
  const revising = revisingOf(run.review, subject, (hash) => run.store.text(hash));
  const current = currentSnapshot(run.review);
  const key = { snapshot: current.id, round, peer, shard: WRITING };
  const { revisions, since } = draftingOf(run.review);
  const handedIn = materialOf(run.store, run.review, revisions[since.revisions]?.snapshot).subject.text;
  const brief = briefOf(run.review);
  let made = null as (RevisionReply & { result: string }) | null;
  let flaws: string[] = [];
  const failure = await converse(context, key, revisionPrompt(revising), (raw) => {
    const parsed = parseRevision(raw);
    const checked =
      "unreadable" in parsed ? { refused: parsed.unreadable } : checkRevision(parsed.reply, revising, handedIn);
    flaws = "refused" in checked ? [checked.refused] : [];
    if ("reply" in parsed && "edits" in checked) made = { ...parsed.reply, edits: checked.edits, result: checked.text };
    return { flaws };
  });

  const problem = failure ?? invalidReply(flaws);
  const ended: ReviewEvent = { type: "turn_ended", turn: key, problem };
  if (problem !== null || made === null) {
    run.record(ended);
    return false;
  }
  const { note, edits, result, rebuttals } = made;
  const evidenceBytes = revising.evidence.reduce((sum, { item }) => sum + item.bytes, 0);
  const replace = await replacement(
    run.review,
    materialFor({ ...subject, text: result }, roomForRevision(seats, subject.task, evidenceBytes), current),
  );
  const reasons = new Map(rebuttals.map(({ finding, reason }) => [finding.trim().toUpperCase(), reason.trim()]));
  const replies = [...reasons].flatMap(([finding, reason]): ReviewEvent[] =>
    reason !== "" && brief.includes(finding)
      ? [{ type: "finding_replied", finding, by: "lead", text: reason.slice(0, LIMITS.reasonChars).toWellFormed() }]
      : [],
  );
  const revision = { by: peer, round, snapshot: current.id, brief, note, edits };
  run.recordWith(() => [ended, ...replace(run.store), ...replies, { type: "text_revised", revision }]);
  return true;
}
