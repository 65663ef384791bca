import {
  type Allowance,
  answerLookUp,
  isLookUp,
  MOST_ASKING_REPLIES,
  MOST_LOOK_UPS,
} from "../../../evidence/look-up-tools";
import { isInEvidence } from "../../../findings/support";
import { promptBytes } from "../../../model/prompt";
import { callsOfTurn, findTurn, turnsOf } from "../../../model/queries";
import type { Ask, AskAnswer, Check, Review, Turn, TurnKey } from "../../../model/review";
import { addEvidence } from "../add-evidence";
import { answerMessage } from "../prompts/round";
import { dismissalsAmong, evidenceIdsOf, type PeerShard, toldOf } from "./briefing";
import type { VotingContext } from "./context";
import { promptOf } from "./conversation";
import { windowBytes } from "./prompt-input";

const isWaiting = ({ state, answers }: Ask): boolean => state === "open" && answers.length === 0;

function ownAsks({ asks }: Review, { peer, shard }: PeerShard): Ask[] {
  return asks.filter((ask) => ask.peer === peer && ask.shard === shard && !ask.carried);
}

/** The message that answers a reply's look-ups; null if it has none. A resumed turn gets the same words. */
export async function answerWithinTurn(context: VotingContext, key: TurnKey, stage: number): Promise<string | null> {
  const { run } = context;
  const { answers = {} } = findTurn(run.review, key) as Turn;
  const stored = answers[stage];
  if (stored !== undefined) return run.blobs.blob<string>(stored);
  const repliesLeft = MOST_ASKING_REPLIES - Object.keys(answers).length;
  const hasGoneOn = callsOfTurn(run.review, key).some((call) => call.key.stage > stage);
  if (run.review.isAdvisory || repliesLeft === 0 || hasGoneOn) return null;

  const told = new Set(turnsOf(run.review, key).flatMap((turn) => turn.told));
  const ownLookUps = (): Ask[] => ownAsks(run.review, key).filter(({ kind }) => isLookUp(kind));
  for (const ask of ownLookUps().filter(isWaiting)) await answer(context, ask);
  const asks = ownLookUps().filter((ask) => ask.state === "open" && !told.has(toldOf(ask)));
  if (asks.length === 0) return null;

  const evidence = run.review.evidence.filter(
    ({ id }) => evidenceIdsOf(asks).includes(id) && !told.has(`evidence ${id}`),
  );
  const left = repliesLeft === 1 ? 0 : Math.max(0, MOST_LOOK_UPS - ownLookUps().flatMap((ask) => ask.answers).length);
  const dismissed = dismissalsAmong(run.review.findings).filter(
    ({ id, claim }) => !told.has(`dismissed ${id}`) && evidence.some((item) => isInEvidence(item, claim.citation)),
  );
  const message = answerMessage(
    asks,
    evidence.map((item) => ({ item, text: run.blobs.text(item.sha256) })),
    dismissed,
    left,
  );
  const names = [
    ...asks.map(toldOf),
    ...evidence.map(({ id }) => `evidence ${id}`),
    ...dismissed.map(({ id }) => `dismissed ${id}`),
  ];
  run.recordWith(() => [
    { type: "reply_answered", turn: key, stage, message: run.blobs.putBlob(message), told: names },
  ]);
  return message;
}

/** After a round: the checks' output, and look-ups that no turn answered. Any other ask waits for the user. */
export async function answerAsks(context: VotingContext): Promise<void> {
  const { review } = context.run;
  for (const ask of review.asks) {
    const hasAnswered = turnsOf(review, ask).some(({ replies }) => replies.length > 0);
    if (isWaiting(ask) && ask.kind !== "other" && hasAnswered) await answer(context, ask);
  }
}

async function answer(context: VotingContext, ask: Ask): Promise<void> {
  const { run } = context;
  const { kind, target } = ask;
  const outcome = isLookUp(kind)
    ? await answerLookUp(context.lookUps, { kind, target }, allowanceOf(context, ask))
    : checkOutput(run.review.checks, target);
  run.recordWith(() => {
    if (!("text" in outcome)) return [{ type: "ask_answered", ask: ask.id, answer: outcome }];
    const added = addEvidence(run, outcome, false);
    return [added, { type: "ask_answered", ask: ask.id, answer: { evidence: added.evidence.id } }];
  });
  await context.recall?.();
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
  const { evidence } = run.review;
  const answers = ownAsks(run.review, ask).flatMap((own) => own.answers);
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
