import { proposeCeilingUsd } from "../budget/ceilings";
import { leastToBegin } from "../budget/estimate";
import { type Ceilings, toUsd } from "../budget/money";
import { stateOf } from "../findings/support";
import { PEERS, type PeerId } from "../peers/catalog";
import { type Prompt, promptBytes } from "../peers/peer";
import { remedy } from "../peers/remedy";
import type { Roster } from "../peers/roster";
import { isSubscription } from "../peers/routes/offer";
import { isAllowed, type Seat } from "../peers/seats";
import { strongestOfEachVendor } from "../peers/strength";
import { panelPrompt } from "../prompts/panel";
import { messagesFor, newsFor } from "../protocols/panel/briefing";
import { independentVendors } from "../protocols/panel/gate";
import type { Material } from "../protocols/panel/material";
import { estimateTurn } from "../protocols/panel/rounds";
import type { Review, Terms } from "../review/model";
import type { AddedSecret, ManifestEntry } from "../subject/model";
import { listed } from "../wording";

export interface PlannedPeer {
  id: PeerId;
  vendor: string | null;
  model: string;
  host: string;
  subscription: boolean;
  /** Why it will not be called. */
  problem: string | null;
  promptBytes: number;
  usualUsd: number;
  worstUsd: number;
}

export interface SeatOffer {
  peer: PeerId;
  model: string;
  vendor: string;
  subscription: boolean;
}

/** What a review would send, to whom, and at what price. Making one calls nobody. */
export interface Plan {
  scope: string;
  author: PeerId | null;
  files: ManifestEntry[];
  shards: number;
  maskedSecrets: number;
  addedSecrets: AddedSecret[];
  peers: PlannedPeer[];
  /** Of the first round. Whatever follows stops at the ceiling. */
  usualUsd: number;
  worstUsd: number;
  ceilingUsd: number | null;
  subscriptionCalls: number;
  callCeiling: number;
  /** A peer that would let this panel approve, if it cannot. */
  seatOffer: SeatOffer | null;
  proposedCeilingUsd: number;
  /** Commands that would run. */
  checks: string[];
  /** Findings that earlier reviews of the branch left open. */
  carriedFindings: number;
  /** The review whose verdict would be returned, with no call. */
  storedAnswer: string | null;
  warnings: string[];
  /** Why this panel cannot start. A dry run shows the rest all the same. */
  cannotStart: string | null;
  /** The first round's prompt for each shard. */
  prompts: Omit<Prompt, "schema">[];
}

export interface Seating {
  roster: Roster;
  material: Material;
  seats: Seat[];
  cannotStart: string | null;
}

export function planOf(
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
      terms.blockingSeverity,
      [...messages, ...(full === null ? [] : [full])].map((text) => ({ role: "user", text })),
    );
  });
  const estimates = seats.map((seat) => prompts.map((prompt) => estimateTurn(seat, prompt, settings.timeoutMs)));
  const total = (calls: (typeof estimates)[number], kind: "usual" | "worst"): number =>
    calls.reduce((sum, call) => sum + call[kind], 0);
  const all = estimates.flat();
  const bytes = prompts.reduce((sum, prompt) => sum + promptBytes(prompt), 0);
  return {
    scope: snapshot.scope,
    author: terms.author,
    files: snapshot.manifest,
    shards: shards.length,
    maskedSecrets: snapshot.maskedSecrets,
    addedSecrets: snapshot.addedSecrets,
    peers: seats.map(({ peer, kind, vendor, model, host, barred }, index) => ({
      id: peer,
      vendor,
      model,
      host,
      subscription: isSubscription({ kind }),
      problem: barred?.message ?? null,
      promptBytes: barred ? 0 : bytes,
      usualUsd: toUsd(total(estimates[index] ?? [], "usual")),
      worstUsd: toUsd(total(estimates[index] ?? [], "worst")),
    })),
    usualUsd: toUsd(total(all, "usual")),
    worstUsd: toUsd(total(all, "worst")),
    ceilingUsd: ceilings && toUsd(ceilings.review),
    subscriptionCalls: shards.length * seats.filter((seat) => isSubscription(seat) && !seat.barred).length,
    callCeiling: settings.maxCalls.review,
    seatOffer,
    proposedCeilingUsd: proposeCeilingUsd(leastToBegin(all)),
    warnings: isPanel ? warningsAbout(seats, terms, seatOffer) : [],
    checks: review.checks.map(({ command }) => command),
    carriedFindings: review.findings.filter((finding) => finding.carried && stateOf(finding) === "open").length,
    cannotStart,
    prompts: prompts.map(({ system, messages }) => ({ system, messages })),
  };
}

function offerFor(roster: Roster, seats: readonly Seat[], { author, policy }: Terms): SeatOffer | null {
  const seated = seats.filter(({ barred }) => barred === null).map(({ vendor }) => vendor);
  if (independentVendors(seated, author).length !== 1) return null;
  const others = roster
    .available()
    .filter((offer) => isAllowed(offer, policy) && !seats.some(({ peer }) => peer === offer.peer));
  const offer = strongestOfEachVendor(others).find(
    ({ vendor }) => independentVendors([...seated, vendor], author).length > 1,
  );
  return offer
    ? { peer: offer.peer, model: offer.model, vendor: offer.vendor as string, subscription: isSubscription(offer) }
    : null;
}

function warningsAbout(seats: readonly Seat[], { author }: Terms, offer: SeatOffer | null): string[] {
  const callable = seats.filter(({ barred }) => barred === null);
  if (callable.length === 0) return [];
  const warnings = seats.flatMap(({ peer, barred, required }) => {
    const consequence = required ? " This repository requires it, so the panel cannot approve." : "";
    return barred ? [`${peer} ${barred.message}.${consequence} ${remedy(peer, barred) ?? ""}`.trim()] : [];
  });
  const vendors = independentVendors(
    callable.map(({ vendor }) => vendor),
    author,
  );
  if (vendors.length < 2) {
    const besides = author ? ` besides the author's (${PEERS[author].vendor})` : "";
    warnings.push(
      `This panel cannot approve: that takes two vendors${besides}, and it has ${vendors.length === 0 ? "none" : `only ${listed(vendors)}`}. It still reports its findings.${offer ? ` Seating ${offer.peer} (${offer.vendor}) too would let it approve.` : ""}`,
    );
  }
  return warnings;
}
