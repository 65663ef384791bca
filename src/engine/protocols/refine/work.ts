// What the review of a text would cost, and how it is run.

import { UserError } from "../../base/errors";
import { votersOf } from "../../model/queries";
import type { Review } from "../../model/review";
import type { Seat } from "../../model/seat";
import { lackOfVendors } from "../shared/gate/vendors";
import type { Price, WorkPlan } from "../shared/plan";
import { votePrompt } from "../shared/prompts/vote";
import type { Work } from "../shared/protocol";
import type { PlannedCall } from "../shared/run";
import type { Seating } from "../shared/sources";
import { revisionPrompt } from "./prompts";
import { withState } from "./reduce";
import { revisingOf } from "./revise";
import { runRefine } from "./run";
import type { RefineEvent, Submission } from "./state";
import { canRevise, type RefineInput, refineStateOf } from "./versions";

interface Casting extends Pick<Submission, "mode" | "lead"> {
  seating: Seating;
  seats: Seat[];
  promptInput: RefineInput;
  cannotStart: string | null;
}

export function refineWork(casting: Casting): Work<RefineEvent> {
  const { seating, seats, promptInput } = casting;
  return {
    seating,
    seats,
    promptInput,
    plan: async (...given) => planOf(casting, ...given),
    play: (run) => runRefine({ run, seats }),
  };
}

function planOf(
  casting: Casting,
  stored: Review,
  price: (calls: PlannedCall[]) => Price,
  textOf: (hash: string) => string,
): WorkPlan {
  const { seats, promptInput, cannotStart, mode, lead } = casting;
  const review = { ...stored, seats, ...withState({ ...refineStateOf(stored), mode, lead }) };
  const { snapshot, shards, subject } = promptInput;
  const writers = seats.filter(
    ({ peer, unavailable }) => unavailable === null && (mode === "circular" || (mode !== "vote" && peer === lead)),
  );
  const cramped = writers.find((seat) => !canRevise(seat, subject));
  if (cramped)
    throw new UserError(
      `The text is too long for ${cramped.peer} to revise as a whole. Leave that reviewer out, or split the text.`,
    );

  const voters =
    mode === "circular" ? [] : seats.filter(({ peer }) => votersOf(review).some((voter) => voter.peer === peer));
  const writing = revisionPrompt(revisingOf(review, subject, textOf));
  const voting = shards.map(({ messages }) =>
    votePrompt(
      review.terms,
      messages.map((text) => ({ role: "user", text })),
    ),
  );
  const calls = [
    ...voters.flatMap((seat) => voting.map((prompt) => ({ seat, prompt }))),
    ...writers.map((seat) => ({ seat, prompt: writing })),
  ];
  const deciding = (mode === "circular" ? writers : voters).filter(({ unavailable }) => unavailable === null);
  const lack = lackOfVendors(
    deciding.map(({ vendor }) => vendor),
    review.terms,
  );
  const lacking = `This panel cannot approve: that takes ${lack?.takes}${lead ? " that do not lead" : ""}, and it has ${lack?.has}.`;
  const callable = seats.flatMap(({ unavailable, vendor }) => (unavailable === null ? [vendor] : []));
  const isEnoughForCircle = lead !== null && lackOfVendors(callable, review.terms) === null;
  const isHopeless = mode === "circular" ? writers.length < 2 : deciding.length === 0;
  return {
    ...price(calls),
    files: snapshot.manifest.slice(0, 1),
    shards: Math.max(1, shards.length),
    maskedSecrets: snapshot.maskedSecrets,
    warnings:
      lack && !isHopeless ? [`${lacking}${isEnoughForCircle ? " Circular mode can, since it has no lead." : ""}`] : [],
    cannotStart: cannotStart ?? (isHopeless ? `${lacking} Seat another reviewer.` : null),
    prompts: mode === "circular" ? [writing] : voting,
  };
}
