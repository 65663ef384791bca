import * as vscode from "vscode";
import { type Engine, formatRates, type PeerReport, parseWorkspace, type Report } from "../../engine";
import { asText } from "../notices";
import { validating } from "./ceiling";
import { saveModel } from "./save-panel";

/** Offers what would let a reviewer answer whose key was turned away. Returns whether the review is now worth resuming. */
export async function mendReviewers(engine: Engine, { peers, reused, verdict }: Report): Promise<boolean> {
  // What a stored verdict tells of a key may be mended by now.
  if (reused) return false;
  let isMended = false;
  for (const peer of peers) {
    if (peer.problem?.kind === "model") isMended = (await offerModel(engine, peer)) || isMended;
    if (peer.problem?.kind === "workspace") isMended = (await askWorkspace(engine)) || isMended;
  }
  return isMended && verdict !== "approved";
}

async function offerModel(engine: Engine, { id, model }: PeerReport): Promise<boolean> {
  const other = await engine.modelToOffer(id);
  if (other === null) return false;
  const message = `The key of ${id} cannot call ${model}. It has ${other.model}, at ${formatRates(other)} per million tokens.`;
  if (!(await vscode.window.showWarningMessage(asText(message), `Use ${other.model}`))) return false;
  await saveModel(engine, other);
  return true;
}

async function askWorkspace(engine: Engine): Promise<boolean> {
  const message = "Your Anthropic key works only with the ID of one of its workspaces.";
  return (await vscode.window.showWarningMessage(message, "Enter the ID…")) !== undefined && enterWorkspace(engine);
}

export async function enterWorkspace(engine: Engine): Promise<boolean> {
  const id = await vscode.window.showInputBox({
    title: "Anthropic workspace ID",
    prompt: "It is in the Claude Console, under Settings, Workspaces.",
    validateInput: validating((text) => void parseWorkspace(text)),
    ignoreFocusOut: true,
  });
  if (id !== undefined) engine.saveWorkspace(id);
  return id !== undefined;
}
