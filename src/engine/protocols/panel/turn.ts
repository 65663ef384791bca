import { callPeer } from "../../calls/call";
import { quotableFiles } from "../../evidence/items";
import { QuoteChecker } from "../../evidence/quotes";
import type { Prompt } from "../../peers/peer";
import type { Problem } from "../../peers/problem";
import type { Seat } from "../../peers/seats";
import type { CheckedReply, Turn, TurnKey } from "../../review/model";
import { findTurn, turnsOf } from "../../review/queries";
import { isInvalidReply } from "../converse";
import { checkReply } from "./check";
import type { PanelContext } from "./context";
import { promptAt } from "./conversation";

export function seatOf({ seats }: PanelContext, { peer }: TurnKey): Seat {
  return seats.find((seat) => seat.peer === peer) as Seat;
}

export function promptOf({ run, material }: PanelContext, key: TurnKey, stage: number): Prompt {
  return promptAt(run.review, material, key, stage, (hash) => run.store.blob<string>(hash));
}

/** A peer answers, and is corrected once if its status does not follow from its reply. */
export async function takeTurn(context: PanelContext, key: TurnKey): Promise<void> {
  const problem = await answerTurn(context, key);
  context.run.record({ type: "turn_ended", turn: key, problem });
}

async function answerTurn(context: PanelContext, key: TurnKey): Promise<Problem | null> {
  const { run, material } = context;
  const turn = (): Turn => findTurn(run.review, key) as Turn;
  // Resuming a turn that ended on a reply which cannot be counted buys one more correction.
  const corrections = 1 + turn().endings.filter(isInvalidReply).length;

  for (let stage = 0; ; ) {
    const answer = await callPeer(context, {
      key: { ...key, stage },
      seat: seatOf(context, key),
      prompt: promptOf(context, key, stage),
    });
    if ("problem" in answer) {
      if (answer.problem.kind !== "refusal" || turn().softened || turn().briefMessage === null) return answer.problem;
      run.record({ type: "turn_softened", turn: key });
      continue;
    }
    if (turn().replies[stage] === undefined) {
      const paths = material.shards[key.shard]?.paths ?? [];
      run.record(
        checkReply(answer.text, { review: run.review, turn: key, stage, paths, quotes: quotesFor(context, key) }),
      );
    }
    const reply = turn().replies[stage] as CheckedReply;
    if (reply.flaws.length === 0) return null;
    if (stage++ >= corrections || run.review.protocol === "opinion") return problemOfFlawed(reply);
  }
}

/** The snapshot, and the evidence that this peer was given. */
function quotesFor({ run, material }: PanelContext, key: TurnKey): QuoteChecker {
  const told = new Set(turnsOf(run.review, key).flatMap((turn) => turn.told));
  const evidence = run.review.evidence.filter(({ id }) => told.has(`evidence ${id}`));
  return new QuoteChecker([
    ...evidence.flatMap((item) => quotableFiles(item, run.store.text(item.sha256), item.id)),
    ...material.snapshot.files,
  ]);
}

/** What a flawed reply leaves open is for the gate to weigh. Only one that shows no reading at all is a failure. */
function problemOfFlawed({ status, cited, flaws }: CheckedReply): Problem | null {
  if (status === null) return { kind: "unreadable", message: `gave an unreadable reply (${flaws[0]})` };
  return status === "READY" && !cited
    ? { kind: "unsupported", message: "said ready without a quote that checks" }
    : null;
}
