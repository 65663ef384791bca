import * as vscode from "vscode";
import { listed, type PreparedReview } from "../../engine";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { chooseReviewers } from "./choose-reviewers";
import { manageKeys } from "./manage-keys";
import { savePanel } from "./save-panel";

/** How the user got a panel. "proposal" names who gets the code, so it needs no further confirmation. */
export async function setUpPanel(parts: Parts): Promise<"proposal" | "other" | undefined> {
  const { engine, keys } = parts;
  const addKeys = (): Promise<boolean> => manageKeys(keys, engine, "Continue to the review");
  const proposal = await engine.proposeSubscriptions();
  if (proposal.length === 0) return (await addKeys()) ? "other" : undefined;

  // The line is cut at the window's edge, so those who get the code come first.
  const vendors = listed(proposal.map(({ vendor, model }) => vendor ?? model));
  const models = proposal.map(({ model, kind, peer }) => (kind === "cli" ? `${model} through ${peer}` : model));
  const ways = [
    {
      label: "Review with your subscription",
      detail: asText(`Your code goes to ${vendors}: ${models.join(", ")}`),
      run: null,
    },
    { label: "Choose reviewers…", run: () => chooseReviewers(parts) },
    { label: "Add API keys…", run: addKeys },
  ];
  const way = await vscode.window.showQuickPick(ways, {
    title: "Who should review?",
    placeHolder: "A subscription call counts against your plan's quota",
    ignoreFocusOut: true,
  });
  if (way?.run !== null) return (await way?.run()) ? "other" : undefined;
  await savePanel(
    engine,
    proposal.map(({ peer }) => ({ peer })),
  );
  return "proposal";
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
  await savePanel(
    engine,
    [...(await engine.panel()), offer].map(({ peer }) => ({ peer })),
  );
  return "seated";
}
