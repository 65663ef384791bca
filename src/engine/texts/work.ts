// What the review of a text would cost, and how it is run.
import type { Ceilings } from "../budget/money";
import { UserError } from "../errors";
import type { Roster } from "../peers/roster";
import type { Seat } from "../peers/seats";
import { revisionPrompt } from "../prompts/draft";
import { panelPrompt } from "../prompts/panel";
import { runDraft } from "../protocols/draft/draft";
import { canRevise, type DraftMaterial, draftingOf } from "../protocols/draft/material";
import { revisingOf } from "../protocols/draft/revise";
import { lackOfVendors } from "../protocols/panel/vendors";
import type { Submission } from "../review/drafting";
import type { Review } from "../review/model";
import { votersOf } from "../review/queries";
import { differsFrom } from "../service/documents";
import type { Services } from "../service/host";
import { priceOf } from "../service/plan";
import type { Work } from "../service/prepared";

interface Casting extends Pick<Submission, "mode" | "lead"> {
  roster: Roster;
  seats: Seat[];
  material: DraftMaterial;
  cannotStart: string | null;
}

export async function hasTextChanged(services: Services, { subject: { target }, drafting }: Review): Promise<boolean> {
  return target.kind === "document" && differsFrom(services, target.file, drafting?.original?.document ?? null);
}

export function draftWork(services: Services, casting: Casting): Work {
  const { roster, seats, material } = casting;
  return {
    roster,
    seats,
    material,
    isStale: (review) => hasTextChanged(services, review),
    plan: async (review, ceilings, textOf) => planOf(casting, review, ceilings, textOf),
    play: (context) => runDraft({ ...context, seats }),
  };
}

function planOf(
  casting: Casting,
  stored: Review,
  ceilings: Ceilings | null,
  textOf: (hash: string) => string,
): Awaited<ReturnType<Work["plan"]>> {
  const { roster, seats, material, cannotStart, mode, lead } = casting;
  const review = { ...stored, seats, drafting: { ...draftingOf(stored), mode, lead } };
  const { snapshot, shards, subject } = material;
  const writers = seats.filter(
    ({ peer, barred }) => barred === null && (mode === "circular" || (mode !== "vote" && peer === lead)),
  );
  const cramped = writers.find((seat) => !canRevise(seat, subject));
  if (cramped)
    throw new UserError(
      `The text is too long for ${cramped.peer} to revise as a whole. Leave that peer out, or split the text.`,
    );

  const voters =
    mode === "circular" ? [] : seats.filter(({ peer }) => votersOf(review).some((voter) => voter.peer === peer));
  const writing = revisionPrompt(revisingOf(review, subject, textOf));
  const voting = shards.map(({ messages }) =>
    panelPrompt(
      review.terms,
      messages.map((text) => ({ role: "user", text })),
    ),
  );
  const calls = [
    ...voters.flatMap((seat) => voting.map((prompt) => ({ seat, prompt }))),
    ...writers.map((seat) => ({ seat, prompt: writing })),
  ];
  const deciding = (mode === "circular" ? writers : voters).filter(({ barred }) => barred === null);
  const lack = lackOfVendors(
    deciding.map(({ vendor }) => vendor),
    review.terms,
  );
  const lacking = `This panel cannot approve: that takes ${lack?.takes}${lead ? " that do not lead" : ""}, and it has ${lack?.has}.`;
  const callable = seats.flatMap(({ barred, vendor }) => (barred === null ? [vendor] : []));
  const isEnoughForCircle = lead !== null && lackOfVendors(callable, review.terms) === null;
  const isHopeless = mode === "circular" ? writers.length < 2 : deciding.length === 0;
  return {
    ...priceOf(roster.settings, seats, calls, ceilings),
    ...{
      scope: snapshot.scope,
      author: review.terms.author,
      files: snapshot.manifest.slice(0, 1),
      shards: Math.max(1, shards.length),
    },
    ...{
      maskedSecrets: snapshot.maskedSecrets,
      addedSecrets: [],
      checks: [],
      seatOffer: null,
      carriedFindings: 0,
      pipeline: null,
    },
    warnings:
      lack && !isHopeless ? [`${lacking}${isEnoughForCircle ? " Circular mode can, since it has no lead." : ""}`] : [],
    cannotStart: cannotStart ?? (isHopeless ? `${lacking} Seat another peer.` : null),
    prompts: (mode === "circular" ? [writing] : voting).map(({ system, messages }) => ({ system, messages })),
  };
}
