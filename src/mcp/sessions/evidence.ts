// The operator's tools for evidence and asks.
import type { Judged } from "../../engine";
import { type Context, refusal, requireOpenAndIdle, requireOperator, sessionNamed } from "./access";
import type { CATALOG } from "./catalog";
import { askOfItem, checklistOf, isUnresolved, itemIdOf } from "./checklist";
import { iso } from "./rounds";
import type { Args, judging } from "./schemas";
import { sessionOf } from "./session";

const ITEMS_A_PASS = 4;

export async function attach(
  { session_id, caller, label, content }: Args<(typeof CATALOG)["session_attach_evidence"][2]>,
  context: Context,
) {
  requireOperator(context, caller);
  const { texts } = context.engine;
  requireOpenAndIdle(sessionNamed(context, session_id));
  const { id } = await texts.attach(session_id, label, content);
  return { path: `evidence/${id}`, meta: sessionOf(texts, sessionNamed(context, session_id)) };
}

export async function updateItem(
  { session_id, caller, item_id, status, note = "" }: Args<(typeof CATALOG)["session_evidence_checklist_update"][2]>,
  context: Context,
) {
  requireOperator(context, caller);
  const review = requireOpenAndIdle(sessionNamed(context, session_id), "evidence_checklist_update_in_flight");
  const ask = askOfItem(review, item_id);
  if (ask === undefined)
    throw refusal("evidence_checklist_item_not_found", "the session has no such item. See its evidence_checklist.");
  const ruled = await context.engine.texts.rule(session_id, {
    ask: ask.id,
    label: status,
    effect: status === "open" ? "reopen" : "waive",
    note,
  });
  const [before, item] = [review, ruled].map((state) => checklistOf(state).find(({ id }) => id === item_id));
  const entry = ruled.drafting.rulings.at(-1);
  return {
    item,
    history_entry: {
      ts: iso(entry?.at ?? 0),
      item_id,
      from: before?.status,
      to: status,
      by: "operator",
      note: entry?.note,
    },
  };
}

export async function judge(args: Args<typeof judging>, judges: string[], context: Context) {
  const { session_id, caller, draft, item_ids, review_focus: focus, shadow_mode: shadow = false } = args;
  requireOperator(context, caller);
  const review = requireOpenAndIdle(sessionNamed(context, session_id));
  const wanted = checklistOf(review).filter((item) => isUnresolved(item) && (item_ids?.includes(item.id) ?? true));
  const asks = wanted.slice(0, ITEMS_A_PASS).flatMap(({ id }) => askOfItem(review, id) ?? []);
  const judging = {
    judges,
    draft,
    focus,
    shadow,
    asks: asks.map(({ id }) => id),
    quorum: Math.min(2, judges.length),
    signal: context.waiting.signal,
  };
  const judged = (await context.engine.texts.judge(session_id, judging)).map((result) => ({
    ...result,
    item_id: asks.filter(({ id }) => id === result.ask).map(itemIdOf)[0],
  }));
  const reasonOf = ({ outcome, judgments }: Judged): string => {
    if (outcome !== "unanswered") return outcome === "own" ? "self_judgment_forbidden" : "judge_failed";
    const satisfied = judgments.filter((judgment) => judgment.satisfied).length;
    return satisfied === judgments.length
      ? "satisfied_but_unverified"
      : satisfied > 0
        ? "consensus_disagreement"
        : "not_satisfied";
  };
  const heard = judged.filter(({ judgments }) => judgments.length > 0);
  const common = {
    promoted: judged
      .filter(({ outcome }) => outcome === "answered" && !shadow)
      .map(({ item_id, judgments }) => ({ item_id, rationale: judgments[0]?.rationale })),
    skipped: judged
      .filter(({ outcome }) => outcome !== "answered")
      .map((result) => ({
        item_id: result.item_id,
        reason: reasonOf(result),
        message: result.problems.join(" ") || undefined,
      })),
    shadow_decisions: (shadow ? heard : []).flatMap(({ item_id, outcome, judgments }) =>
      judgments.map(({ judge, satisfied, confidence, rationale }) => ({
        item_id,
        judge_peer: judge,
        would_promote: outcome === "answered",
        satisfied,
        confidence,
        rationale,
      })),
    ),
    judged_count: heard.length,
    capped: wanted.length > asks.length,
  };
  if (judges.length === 1) return { ...common, mode: shadow ? "shadow" : "active" };
  const verdictOf = ({ satisfied, confidence }: Judged["judgments"][number]): string =>
    satisfied && confidence === "verified" ? "verified_satisfied" : "disagree";
  return {
    ...common,
    consensus_decisions: heard.map(({ item_id, outcome, judgments }) => ({
      item_id,
      unanimous_verified_satisfied: outcome === "answered",
      per_peer_verdict: Object.fromEntries(judgments.map((judgment) => [judgment.judge, verdictOf(judgment)])),
    })),
  };
}
