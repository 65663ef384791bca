import * as vscode from "vscode";
import { type Choice, formatPreset, formatRates, type PeerListing, retirementWarning } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { askAmount } from "./ceiling";
import { manageKeys } from "./manage-keys";
import { savePanel } from "./save-panel";

const ROUTES: Record<PeerListing["kind"], string> = {
  api: "API keys",
  endpoint: "Your endpoints",
  editor: "The editor's models",
  cli: "Agent CLIs",
};

/** False if the user backs out. */
export async function chooseReviewers(parts: Parts): Promise<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Cross Review: asking for the models, at no cost…",
  };
  const { reviewers, presets, problems } = await vscode.window.withProgress(options, () => parts.engine.reviewers());
  for (const problem of problems) void vscode.window.showWarningMessage(asText(problem));

  const ways = [
    ...presets.map((preset) => ({
      label: `${preset.name === "cheap" ? "Cheap" : "Thorough"} panel`,
      detail: asText(formatPreset(preset)),
      pick: async () => preset.reviewers,
    })),
    ...(reviewers.length === 0
      ? []
      : [
          {
            label: "Pick the models…",
            detail: "From all that your keys and routes can use",
            pick: () => pickModels(reviewers),
          },
        ]),
    { label: "Add API keys…", pick: null },
  ];
  const way = await vscode.window.showQuickPick(ways, { title: "Choose reviewers", ignoreFocusOut: true });
  if (way?.pick === null)
    return (await manageKeys(parts.keys, parts.engine, "Back to the reviewers")) && chooseReviewers(parts);
  const chosen = await way?.pick();
  if (!chosen?.length) return false;

  const choices: Choice[] = [];
  for (const reviewer of chosen) {
    const { peer, model, rates, subscription } = reviewer;
    if (reviewer.retiresAt) void vscode.window.showWarningMessage(asText(`${model} ${retirementWarning(reviewer)}.`));
    const given = rates === null && !subscription ? await askRates(model) : null;
    if (given === undefined) return false;
    choices.push({ peer, model, ...(given && { rates: given }) });
  }
  await savePanel(parts.engine, choices);
  return true;
}

async function pickModels(reviewers: PeerListing[]): Promise<PeerListing[] | undefined> {
  const items = Object.entries(ROUTES).flatMap(
    ([kind, title]): (vscode.QuickPickItem & { reviewer?: PeerListing })[] => [
      { label: title, kind: vscode.QuickPickItemKind.Separator },
      ...reviewers
        .filter((reviewer) => reviewer.kind === kind)
        .map((reviewer) => {
          const facts = [
            reviewer.vendor ?? "vendor unknown",
            formatRates(reviewer),
            kind !== "editor" && reviewer.peer,
            reviewer.experimental && "experimental",
            retirementWarning(reviewer),
          ];
          return {
            reviewer,
            label: asText(reviewer.model),
            description: asText(facts.filter(Boolean).join(" · ")),
            picked: reviewer.seated,
          };
        }),
    ],
  );
  const placeHolder = "Approval takes two vendors. A key can seat several models. Prices are per million tokens.";
  const picked = await vscode.window.showQuickPick(items, {
    title: "Choose reviewers",
    placeHolder,
    canPickMany: true,
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  return picked?.flatMap(({ reviewer }) => reviewer ?? []);
}

async function askRates(model: string): Promise<Choice["rates"] | undefined> {
  const ask = (what: string): Promise<number | undefined> =>
    askAmount(
      asText(`US dollars per million ${what} tokens of ${model}`),
      "",
      "It has no known price, and is not called without one.",
      "money",
    );
  const input = await ask("input");
  const output = input === undefined ? undefined : await ask("output");
  return input === undefined || output === undefined ? undefined : { input, output };
}
