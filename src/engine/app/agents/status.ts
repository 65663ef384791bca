import { UserError } from "../../base/errors";
import type { PeerId } from "../../model/catalog";
import { NO_POLICY } from "../../model/policy";
import type { Review } from "../../model/review";
import type { PeerDirectory } from "../../peers/directory";
import { seatPanel } from "../../peers/seats";
import { whyPanelCannotApprove } from "../../protocols/shared/gate/vendors";
import { optional, readChoices, termsOf } from "../../protocols/shared/request";
import type { Budget } from "../../report/json";
import { summaryLabel } from "../../report/labels";
import { PEER_LIST } from "../../settings/values";
import { repositoryAt } from "../../subject/capture";
import type { Services } from "../host";
import { listReviewsIn, readBudget } from "../reviews/reading";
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
  const directory = await services.directory();
  const ours = store.roots().filter((root) => isWithin(roots, root));
  const lists = await Promise.all(ours.map((root) => listReviewsIn(services, RECENT_REVIEWS, root)));
  const budget = readBudget(services);
  const chosen = optional(PEER_LIST, caller.terms.peers, "--peers") ?? directory.settings.panel;
  const lack = await whyNoApproval(services, directory, chosen, knownAuthor(services, caller), roots[0]);
  return {
    author: knownAuthor(services, caller) ?? "the model that you name",
    roots,
    panel: chosen ?? directory.byDefault(),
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
  directory: PeerDirectory,
  chosen: PeerId[] | null,
  named: string | null,
  root: string | undefined,
): Promise<string | null> {
  try {
    const policy = (root === undefined ? null : await repositoryAt(services.environment, root))?.policy ?? NO_POLICY;
    const { author } = readChoices({ author: named ?? "none" }, directory.settings);
    const seats = seatPanel(directory, chosen, policy);
    const missing = seats.find(({ required, unavailable }) => required && unavailable);
    if (missing)
      return `This panel cannot approve: the repository requires ${missing.peer}, which ${missing.unavailable?.message}.`;
    const vendors = seats.flatMap(({ unavailable, vendor }) => (unavailable ? [] : [vendor]));
    return whyPanelCannotApprove(vendors, termsOf(directory.settings, { author, policy, focus: null }));
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
