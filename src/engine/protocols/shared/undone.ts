import { decisionOn } from "../../findings/support";
import type { Finding } from "../../model/review";
import type { History } from "./sources";

/** A person has reopened it, in this review or in another. */
export function isUndone({ memories }: History, finding: Finding): boolean {
  const decision = decisionOn(finding);
  return decision !== null && memories.isUndone(decision);
}
