import * as vscode from "vscode";
import { type AddedReviewer, count, type Engine, type RouteToAdd } from "../../engine";
import { asText } from "../notices";
import { askStep, BACK } from "./ask-step";
import { expectEndpoint, offerToSeat, seat } from "./seating";

export const OTHER_ROUTES = "Azure, Bedrock, Vertex AI, a gateway or a local server";

type Saved = Extract<AddedReviewer, { saved: true }>;

/** Asks what one route needs, checks it, saves it and offers it a seat. False if the user backs out. */
export async function addReviewer(engine: Engine, routeId?: string): Promise<boolean> {
  const routes = engine.routesToAdd();
  const named = routes.find(({ id }) => id === routeId);
  const hadPanel = (await engine.panel()).length > 0;
  const options = {
    title: "Add a reviewer",
    placeHolder: "How do you reach it?",
    ignoreFocusOut: true,
    matchOnDescription: true,
  };
  const items = routes.map((route) => ({ route, label: route.label, description: route.detail }));
  for (;;) {
    const route = named ?? (await vscode.window.showQuickPick(items, options))?.route;
    const added = route && (await askAndSave(engine, route));
    if (added === BACK && !named) continue;
    if (added === BACK || added === undefined) return false;
    if (added.panel !== null && hadPanel) await offerToSeat(engine, added.peers, added.message);
    else {
      if (added.panel !== null) await seat(engine, added.peers);
      await tellSeated(engine, added);
    }
    return true;
  }
}

/** A notification shows one line, so the outcome comes first. */
async function tellSeated(engine: Engine, { peers, message }: Saved): Promise<void> {
  const isAlone = (await engine.panel()).length === 1;
  const outcome = isAlone
    ? `${peers[0]} is on the panel. Approval takes a second vendor.`
    : `${count(peers.length, "reviewer")} joined the panel.`;
  void vscode.window
    .showInformationMessage(
      asText(peers.length === 0 ? message : `${outcome} ${message}`),
      ...(isAlone ? ["Add another…"] : []),
    )
    .then((answer) => answer && vscode.commands.executeCommand("crossReview.addReviewer"));
}

async function askAndSave(engine: Engine, route: RouteToAdd): Promise<Saved | typeof BACK | undefined> {
  const given: [id: string, text: string][] = [];
  /** What was typed is offered again after a step back. */
  const typed = new Map<string, string>();
  for (;;) {
    const answers = Object.fromEntries(given);
    const question = await engine.nextQuestion(route.id, answers);
    if (question !== null) {
      const answer = await askStep(`Add a reviewer: ${route.label}`, question, typed.get(question.id));
      if (answer === undefined || (answer === BACK && given.length === 0)) return answer;
      if (answer === BACK) given.pop();
      else {
        given.push([question.id, answer]);
        typed.set(question.id, answer);
      }
      continue;
    }

    if (answers.name !== undefined) expectEndpoint(answers.name);
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: `Cross Review: checking ${route.label}, at no cost…`,
    };
    const result = await vscode.window.withProgress(options, () => engine.addReviewer(route.id, answers));
    if (result.saved) return result;
    const [change, anyway] = ["Change the answer", "Save anyway"];
    const next = await vscode.window.showWarningMessage(
      `${route.label} did not pass the check.`,
      { modal: true, detail: result.message },
      change,
      anyway,
    );
    if (next === undefined) return undefined;
    if (next === anyway) return (await engine.addReviewer(route.id, answers, { unchecked: true })) as Saved;
    // Later answers may hang on the one that changes, so they are asked again.
    given.length = Math.max(
      0,
      given.findIndex(([id]) => id === result.question),
    );
  }
}
