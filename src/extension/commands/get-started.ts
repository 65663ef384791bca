import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { Given } from "../invocation";
import type { Parts } from "../parts";

const WALKTHROUGH = "cross-review.cross-review#start";
const REGISTERING_MS = 500;

/** The editor registers the extensions' walkthroughs only when one is first asked for, and shows another meanwhile. */
export async function getStarted(): Promise<void> {
  const open = (): Thenable<void> => vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
  await open();
  await setTimeout(REGISTERING_MS);
  await open();
}

/** Ticks steps of the walkthrough. They wait for these, since a command can be run and then left with Escape. */
export async function noteSteps(
  ...done: ("hasPanel" | "hasReview" | "hasSpecReview" | "hasSeenFinding")[]
): Promise<void> {
  for (const step of done) await vscode.commands.executeCommand("setContext", `crossReview.${step}`, true);
}

type Command<Result> = (parts: Parts, target: string | undefined, given: Given) => Promise<Result>;

export function settingUp(command: Command<unknown>): Command<void> {
  return async (parts, target, given) => {
    await command(parts, target, given);
    if ((await parts.engine.panel()).length > 0) await noteSteps("hasPanel");
  };
}

export function showingFinding(command: Command<void>): Command<void> {
  return async (parts, target, given) => {
    await command(parts, target, given);
    if (parts.worklist.current !== undefined) await noteSteps("hasSeenFinding");
  };
}
