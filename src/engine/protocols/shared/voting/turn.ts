import { quotableFiles } from "../../../evidence/items";
import { QuoteChecker } from "../../../evidence/quotes";
import type { Problem } from "../../../model/problem";
import { findTurn, turnsOf } from "../../../model/queries";
import type { CheckedReply, Turn, TurnKey } from "../../../model/review";
import { seatOf } from "../../../model/seat";
import { answerWithinTurn } from "./answers";
import { checkReply } from "./check-reply";
import type { VotingContext } from "./context";
import { promptOf } from "./conversation";

/** A peer answers, has its look-ups answered, and is corrected once if its status does not follow from its reply. */
export async function castVote(context: VotingContext, key: TurnKey): Promise<void> {
  const { run, promptInput } = context;
  const turn = (): Turn => findTurn(run.review, key) as Turn;
  let last = null as CheckedReply | null;
  const { failure, flaws } = await run.turn({
    key,
    seat: seatOf(context, key),
    prompt: () => promptOf(context, key, 0),
    isFinal: run.review.isAdvisory,
    async read(text, stage) {
      const paths = promptInput.shards[key.shard]?.paths ?? [];
      if (turn().replies[stage] === undefined) {
        const shown = { paths, quotes: quotesFor(context, key), snapshot: promptInput.snapshot };
        run.record(checkReply(text, { review: run.review, turn: key, stage, ...shown }));
      }
      last = turn().replies[stage] as CheckedReply;
      const answer = await answerWithinTurn(context, key, stage);
      return answer === null ? { flaws: last.flaws } : { answer };
    },
    soften() {
      const canBeSoftened = !turn().softened && turn().briefMessage !== null;
      if (canBeSoftened) run.record({ type: "turn_softened", turn: key });
      return canBeSoftened;
    },
  });
  const problem = failure ?? (last && flaws.length > 0 ? problemOfFlawed(last) : null);
  run.record({ type: "turn_ended", turn: key, problem });
}

/** The snapshot, and the evidence that this peer was given. */
function quotesFor({ run, promptInput }: VotingContext, key: TurnKey): QuoteChecker {
  const told = new Set(turnsOf(run.review, key).flatMap((turn) => turn.told));
  const evidence = run.review.evidence.filter(({ id, shard }) => shard === key.shard || told.has(`evidence ${id}`));
  return new QuoteChecker([
    ...evidence.flatMap((item) => quotableFiles(item, run.blobs.text(item.sha256), item.id)),
    ...promptInput.snapshot.files,
  ]);
}

/** What a flawed reply leaves open is for the gate to weigh. Only one that shows no reading at all is a failure. */
function problemOfFlawed({ status, cited, flaws }: CheckedReply): Problem | null {
  if (status === null) return { kind: "unreadable", message: `gave an unreadable reply (${flaws[0]})` };
  return status === "READY" && !cited
    ? { kind: "unsupported", message: "said ready without a quote that checks" }
    : null;
}
