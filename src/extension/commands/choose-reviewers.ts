import * as vscode from "vscode";
import {
  type Choice,
  formatPresetCost,
  formatRates,
  listed,
  type PeerListing,
  type Preset,
  retirementWarning,
} from "../../engine";
import { asText, showWarning } from "../notices";
import type { Parts } from "../parts";
import { addReviewer, OTHER_ROUTES } from "./add-reviewer";
import { askAmount } from "./ceiling";
import { manageKeys } from "./manage-keys";
import { savePanel } from "./save-panel";

const ROUTES: Record<PeerListing["kind"], string> = {
  api: "API keys",
  endpoint: "Your endpoints",
  editor: "The editor's models",
  cli: "Agent CLIs",
};

const PRESETS: Record<Preset["name"], string> = {
  openrouter: "OpenRouter panel",
  cheap: "Cheap panel",
  thorough: "Thorough panel",
};

/** False if the user backs out. */
export async function chooseReviewers(parts: Parts): Promise<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Cross Review: asking for the models, at no cost…",
  };
  const { reviewers, presets, problems } = await vscode.window.withProgress(options, () => parts.engine.reviewers());
  for (const problem of problems) showWarning(problem);

  const ways: (vscode.QuickPickItem & { pick?(): Promise<PeerListing[] | undefined>; add?(): Promise<boolean> })[] = [
    ...presets.map((preset) => ({
      label: PRESETS[preset.name],
      description: asText(listed(preset.reviewers.map(({ model }) => model.replace(/.*\//, "")))),
      detail: asText(formatPresetCost(preset)),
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
    { label: "Add API keys…", add: () => manageKeys(parts, "Back to the reviewers") },
    { label: "Add a reviewer…", description: OTHER_ROUTES, add: () => addReviewer(parts.engine) },
  ];
  const way = await vscode.window.showQuickPick(ways, { title: "Choose reviewers", ignoreFocusOut: true });
  if (way?.add) return (await way.add()) && chooseReviewers(parts);
  const chosen = await way?.pick?.();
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

/** The same model can come by several. */
function routeOf({ peer, kind, subscription }: PeerListing): string {
  if (kind !== "editor") return peer.replace(/:.*/, "");
  return `${peer.replace(/\/.*/, "")}${subscription ? "" : ", on your own key"}`;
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
            routeOf(reviewer),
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
  const placeHolder = "Approval takes two vendors. Prices are per million tokens.";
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
