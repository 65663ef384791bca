import type { Review } from "../review/model";
import type { Services } from "../service/host";
import { type Budget, listReviews, readBudget } from "../service/reading";
import { summaryLabel } from "../wording";
import { type Caller, isWithin, knownAuthor } from "./caller";
import { ceilingOf } from "./limits";

const RECENT_REVIEWS = 5;

export interface AgentStatus {
  author: string;
  roots: string[];
  panel: string[];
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
  return {
    author: knownAuthor(services, caller) ?? "the model that you name",
    roots,
    panel: caller.terms.peers?.split(",") ?? roster.settings.panel ?? roster.byDefault(),
    budget: { ...budget, reviewCeilingUsd: ceilingOf(services, caller) ?? budget.reviewCeilingUsd },
    reviews: lists
      .flat()
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
      .slice(0, RECENT_REVIEWS)
      .filter(({ id }) => isVisible(roots, store.load(id)))
      .map((review) => ({ id: review.id, outcome: summaryLabel(review), scope: review.scope })),
  };
}
