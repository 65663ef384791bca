import { Passages } from "../../findings/passages";
import { remedy } from "../../model/remedy";
import type { Stop, Terms } from "../../model/review";
import { isSubscription, type Seat } from "../../model/seat";
import { withholdWords } from "../shared/change/excluded-since";
import { type ChangeReview, changeWork } from "../shared/change/work";
import { independentVendors, lackOfVendors, whyPanelCannotApprove } from "../shared/gate/vendors";
import type { SeatOffer } from "../shared/plan";
import type { Work } from "../shared/protocol";
import type { Seating, Sources } from "../shared/sources";
import { CHANGES } from "../shared/threads";
import type { VotingContext } from "../shared/voting/context";
import { runVote } from "../shared/voting/run";
import { Recall } from "./recall";
import { rememberWithdrawals } from "./remember";

type Play = (context: VotingContext) => Promise<Stop | null>;

/** The vote, with what the repository remembers of the code that peers look up. It remembers what they withdraw. */
export function rememberingVote(sources: Sources, { promptInput, lookUps }: ChangeReview): Play {
  return async (context) => {
    const { run } = context;
    if (run.review.thread !== CHANGES) return runVote(context);
    const memory = new Recall(sources, { root: run.review.subject.root, promptInput, lookUps });
    const recall = async (): Promise<void> => {
      const recalled = (await memory.since(run.review))(run.review);
      const { findings } = withholdWords(sources.history, recalled, [], run.review.terms.policy.exclude);
      if (findings.length > 0) run.record({ type: "findings_recalled", findings });
    };
    await recall();
    const stop = await runVote({ ...context, recall });
    run.record(...(await rememberWithdrawals(run.review, new Passages(promptInput.snapshot, lookUps))));
    return stop;
  };
}

/** The panel's work, whose plan also tells what keeps these seats from approving. */
export function panelWork(change: ChangeReview, play: Play): Work {
  const { seating, seats, promptInput } = change;
  const work = changeWork(change, play);
  return {
    ...work,
    async plan(review, ...rest) {
      const plan = await work.plan(review, ...rest);
      if (promptInput.shards.length === 0) return plan;
      const seatOffer = offerFor(seating, seats, review.terms);
      return { ...plan, seatOffer, warnings: warningsAbout(seats, review.terms, seatOffer) };
    },
  };
}

function offerFor(seating: Seating, seats: readonly Seat[], terms: Terms): SeatOffer | null {
  const { policy } = terms;
  const seated = seats.filter(({ unavailable }) => unavailable === null).map(({ vendor }) => vendor);
  if (lackOfVendors(seated, terms) === null) return null;
  const isAuthors = ({ vendor }: { vendor: string | null }): number =>
    1 - independentVendors([vendor], terms.author).length;
  const offer = seating
    .spare(seats, policy)
    .sort((a, b) => isAuthors(a) - isAuthors(b))
    .find(({ vendor }) => lackOfVendors([...seated, vendor], terms) === null);
  return offer
    ? { peer: offer.peer, model: offer.model, vendor: offer.vendor as string, subscription: isSubscription(offer) }
    : null;
}

function warningsAbout(seats: readonly Seat[], terms: Terms, offer: SeatOffer | null): string[] {
  const callable = seats.filter(({ unavailable }) => unavailable === null);
  if (callable.length === 0) return [];
  const warnings = seats.flatMap(({ peer, unavailable, required }) => {
    const consequence = required ? " This repository requires it, so the panel cannot approve." : "";
    return unavailable
      ? [`${peer} ${unavailable.message}.${consequence} ${remedy(peer, unavailable) ?? ""}`.trim()]
      : [];
  });
  const lack = whyPanelCannotApprove(
    callable.map(({ vendor }) => vendor),
    terms,
  );
  const remedied = offer ? ` Seating ${offer.peer} (${offer.vendor}) too would let it approve.` : "";
  return lack === null ? warnings : [...warnings, `${lack} It still reports its findings.${remedied}`];
}
