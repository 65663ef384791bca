import * as vscode from "vscode";
import { listed, realFile } from "../../engine";
import type { Parts } from "../parts";
import { holds, reviewsHere } from "../repositories";

const RECENT_REVIEWS = 20;

/** A fix goes into the file, where a review of the staged changes does not look. False if the user backs out. */
export async function offerToStage({ engine }: Parts, folder: string): Promise<boolean> {
  const last = reviewsHere(engine, RECENT_REVIEWS).find(
    ({ kind, repository }) => kind === "staged" && repository !== null && holds(repository, realFile(folder)),
  );
  if (last === undefined) return true;
  const report = engine.report(last.id);
  const files = await engine.unstagedFiles(report);
  const fixes = files.flatMap((file) => file.fixes);
  if (fixes.length === 0) return true;

  const [noun, verb] = fixes.length === 1 ? ["fix", "is"] : ["fixes", "are"];
  const others = files.filter(({ hasOtherEdits }) => hasOtherEdits).map(({ path }) => path);
  const detail = [
    "This review reads only what is staged.",
    others.length > 0 && `Your other edits to ${listed(others)} stay unstaged.`,
  ];
  const stage = `Stage the ${noun} and review`;
  const answer = await vscode.window.showInformationMessage(
    `The ${noun} for ${listed(fixes)} ${verb} not staged yet.`,
    { modal: true, detail: detail.filter(Boolean).join(" ") },
    stage,
    "Review without staging",
  );
  if (answer === stage) await engine.stageFixes(report);
  return answer !== undefined;
}
