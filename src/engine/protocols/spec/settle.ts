import { renderEvidence } from "../../evidence/items";
import type { PeerId } from "../../model/catalog";
import { invalidReply } from "../../model/problem";
import { seatOf } from "../../model/seat";
import type { Reaction } from "../shared/run";
import { documentVersionOf, type SpecContext } from "./context";
import { type Settled, settle, settlementEvents } from "./dispositions";
import { findingsToSettle, isResolving, lastSettlement, openClaimsOf, specStateOf, votesSince } from "./finding-status";
import { openQuestionLines, questionsOn } from "./questions";
import { parseSettling, settlePrompt } from "./settle-prompt";
import type { Step } from "./state";

/** The settler accepts each finding with an edit, rejects it or asks the author. Returns whether it settled them all. */
export async function playSettle(context: SpecContext, { snapshot }: Step): Promise<boolean> {
  const { run } = context;
  const { review } = run;
  const { kind, slices, steps, settler } = specStateOf(review);
  const due = findingsToSettle(review);
  const key = { snapshot, round: steps.length, peer: settler as PeerId, shard: 0 };
  const quoted = new Set(due.flatMap(({ claims }) => claims.map(({ citation }) => citation.anchor?.evidence)));
  const prompt = settlePrompt({
    kind,
    slices,
    version: documentVersionOf(run.blobs, review),
    findings: due.map((finding) => {
      const settlement = lastSettlement(review, finding);
      const objections = settlement ? votesSince(finding, settlement).filter((vote) => !isResolving(vote)) : [];
      return {
        ...{ id: finding.id, claims: openClaimsOf(finding), questions: questionsOn(review, finding) },
        objections: objections.map(({ reason }) => reason),
      };
    }),
    openQuestions: openQuestionLines(review),
    evidence: review.evidence.flatMap((item) =>
      quoted.has(item.id) ? renderEvidence(item, run.blobs.text(item.sha256)) : [],
    ),
  });

  let settled = null as Settled | null;
  let flaws: string[] = [];
  const read = (text: string): Reaction => {
    const parsed = parseSettling(text);
    if ("unreadable" in parsed) flaws = [parsed.unreadable];
    else {
      const named = (id: string) =>
        parsed.reply.dispositions.filter(({ finding }) => finding.trim().toUpperCase() === id);
      const given = parsed.reply.dispositions.flatMap((disposition) => {
        const finding = due.find(({ id }) => named(id).length === 1 && named(id)[0] === disposition);
        return finding ? [{ finding, disposition }] : [];
      });
      settled = settle(run.blobs, review, key.peer, given);
      const lacking = due.filter(({ id }) => named(id).length !== 1);
      flaws = [...settled.refusals, ...lacking.map(({ id }) => `${id} needs exactly one disposition.`)];
    }
    return { flaws };
  };
  const { failure } = await run.turn({ key, seat: seatOf(context, key), prompt: () => prompt, read });

  const problem = failure ?? invalidReply(flaws);
  // After a stop, the stored reply is still to be corrected on the text that it was about.
  const result = failure === null ? settled : null;
  run.recordWith(() => [
    ...(result ? settlementEvents(run.blobs, review, result) : []),
    { type: "turn_ended", turn: key, problem },
    ...(problem === null ? [{ type: "step_ended" as const }] : []),
  ]);
  return problem === null;
}
