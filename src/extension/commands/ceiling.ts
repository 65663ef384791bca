import * as vscode from "vscode";
import { type Budget, type Engine, formatUsd, messageOf, parseAmount } from "../../engine";
import type { Parts } from "../parts";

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

/** Undefined if the user backs out. */
export async function askAmount(
  title: string,
  value: string,
  prompt: string,
  unit: "money" | "calls",
): Promise<number | undefined> {
  const validateInput = (text: string): string | null => {
    try {
      parseAmount(text, unit);
      return null;
    } catch (error) {
      return messageOf(error);
    }
  };
  const answer = await vscode.window.showInputBox({ title, value, prompt, validateInput, ignoreFocusOut: true });
  return answer === undefined ? undefined : parseAmount(answer, unit);
}

/** Asks for a ceiling and saves it. */
export async function askCeiling(
  engine: Engine,
  which: Ceiling,
  proposal: number,
  prompt: string,
): Promise<number | undefined> {
  const { title, unit } = CEILINGS[which];
  const amount = await askAmount(title, String(proposal), prompt, unit);
  if (amount === undefined) return undefined;
  await saveCeiling(engine, which, amount);
  return amount;
}

export async function saveCeiling(engine: Engine, which: Ceiling, amount: number): Promise<void> {
  const { setting, of } = CEILINGS[which];
  engine.saveCeiling(which, amount);
  // The environment and the editor's setting both beat config.json, and only the setting beats both.
  if (of(engine.budget()) !== amount)
    await vscode.workspace.getConfiguration("crossReview").update(setting, amount, vscode.ConfigurationTarget.Global);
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
  if (picked) await askCeiling(engine, picked.which, picked.amount ?? 5, "No call is made that could pass it.");
}
