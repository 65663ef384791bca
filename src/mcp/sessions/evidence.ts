// The operator's tools for evidence and asks.

import {
  asksOfItem,
  asksToJudge,
  checkClaims,
  checklistOf,
  identify,
  itemIdOf,
  type Judged,
  refusal,
  requireOpenAndIdle,
  requireOperator,
  sessionNamed,
} from "../../engine";
import type { CATALOG } from "./catalog";
import type { Context } from "./context";
import { iso } from "./rounds";
import type { Args, judging, preflight } from "./schemas";
import { sessionOf } from "./session";

export async function attach(
  { session_id, caller, label, content }: Args<(typeof CATALOG)["session_attach_evidence"][2]>,
  context: Context,
) {
  requireOperator(context, caller);
  const { texts } = context;
  requireOpenAndIdle(sessionNamed(context, session_id));
  const { id } = await texts.attach(session_id, label, content, context.caller.terms);
  return { path: `evidence/${id}`, meta: sessionOf(texts, sessionNamed(context, session_id)) };
}

export async function updateItem(
  { session_id, caller, item_id, status, note = "" }: Args<(typeof CATALOG)["session_evidence_checklist_update"][2]>,
  context: Context,
) {
  requireOperator(context, caller);
  const review = requireOpenAndIdle(sessionNamed(context, session_id), "evidence_checklist_update_in_flight");
  const asks = asksOfItem(review, item_id);
  if (asks.length === 0)
    throw refusal("evidence_checklist_item_not_found", "the session has no such item. See its evidence_checklist.");
  const ruled = await context.texts.rule(
    session_id,
    asks.map(({ id }) => id),
    {
      label: status,
      effect: status === "open" ? "reopen" : "waive",
      note,
    },
  );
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
  const { wanted, asks, quorum, isCapped } = asksToJudge(review, judges, item_ids);
  const judging = {
    judges,
    draft,
    focus,
    shadow,
    asks: asks.map(({ id }) => id),
    quorum,
    terms: context.caller.terms,
    signal: context.waiting.signal,
  };
  const judged = (await context.texts.judge(session_id, judging)).map((result) => ({
    ...result,
    item_id: asks.filter(({ id }) => id === result.ask).map(itemIdOf)[0],
  }));
  const reasonOf = ({ outcome, judgments }: Judged): string => {
    if (outcome === "own") return quorum === 1 ? "self_judgment_forbidden" : "too_few_independent_judges";
    if (outcome === "failed") return "judge_failed";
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
    skipped: [
      ...judged
        .filter(({ outcome }) => outcome !== "answered")
        .map((result) => ({
          item_id: result.item_id,
          reason: reasonOf(result),
          message: result.problems.join(" ") || undefined,
        })),
      ...(item_ids ?? [])
        .filter((id) => !wanted.some((item) => item.id === id))
        .map((item_id) => ({ item_id, reason: "not_open" })),
    ],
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
    capped: isCapped,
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

export async function checkPreflight({ session_id, ...given }: Args<typeof preflight>, context: Context) {
  identify(context, given.caller);
  const { gates } = await checkClaims(context, sessionNamed(context, session_id), given);
  const blocking = Object.entries(gates).filter(([, problems]) => problems.length > 0);
  return {
    session_id,
    pass: blocking.length === 0,
    reason: blocking.flatMap(([, problems]) => problems).join(" ") || "No unsupported claim was found.",
    blocking_gates: blocking.map(([gate]) => gate),
    evidence_pass: gates.evidence.length === 0,
    truthfulness_pass: gates.truthfulness.length === 0,
    contradictions: gates.truthfulness,
    unsupported_claims: gates.evidence,
  };
}
