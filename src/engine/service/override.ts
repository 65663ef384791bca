import { requirePerson } from "../agent/shell";
import { UserError } from "../errors";
import { PROTOCOLS } from "../protocols";
import { findingNamed, type Override, overrideEvent } from "../protocols/panel/overrides";
import type { Report } from "../report/report";
import { interruptionEvents } from "../review/interruption";
import { MARKS } from "../review/model";
import { requireOpen } from "../review/queries";
import { amend, maskedReason } from "./amend";
import type { Services } from "./host";
import { objectionSince } from "./objection-since";
import { objectionMeanwhile } from "./side-by-side";
import { settleFindings } from "./spec-settle";
import { requireNewest } from "./thread";

/** Records a person's decision, and works the verdict out again. It calls nobody. */
export async function applyOverride(services: Services, id: string, given: Override): Promise<Report> {
  const stored = services.store.load(services.store.resolveId(id));
  const { protocol } = stored;
  if (protocol === "spec" && given.kind === "dismiss")
    return settleFindings(
      services,
      id,
      [{ finding: given.finding, verdict: "reject", reason: given.reason }],
      services.shellAgent !== null,
    );
  requirePerson(services, `${given.kind} anything`);
  const { decide, mayBeExcused } = PROTOCOLS[protocol];
  const override = given.kind === "dismiss" ? { ...given, reason: await maskedReason(services, given.reason) } : given;
  const objection = await objectionSince(services, stored);
  return amend(services, id, (run) => {
    requireNewest(services, run.id);
    requireOpen(run.review);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    run.record(overrideEvent(run.review, override, mayBeExcused));
    const stop = run.review.stop === null && (objection ?? objectionMeanwhile(run.store, run.review));
    if (stop) run.record({ type: "run_stopped", stop });
    run.record({ type: "run_ended", decision: decide(run.review) });
  });
}

/** Any review's findings can be marked, an older one's too. */
export async function markFinding(
  services: Services,
  id: string,
  finding: string,
  mark: string,
  given: string,
): Promise<Report> {
  const kind = MARKS.find((known) => known.replace("_", "") === mark.toLowerCase().replace(/[^a-z]/g, ""));
  if (kind === undefined) throw new UserError(`The mark is "${mark}". It must be real, noise or wont-fix.`);
  const reason = await maskedReason(services, given.trim());
  return amend(services, id, (run) =>
    run.record({ type: "finding_marked", finding: findingNamed(run.review, finding).id, kind, reason }),
  );
}
