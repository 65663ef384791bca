import * as vscode from "vscode";
import { type Engine, formatUsd, messageOf, parseCeiling } from "../../engine";
import type { Parts } from "../parts";

const SETTINGS = { review: "maxCostUsd", day: "maxDailyCostUsd" } as const;
type Ceiling = keyof typeof SETTINGS;

/** Asks for a ceiling and saves it. Undefined if the user backs out. */
export async function askCeiling(
  engine: Engine,
  which: Ceiling,
  proposal: number,
  prompt: string,
): Promise<number | undefined> {
  const answer = await vscode.window.showInputBox({
    title: `The most that one ${which} may cost, in US dollars`,
    value: String(proposal),
    prompt,
    ignoreFocusOut: true,
    validateInput(text) {
      try {
        parseCeiling(text);
        return null;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  if (answer === undefined) return undefined;
  const usd = parseCeiling(answer);
  engine.saveCeiling(which, usd);
  // The environment and the editor's setting both beat config.json, and only the setting beats both.
  const budget = engine.budget();
  if ((which === "review" ? budget.reviewCeilingUsd : budget.dayCeilingUsd) !== usd) {
    await vscode.workspace
      .getConfiguration("crossReview")
      .update(SETTINGS[which], usd, vscode.ConfigurationTarget.Global);
  }
  return usd;
}

export async function setCeiling({ engine }: Parts): Promise<void> {
  const { reviewCeilingUsd, dayCeilingUsd } = engine.budget();
  const choices = [
    { which: "review", label: "For one review", usd: reviewCeilingUsd },
    { which: "day", label: "For one day", usd: dayCeilingUsd },
  ] as const;
  const items = choices.map((choice) => ({
    ...choice,
    description: choice.usd === null ? "not set" : formatUsd(choice.usd),
  }));
  const picked =
    reviewCeilingUsd === null ? choices[0] : await vscode.window.showQuickPick(items, { title: "Which cost ceiling?" });
  if (picked) await askCeiling(engine, picked.which, picked.usd ?? 5, "No call is made that could pass it.");
}
