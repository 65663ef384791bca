import { renderEvidence } from "../../evidence/items";
import type { PeerId } from "../../model/catalog";
import { invalidReply } from "../../model/problem";
import { promptBytes } from "../../model/prompt";
import type { Evidence, Finding, Review } from "../../model/review";
import { seatOf } from "../../model/seat";
import type { Reaction } from "../shared/run";
import { windowBytes } from "../shared/voting/prompt-input";
import { documentVersionOf, type SpecContext } from "./context";
import { type Settled, settle, settlementEvents } from "./dispositions";
import { findingsToSettle, isResolving, lastSettlement, openClaimsOf, specStateOf, votesSince } from "./finding-status";
import { openQuestionLines, questionsOn } from "./questions";
import { parseSettling, settlePrompt } from "./settle-prompt";
import type { Step } from "./state";

const MOST_EVIDENCE_BYTES = 60_000;
/** The rest of the window is kept for a reply and its correction. */
const WINDOW_SHARE = 0.6;

/** The settler accepts each finding with an edit, rejects it or asks the author. Returns whether it settled them all. */
export async function playSettle(context: SpecContext, { snapshot }: Step): Promise<boolean> {
  const { run } = context;
  const { review } = run;
  const { kind, slices, steps, settler } = specStateOf(review);
  const due = findingsToSettle(review);
  const key = { snapshot, round: steps.length, peer: settler as PeerId, shard: 0 };
  const settling = {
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
  };
  const seat = seatOf(context, key);
  const room = windowBytes([seat]) * WINDOW_SHARE - promptBytes(settlePrompt({ ...settling, evidence: [] }));
  const evidence = evidenceToShow(review, due, room).map((item) => renderEvidence(item, run.blobs.text(item.sha256)));
  const prompt = settlePrompt({ ...settling, evidence });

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
  const { failure } = await run.turn({ key, seat, prompt: () => prompt, read });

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

/** What the findings quote, then the auditors' other look-ups, newest first: an edit about the code needs the code. */
function evidenceToShow({ evidence }: Review, due: Finding[], room: number): Evidence[] {
  const quoted = new Set(due.flatMap(({ claims }) => claims.map(({ citation }) => citation.anchor?.evidence)));
  const shown = evidence.filter(({ id }) => quoted.has(id));
  let left = Math.min(room, MOST_EVIDENCE_BYTES) - shown.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const item of evidence.toReversed()) {
    if (quoted.has(item.id) || item.bytes > left) continue;
    shown.push(item);
    left -= item.bytes;
  }
  return shown;
}
