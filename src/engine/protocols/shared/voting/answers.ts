import { type Allowance, answerLookUp, isLookUp } from "../../../evidence/look-up-tools";
import { promptBytes } from "../../../model/prompt";
import { turnsOf } from "../../../model/queries";
import type { Ask, AskAnswer, Check } from "../../../model/review";
import { addEvidence } from "../add-evidence";
import type { VotingContext } from "./context";
import { windowBytes } from "./prompt-input";
import { promptOf } from "./turn";

/** Answers what the repository and the checks can. Any other ask waits for the user. */
export async function answerAsks(context: VotingContext): Promise<void> {
  const { run } = context;
  for (const ask of run.review.asks) {
    const hasAnswered = turnsOf(run.review, ask).some(({ replies }) => replies.length > 0);
    if (ask.state !== "open" || ask.kind === "other" || ask.answers.length > 0 || !hasAnswered) continue;
    const { kind, target } = ask;
    const outcome = isLookUp(kind)
      ? await answerLookUp(context.lookUps, { kind, target }, allowanceOf(context, ask))
      : checkOutput(run.review.checks, target);
    run.recordWith(() => {
      if (!("text" in outcome)) return [{ type: "ask_answered", ask: ask.id, answer: outcome }];
      const added = addEvidence(run, outcome, false);
      return [added, { type: "ask_answered", ask: ask.id, answer: { evidence: added.evidence.id } }];
    });
  }
}

/** A peer names a check that the user listed. Its words are never run. */
function checkOutput(checks: readonly Check[], target: string): AskAnswer {
  const wanted = target
    .trim()
    .replace(/^check: |^[`"']|[`"']$/g, "")
    .toLowerCase();
  const check = checks.find(({ command }) => command.toLowerCase() === wanted);
  if (check)
    return check.evidence === null
      ? { declined: `that check did not count: ${check.detail}` }
      : { evidence: check.evidence };
  const listed = checks.map(({ command }) => JSON.stringify(command)).join(", ");
  return {
    declined: `only a check that the developer listed can be asked for, and ${listed === "" ? "there is none" : `those are ${listed}`}`,
  };
}

function allowanceOf(context: VotingContext, ask: Ask): Allowance {
  const { run, seats } = context;
  const { asks, evidence } = run.review;
  const answers = asks
    .filter(({ peer, shard }) => peer === ask.peer && shard === ask.shard)
    .flatMap((own) => own.answers);
  const given = evidence.filter(({ id }) => answers.some((answer) => "evidence" in answer && answer.evidence === id));
  const turns = turnsOf(run.review, ask);
  const unsent = given.filter(({ id }) => !turns.some(({ told }) => told.includes(`evidence ${id}`)));
  const size = (items: typeof evidence): number => items.reduce((sum, { bytes }) => sum + bytes, 0);
  const last = turns.at(-1) as (typeof turns)[number];
  return {
    count: answers.length,
    bytes: size(given),
    windowBytes: windowBytes(seats.filter(({ peer }) => peer === ask.peer)),
    promptBytes: promptBytes(promptOf(context, last.key, last.replies.length)) + size(unsent),
  };
}

/** One after another, since tests and builds share a working tree. Only a resume runs one again, if it did not pass. */
export async function runChecks({ run, runCheck }: VotingContext): Promise<void> {
  for (const [index, check] of run.review.checks.entries()) {
    if (check.state === "passed" || run.review.imported) continue;
    run.record({ type: "check_updated", index, check: { ...check, state: "running", detail: "", evidence: null } });
    const { output, inputs, ...result } = await runCheck(check, index, run.signal);
    run.recordWith(() => {
      const added = output && addEvidence(run, output, true);
      return [
        ...(added ? [added] : []),
        { type: "check_updated", index, inputs, check: { ...check, ...result, evidence: added?.evidence.id ?? null } },
      ];
    });
  }
}
