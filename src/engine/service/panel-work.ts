// What a panel's review or an opinion would cost, and how it is run.

import type { Ceilings } from "../budget/money";
import { runCheck } from "../evidence/checks";
import { stateOf } from "../findings/support";
import { remedy } from "../peers/remedy";
import type { Roster } from "../peers/roster";
import { isSubscription } from "../peers/routes/offer";
import { isAllowed, type Seat } from "../peers/seats";
import { strongestOfEachVendor } from "../peers/strength";
import { panelPrompt } from "../prompts/panel";
import { runOpinion } from "../protocols/opinion/opinion";
import { runChecks } from "../protocols/panel/answers";
import { messagesFor, newsFor } from "../protocols/panel/briefing";
import type { PanelContext } from "../protocols/panel/context";
import type { Material } from "../protocols/panel/material";
import { runPanel } from "../protocols/panel/panel";
import { independentVendors, lackOfVendors, whyPanelCannotApprove } from "../protocols/panel/vendors";
import type { Review, Stop, Terms } from "../review/model";
import { scopeOf } from "../review/queries";
import { type Plan, priceOf, type SeatOffer } from "./plan";
import type { Work } from "./prepared";
import type { Sources } from "./sources";

interface Seating {
  roster: Roster;
  material: Material;
  seats: Seat[];
  cannotStart: string | null;
}

/** With `onlyChecks`, no peer is called, and the run ends as the last one did. */
export function panelWork(
  seating: Seating,
  { lookUps, checkSite }: Sources,
  isStale: Work["isStale"],
  onlyChecks?: { stop: Stop | null },
): Work {
  const { roster, material, seats } = seating;
  return {
    roster,
    seats,
    material,
    isStale,
    plan: async (...given) => planOf(seating, ...given),
    async play(given) {
      const context: PanelContext = {
        ...given,
        material,
        seats,
        lookUps,
        runCheck: (...check) => runCheck(checkSite, ...check),
      };
      if (onlyChecks) return runChecks(context).then(() => onlyChecks.stop);
      return (given.run.review.protocol === "opinion" ? runOpinion : runPanel)(context);
    },
  };
}

function planOf(
  { roster, material, seats, cannotStart }: Seating,
  review: Review,
  ceilings: Ceilings | null,
  textOf: (hash: string) => string,
): Omit<Plan, "storedAnswer"> {
  const { snapshot, shards } = material;
  const { terms } = review;
  const { settings } = roster;
  const isPanel = review.protocol === "panel" && shards.length > 0;
  const seatOffer = isPanel ? offerFor(roster, seats, terms) : null;
  // Peers' first prompts differ only in the order of earlier findings, and in which are marked as their own.
  const prompts = shards.map(({ messages }, shard) => {
    const { full } = messagesFor(newsFor(review, material, { peer: seats[0]?.peer ?? "codex", shard }, 1), textOf);
    return panelPrompt(
      terms,
      [...messages, ...(full === null ? [] : [full])].map((text) => ({ role: "user", text })),
    );
  });
  const calls = seats.flatMap((seat) => prompts.map((prompt) => ({ seat, prompt })));
  return {
    scope: scopeOf(review),
    author: terms.author,
    files: snapshot.manifest,
    shards: shards.length,
    maskedSecrets: snapshot.maskedSecrets,
    addedSecrets: snapshot.addedSecrets,
    ...priceOf(settings, seats, calls, ceilings),
    seatOffer,
    pipeline: null,
    warnings: isPanel ? warningsAbout(seats, terms, seatOffer) : [],
    checks: review.checks.map(({ command }) => command),
    carriedFindings: review.findings.filter((finding) => finding.carried && stateOf(finding) === "open").length,
    cannotStart,
    prompts: prompts.map(({ system, messages }) => ({ system, messages })),
  };
}

function offerFor(roster: Roster, seats: readonly Seat[], terms: Terms): SeatOffer | null {
  const { policy } = terms;
  const seated = seats.filter(({ barred }) => barred === null).map(({ vendor }) => vendor);
  if (lackOfVendors(seated, terms) === null) return null;
  const others = roster
    .available()
    .filter((offer) => isAllowed(offer, policy) && !seats.some(({ peer }) => peer === offer.peer));
  const isAuthors = ({ vendor }: { vendor: string | null }): number =>
    1 - independentVendors([vendor], terms.author).length;
  const offer = strongestOfEachVendor(others)
    .sort((a, b) => isAuthors(a) - isAuthors(b))
    .find(({ vendor }) => lackOfVendors([...seated, vendor], terms) === null);
  return offer
    ? { peer: offer.peer, model: offer.model, vendor: offer.vendor as string, subscription: isSubscription(offer) }
    : null;
}

function warningsAbout(seats: readonly Seat[], terms: Terms, offer: SeatOffer | null): string[] {
  const callable = seats.filter(({ barred }) => barred === null);
  if (callable.length === 0) return [];
  const warnings = seats.flatMap(({ peer, barred, required }) => {
    const consequence = required ? " This repository requires it, so the panel cannot approve." : "";
    return barred ? [`${peer} ${barred.message}.${consequence} ${remedy(peer, barred) ?? ""}`.trim()] : [];
  });
  const lack = whyPanelCannotApprove(
    callable.map(({ vendor }) => vendor),
    terms,
  );
  const remedied = offer ? ` Seating ${offer.peer} (${offer.vendor}) too would let it approve.` : "";
  return lack === null ? warnings : [...warnings, `${lack} It still reports its findings.${remedied}`];
}
