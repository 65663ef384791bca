import { addEvidence } from "../../calls/add-evidence";
import type { Declined, Found } from "../../evidence/items";
import { promptBytes } from "../../peers/peer";
import type { Ask, AskAnswer, Check } from "../../review/model";
import { turnsOf } from "../../review/queries";
import { formatBytes } from "../../wording";
import type { PanelContext } from "./context";
import { windowBytes } from "./material";
import { promptOf } from "./turn";

/** For each peer and shard, over the whole review. */
const MOST_LOOK_UPS = 12;
const MOST_LOOKED_UP_BYTES = 200_000;
const KEPT_FOR_VOTES = 0.1;

/** Answers what the repository and the checks can. Any other ask waits for the user. */
export async function answerAsks(context: PanelContext): Promise<void> {
  const { run } = context;
  for (const ask of run.review.asks) {
    const hasAnswered = turnsOf(run.review, ask).some(({ replies }) => replies.length > 0);
    if (ask.state !== "open" || ask.kind === "other" || ask.answers.length > 0 || !hasAnswered) continue;
    const outcome = ask.kind === "check" ? checkOutput(run.review.checks, ask.target) : await lookUp(context, ask);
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

async function lookUp(context: PanelContext, ask: Ask): Promise<Found | Declined> {
  const { run, seats, lookUps } = context;
  const { asks, evidence } = run.review;
  const answers = asks
    .filter(({ peer, shard }) => peer === ask.peer && shard === ask.shard)
    .flatMap((own) => own.answers);
  if (answers.length >= MOST_LOOK_UPS)
    return { declined: `you have had your ${MOST_LOOK_UPS} look-ups. Decide on what you have` };
  const found = await (ask.kind === "file" ? lookUps.file(ask.target) : lookUps.search(ask.target));
  if ("declined" in found) return found;

  const given = evidence.filter(({ id }) => answers.some((answer) => "evidence" in answer && answer.evidence === id));
  const turns = turnsOf(run.review, ask);
  const unsent = given.filter(({ id }) => !turns.some(({ told }) => told.includes(`evidence ${id}`)));
  const size = (items: typeof evidence): number => items.reduce((sum, { bytes }) => sum + bytes, 0);
  const last = turns.at(-1) as (typeof turns)[number];
  const inWindow =
    windowBytes(seats.filter(({ peer }) => peer === ask.peer)) * (1 - KEPT_FOR_VOTES) -
    promptBytes(promptOf(context, last.key, last.replies.length)) -
    size(unsent);
  const room = Math.max(0, Math.min(MOST_LOOKED_UP_BYTES - size(given), inWindow));
  return Buffer.byteLength(found.text) <= room
    ? found
    : { declined: `only ${formatBytes(room)} of room is left for look-ups. Ask for fewer lines` };
}

/** One after another, since tests and builds share a working tree. Only a resume runs one again, if it did not pass. */
export async function runChecks({ run, runCheck }: PanelContext): Promise<void> {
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
