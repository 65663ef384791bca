import * as vscode from "vscode";
import {
  type Engine,
  formatCredits,
  formatPresetCost,
  listed,
  type PeerListing,
  type Plan,
  type PreparedReview,
} from "../../engine";
import { asText, showWarning } from "../notices";
import type { Parts } from "../parts";
import { addReviewer, OTHER_ROUTES } from "./add-reviewer";
import { chooseReviewers } from "./choose-reviewers";
import { manageKeys } from "./manage-keys";
import { savePeers } from "./save-panel";
import { seat } from "./seating";

type Way = vscode.QuickPickItem & { reviewers?: PeerListing[]; run?(): Promise<boolean> };

/** How the user got a panel. "proposal" names who gets the code, so it needs no further confirmation. */
export async function setUpPanel(parts: Parts, plan?: Plan): Promise<"proposal" | "other" | undefined> {
  const { engine } = parts;
  const addKeys = (): Promise<boolean> => manageKeys(parts, "Continue to the review");
  const texts = (plan?.prompts ?? []).flatMap(({ system, messages }) => [system, ...messages.map(({ text }) => text)]);
  const proposal = await engine.proposeSubscriptions(Buffer.byteLength(texts.join("")) || undefined);
  const ready = [...subscriptionWay(proposal), ...(await openRouterWay(engine))];
  if (ready.length === 0) return (await addKeys()) ? "other" : undefined;

  const ways: Way[] = [
    ...ready,
    { label: "Choose reviewers…", run: () => chooseReviewers(parts) },
    { label: "Add API keys…", description: "A vendor's own, or one of OpenRouter's for three vendors", run: addKeys },
    { label: "Add a reviewer…", description: OTHER_ROUTES, run: () => addReviewer(engine) },
  ];
  const way = await vscode.window.showQuickPick(ways, {
    title: "Who should review?",
    placeHolder: costOf(proposal),
    ignoreFocusOut: true,
  });
  if (way?.reviewers === undefined) return (await way?.run?.()) ? "other" : undefined;
  await savePeers(
    engine,
    way.reviewers.map(({ peer }) => peer),
  );
  return way.reviewers === proposal ? "proposal" : "other";
}

function costOf(proposal: PeerListing[]): string {
  const credits = formatCredits(proposal);
  if (credits) return `A round takes about ${credits}. No dollar ceiling covers those.`;
  if (proposal.some(({ peer }) => peer.startsWith("copilot/")))
    return "Each call takes Copilot's credits, by the token. No dollar ceiling covers those.";
  return proposal.length === 0
    ? "Approval takes models of two vendors"
    : "Each call counts against your plan, which may bill for it";
}

function subscriptionWay(proposal: PeerListing[]): Way[] {
  if (proposal.length === 0) return [];
  const label = "Review with your subscription";
  if (proposal.every(({ vendor }) => vendor === null))
    return [
      {
        label,
        description: "It reports findings, and cannot approve",
        detail: "Your plan has only Auto: your code goes to a vendor that Copilot picks and does not name",
        reviewers: proposal,
      },
    ];
  // The line is cut at the window's edge, so those who get the code come first.
  const vendors = listed(proposal.map(({ vendor, model }) => vendor ?? model));
  const models = proposal.map(({ model, kind, peer }) => (kind === "cli" ? `${model} through ${peer}` : model));
  return [{ label, detail: asText(`Your code goes to ${vendors}: ${models.join(", ")}`), reviewers: proposal }];
}

/** A key that is in the environment seats nobody by itself. */
async function openRouterWay(engine: Engine): Promise<Way[]> {
  if (!(await engine.keySlots()).some(({ name, source }) => name === "openrouter" && source !== null)) return [];
  const { presets, problems } = await engine.reviewers();
  for (const problem of problems) showWarning(problem);
  return presets
    .filter(({ name }) => name === "openrouter")
    .map((preset) => ({
      label: "Review through OpenRouter",
      description: asText(listed(preset.reviewers.map(({ vendor, model }) => vendor ?? model))),
      detail: formatPresetCost(preset),
      reviewers: preset.reviewers,
    }));
}

const declined = new Set<string>();

/** Offers the seat that would let this panel approve, once per window. Undefined if the user backs out. */
export async function offerSeat(
  { engine }: Parts,
  { plan }: PreparedReview,
): Promise<"seated" | "as it is" | undefined> {
  const offer = plan.seatOffer;
  if (offer === null || plan.storedAnswer !== null || declined.has(offer.peer)) return "as it is";
  const [add, without] = [`Seat ${offer.model}`, "Review without"];
  const detail = `Approval takes two vendors. ${offer.peer} (${offer.vendor}) would be the second${offer.subscription ? ", on your subscription" : ""}.`;
  const answer = await vscode.window.showInformationMessage(
    "This panel cannot approve.",
    { modal: true, detail },
    add,
    without,
  );
  if (answer === without) declined.add(offer.peer);
  if (answer !== add) return answer === undefined ? undefined : "as it is";
  await seat(engine, [offer.peer]);
  return "seated";
}
