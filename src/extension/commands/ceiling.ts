import * as vscode from "vscode";
import {
  type AnyRequest,
  type Budget,
  type Engine,
  formatUsd,
  listed,
  messageOf,
  type PanelOffer,
  type PreparedReview,
  parseAmount,
  whyCeilingIsTooLow,
} from "../../engine";
import type { Parts } from "../parts";
import { saveUserSetting } from "../settings";
import { savePeers } from "./save-panel";

const CEILINGS = {
  review: {
    label: "For one review",
    title: "The most that one review may cost, in US dollars",
    setting: "maxCostUsd",
    unit: "money",
    of: (budget: Budget) => budget.reviewCeilingUsd,
  },
  day: {
    label: "For one day",
    title: "The most that one day may cost, in US dollars",
    setting: "maxDailyCostUsd",
    unit: "money",
    of: (budget: Budget) => budget.dayCeilingUsd,
  },
  reviewCalls: {
    label: "Subscription calls for one review",
    title: "The most subscription calls of one review",
    setting: "maxCalls",
    unit: "calls",
    of: (budget: Budget) => budget.callCeilings.review,
  },
  dayCalls: {
    label: "Subscription calls for one day",
    title: "The most subscription calls of one day",
    setting: "maxDailyCalls",
    unit: "calls",
    of: (budget: Budget) => budget.callCeilings.day,
  },
} as const;
type Ceiling = keyof typeof CEILINGS;

const USE_ONCE = "Use this panel once";

/** For an input box. `whyNot` objects to a text by returning the reason, or by throwing it. */
export function validating(whyNot: (text: string) => string | null | undefined): (text: string) => string | null {
  return (text) => {
    try {
      return whyNot(text) ?? null;
    } catch (error) {
      return messageOf(error);
    }
  };
}

/** Undefined if the user backs out. */
export async function askAmount(
  title: string,
  value: string,
  prompt: string,
  unit: "money" | "calls",
  whyNot: (amount: number) => string | null = () => null,
): Promise<number | undefined> {
  const validateInput = validating((text) => whyNot(parseAmount(text, unit)));
  const answer = await vscode.window.showInputBox({ title, value, prompt, validateInput, ignoreFocusOut: true });
  return answer === undefined ? undefined : parseAmount(answer, unit);
}

export interface Affordable {
  /** Another one, if the user has taken a panel that fits. */
  prepared: PreparedReview;
  /** The ceiling, if the user has just given one. */
  ceilingUsd: number | null;
}

/** Only a ceiling under which the review begins is saved. With the `request`, a lower one gets the offer of a panel that fits. */
export async function askFirstCeiling(
  engine: Engine,
  prepared: PreparedReview,
  request?: AnyRequest,
): Promise<Affordable | undefined> {
  const { plan } = prepared;
  const { usualUsd, leastCeilingUsd, proposedCeilingUsd, pipeline } = plan;
  const prompt = `Your code will go to ${listed(prepared.recipients())}. ${pipeline ? "All stages" : "A round"} should cost about ${formatUsd(pipeline?.usualUsd ?? usualUsd)}. It needs a ceiling of ${formatUsd(leastCeilingUsd)} or more.`;
  const other = "Give another amount";
  for (;;) {
    const usd = await askAmount(CEILINGS.review.title, String(proposedCeilingUsd), prompt, "money");
    if (usd === undefined) return undefined;
    const tooLow = whyCeilingIsTooLow(plan, usd);
    if (tooLow === null) {
      await saveCeiling(engine, "review", usd);
      return { prepared, ceilingUsd: usd };
    }
    const offer = request ? await engine.affordablePanel(request, plan, usd) : null;
    const take = offer === null ? [] : [offer.canBeSaved ? "Save this panel" : USE_ONCE];
    const answer = await showTooLow(tooLow, offer, ...take, other);
    if (answer === undefined) return undefined;
    if (offer === null || answer === other) continue;
    if (offer.canBeSaved) {
      await savePeers(engine, offer.peers);
      await saveCeiling(engine, "review", usd);
    }
    return { prepared: offer.prepared, ceilingUsd: usd };
  }
}

/** Where the saved ceiling cannot start this review and another panel would fit, the user chooses. Nothing is saved. */
export async function offerPanelThatFits(
  engine: Engine,
  prepared: PreparedReview,
  request?: AnyRequest,
): Promise<Affordable | undefined> {
  const { plan } = prepared;
  const tooLow = whyCeilingIsTooLow(plan);
  const offer = tooLow !== null && request ? await engine.affordablePanel(request, plan, plan.ceilingUsd ?? 0) : null;
  if (tooLow === null || offer === null) return { prepared, ceilingUsd: null };
  const allow = `Allow ${formatUsd(plan.proposedCeilingUsd)} for this review`;
  const answer = await showTooLow(tooLow, offer, USE_ONCE, allow);
  if (answer === undefined) return undefined;
  return answer === USE_ONCE
    ? { prepared: offer.prepared, ceilingUsd: null }
    : { prepared, ceilingUsd: plan.proposedCeilingUsd };
}

function showTooLow(reason: string, offer: PanelOffer | null, ...buttons: string[]): Thenable<string | undefined> {
  const detail = offer ? `${reason}\n\n${offer.text}` : reason;
  return vscode.window.showWarningMessage(
    "The ceiling is too low for this panel.",
    { modal: true, detail },
    ...buttons,
  );
}

export async function saveCeiling(engine: Engine, which: Ceiling, amount: number): Promise<void> {
  const { setting, of } = CEILINGS[which];
  engine.saveCeiling(which, amount);
  // The environment and the editor's setting both beat config.json, and only the setting beats both.
  if (of(engine.budget()) !== amount) await saveUserSetting(setting, amount);
}

export async function setCeiling({ engine }: Parts, named?: string): Promise<void> {
  const budget = engine.budget();
  const items = (Object.keys(CEILINGS) as Ceiling[]).map((which) => {
    const { label, unit, of } = CEILINGS[which];
    const amount = of(budget);
    return {
      which,
      label,
      amount,
      description: amount === null ? "not set" : unit === "money" ? formatUsd(amount) : String(amount),
    };
  });
  const picked =
    items.find(({ which }) => which === named) ??
    (await vscode.window.showQuickPick(items, { title: "Which ceiling?", ignoreFocusOut: true }));
  if (picked === undefined) return;
  const { title, unit } = CEILINGS[picked.which];
  const least = unit === "money" ? await engine.leastCeilingUsd() : 0;
  const whyNot = (amount: number): string | null =>
    amount > 0 && amount < least
      ? `No review could start: your reviewers need ${formatUsd(least)} or more. Choose cheaper ones first, or give 0 to stop all paid calls.`
      : null;
  const prompt = "No call is made that could pass it.";
  const amount = await askAmount(title, String(picked.amount ?? 5), prompt, unit, whyNot);
  if (amount !== undefined) await saveCeiling(engine, picked.which, amount);
}
