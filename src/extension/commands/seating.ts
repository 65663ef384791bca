// Keeps the saved panel in step with the user's keys and endpoints.

import * as vscode from "vscode";
import { type Engine, listed } from "../../engine";
import { asText, showError } from "../notices";
import { endpointNames } from "../settings";
import { savePeers } from "./save-panel";

/** Seats these beside the panel's reviewers. */
export async function seat(engine: Engine, peers: readonly string[]): Promise<void> {
  const seated = (await engine.panel()).flatMap(({ peer, isRemoved }) => (isRemoved ? [] : peer));
  await savePeers(engine, [...new Set([...seated, ...peers])]);
}

/** `detail` says what has just been added. */
export async function offerToSeat(engine: Engine, peers: readonly string[], detail: string): Promise<void> {
  const [them, button] = peers.length === 1 ? [peers[0], "Seat it"] : [`these ${peers.length} reviewers`, "Seat them"];
  const cancel: vscode.MessageItem = { title: "Not now", isCloseAffordance: true };
  const answer = await vscode.window.showInformationMessage(
    asText(`Seat ${them} on your panel?`),
    { modal: true, detail },
    { title: button },
    cancel,
  );
  if (answer?.title === button) await seat(engine, peers);
}

/** Takes every reviewer whose key or endpoint is gone off the saved panel, and says so. */
export async function unseatRemoved(engine: Engine): Promise<void> {
  const states = await engine.panel();
  const gone = states.flatMap(({ peer, isRemoved }) => (isRemoved ? peer : []));
  if (gone.length === 0) return;
  await seat(engine, []);
  const rest = (await engine.panel()).map(({ peer }) => peer);
  const now = rest.length === 0 ? "No reviewer is left." : `It is now ${listed(rest)}.`;
  const choose = "Choose reviewers";
  void vscode.window
    .showInformationMessage(asText(`${listed(gone)} ${gone.length === 1 ? "is" : "are"} off the panel. ${now}`), choose)
    .then((answer) => answer && vscode.commands.executeCommand("crossReview.chooseReviewers"));
}

let knownEndpoints: string[] = [];

/** For an endpoint whose seat is offered where it is added. */
export function expectEndpoint(name: string): void {
  knownEndpoints.push(name.trim().toLowerCase());
}

/** Answers an edit of the endpoints in the editor's settings. Every window hears of it, and the one in front acts. */
export function watchEndpoints(engine: Engine): vscode.Disposable {
  knownEndpoints = endpointNames();
  async function follow(): Promise<void> {
    const [before, now] = [knownEndpoints, endpointNames()];
    knownEndpoints = now;
    if (!vscode.window.state.focused) return;
    if ((await engine.panel()).some(({ peer, isRemoved }) => isRemoved && before.includes(peer)))
      await unseatRemoved(engine);
    for (const { peer, model, problem } of await engine.spare())
      if (now.includes(peer) && !before.includes(peer) && problem === null)
        void vscode.window
          .showInformationMessage(asText(`The endpoint ${peer} (${model}) is not on your panel.`), "Seat it")
          .then((answer) => answer && seat(engine, [peer]).catch(showError));
  }
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration("crossReview.endpoints")) follow().catch(showError);
  });
}
