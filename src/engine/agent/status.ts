import { UserError } from "../errors";
import type { PeerId } from "../peers/catalog";
import type { Roster } from "../peers/roster";
import { seatPanel } from "../peers/seats";
import { whyPanelCannotApprove } from "../protocols/panel/vendors";
import type { Review } from "../review/model";
import type { Services } from "../service/host";
import { type Budget, listReviews, readBudget } from "../service/reading";
import { optional, readChoices, termsOf } from "../service/request";
import { NO_POLICY } from "../settings/policy";
import { PEER_LIST } from "../settings/values";
import { repositoryAt } from "../subject/capture";
import { summaryLabel } from "../wording";
import { type Caller, isWithin, knownAuthor } from "./caller";
import { ceilingOf } from "./limits";

const RECENT_REVIEWS = 5;

export interface AgentStatus {
  author: string;
  roots: string[];
  panel: string[];
  /** Why this panel cannot approve the agent's work, if so. */
  cannotApprove?: string;
  budget: Budget;
  reviews: { id: string; outcome: string; scope: string }[];
}

/** All that it has read lies within the roots. */
export function isVisible(roots: readonly string[], { subject: { root, target }, terms }: Review): boolean {
  const places = [root, terms.spec?.file, ...(target.kind === "document" ? [target.file, target.parent] : [])];
  const known = places.filter((place) => typeof place === "string");
  return known.length > 0 && known.every((place) => isWithin(roots, place));
}

export async function statusOf(services: Services, caller: Caller, roots: string[]): Promise<AgentStatus> {
  const { store } = services;
  const roster = await services.roster();
  const ours = store.roots().filter((root) => isWithin(roots, root));
  const lists = await Promise.all(ours.map((root) => listReviews(services, RECENT_REVIEWS, root)));
  const budget = readBudget(services);
  const chosen = optional(PEER_LIST, caller.terms.peers, "--peers") ?? roster.settings.panel;
  const lack = await whyNoApproval(services, roster, chosen, knownAuthor(services, caller), roots[0]);
  return {
    author: knownAuthor(services, caller) ?? "the model that you name",
    roots,
    panel: chosen ?? roster.byDefault(),
    ...(lack && { cannotApprove: `${lack} Only the user can mend that.` }),
    budget: { ...budget, reviewCeilingUsd: ceilingOf(services, caller) ?? budget.reviewCeilingUsd },
    reviews: lists
      .flat()
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
      .slice(0, RECENT_REVIEWS)
      .filter(({ id }) => isVisible(roots, store.load(id)))
      .map((review) => ({ id: review.id, outcome: summaryLabel(review), scope: review.scope })),
  };
}

async function whyNoApproval(
  services: Services,
  roster: Roster,
  chosen: PeerId[] | null,
  named: string | null,
  root: string | undefined,
): Promise<string | null> {
  try {
    const policy = (root === undefined ? null : await repositoryAt(services.surroundings, root))?.policy ?? NO_POLICY;
    const { author } = readChoices({ author: named ?? "none" }, roster.settings);
    const seats = seatPanel(roster, chosen, policy);
    const missing = seats.find(({ required, barred }) => required && barred);
    if (missing)
      return `This panel cannot approve: the repository requires ${missing.peer}, which ${missing.barred?.message}.`;
    const vendors = seats.flatMap(({ barred, vendor }) => (barred ? [] : [vendor]));
    return whyPanelCannotApprove(vendors, termsOf(roster.settings, { author, policy, focus: null }));
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
