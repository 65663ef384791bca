// Answering what only a spec's author can decide.
import * as vscode from "vscode";
import { goesOnAfterAnswer, type Report, UserError } from "../../engine";
import { askText } from "../ask-text";
import { splitTarget } from "../invocation";
import { asText } from "../notices";
import type { Parts } from "../parts";
import { currentReview } from "./history";
import { runToEnd } from "./review";

interface Asked {
  finding: string;
  question: string;
  options: string[];
}

/** The question on the named finding, even one that has its answer; else every open one. */
function questionsFor({ pipeline, findings }: Report, named: string | undefined): Asked[] {
  const waiting = pipeline?.questions ?? [];
  if (named === undefined) return waiting.filter(({ answer }) => answer === null);
  const listed = waiting.find(({ finding, alsoFor }) => finding === named || alsoFor.includes(named));
  const earlier = findings.find(({ id }) => id === named)?.lineage?.findLast(({ event }) => event === "asked");
  return listed ? [listed] : earlier ? [{ finding: named, question: earlier.reason, options: [] }] : [];
}

/** Null if it is put off, and undefined if the user has had enough. */
async function answerTo(
  { question, options }: Asked,
  title: string,
  hasOthers: boolean,
  record: (answer: string) => Promise<Report>,
): Promise<Report | null | undefined> {
  const validateInput = (words: string): string | null => (words.trim() === "" ? "Type your answer." : null);
  const inWords = () => askText({ title, prompt: asText(question), validateInput }, record);
  if (options.length === 0 && !hasOthers) return inWords();
  const picked = await vscode.window.showQuickPick(
    [
      ...options.map((option) => ({ label: asText(option), give: () => record(option) })),
      { label: "Answer in my own words…", alwaysShow: true, give: inWords },
      ...(hasOthers ? [{ label: "Leave it for later", give: async () => null }] : []),
    ],
    // A title wraps, and a placeholder is cut off.
    {
      title: `${title}: ${asText(question)}`,
      placeHolder: "Choose an answer. It becomes the edit",
      ignoreFocusOut: true,
    },
  );
  return picked?.give();
}

export async function answerQuestion(parts: Parts, target?: string): Promise<void> {
  const { engine, panel } = parts;
  const id = await currentReview(parts, target);
  const questions = questionsFor(engine.report(id), splitTarget(target).item);
  if (questions.length === 0) throw new UserError("This review has no open question.");
  panel.show(id, { preserveFocus: true });
  let answered: Report | undefined;
  for (const [index, asked] of questions.entries()) {
    const hasOthers = questions.length > 1;
    const title = hasOthers ? `${asked.finding} (${index + 1} of ${questions.length})` : asked.finding;
    const report = await answerTo(asked, title, hasOthers, (answer) =>
      engine.settle(id, [{ finding: asked.finding, verdict: "answer", answer }]),
    );
    if (report === undefined) return;
    answered = report ?? answered;
  }
  // Whoever has been through them all has put the rest off.
  const goesOn =
    questions.length > 1
      ? answered?.pipeline?.status !== "awaiting_settlement"
      : answered && goesOnAfterAnswer(answered);
  if (answered && goesOn) await runToEnd(parts, await engine.prepareResume(id, {}));
}
