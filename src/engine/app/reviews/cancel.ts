import { requirePerson } from "../agents/shell";
import type { Services } from "../host";

/** Works on a review of any process. False if it was not running. */
export function cancelReview(services: Services, id: string): boolean {
  const { store, runs } = services;
  const fullId = store.resolveId(id);
  if (services.shellAgent && !store.load(fullId).byAgent) requirePerson(services, "cancel the user's review");
  runs.get(fullId)?.cancel();
  return store.leases.cancel(fullId);
}
