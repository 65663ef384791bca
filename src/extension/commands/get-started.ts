import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";

const WALKTHROUGH = "cross-review.cross-review#start";
const REGISTERING_MS = 500;

/** The editor registers the extensions' walkthroughs only when one is first asked for, and shows another meanwhile. */
export async function getStarted(): Promise<void> {
  const open = (): Thenable<void> => vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
  await open();
  await setTimeout(REGISTERING_MS);
  await open();
}
