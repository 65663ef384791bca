import { requirePerson } from "../agents/shell";
import { forgetStops } from "../agents/stop-hook/memory";
import type { Services } from "../host";

/** Its spend is kept. */
export function deleteReview(services: Services, id: string): void {
  requirePerson(services, "delete a review");
  const fullId = services.store.resolveId(id);
  services.store.erasure.deleteReviews([fullId]);
  services.removeOrphanReports();
  services.notify(fullId);
}

/** Settings, keys and today's spend are kept. */
export function deleteAll(services: Services): void {
  requirePerson(services, "delete reviews");
  services.store.erasure.deleteAll(services.store.charges.dayOf());
  services.removeOrphanReports();
  forgetStops(services);
  services.notify("");
}
