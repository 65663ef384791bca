import { UserError } from "../../base/errors";
import { mergeFindings } from "../../findings/merge";
import type { ReviewEvent } from "../../model/events";
import { interruptionEvents } from "../../model/interruption";
import { requireOpen } from "../../model/queries";
import { MARKS, type Review } from "../../model/review";
import { apply, protocolOf } from "../../protocols";
import { findingNamed, type Override, overrideEvent } from "../../protocols/shared/gate/overrides";
import type { Ruling } from "../../protocols/shared/protocol";
import type { Sources } from "../../protocols/shared/sources";
import type { Report } from "../../report/json";
import { LIMITS, requireLength } from "../../subject/limits";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import { sourcesOf } from "../sources";
import { amend, maskedReason, requireNewest } from "./amend";

/** Records a person's decision, and works the verdict out again. It calls nobody. */
export async function applyOverride(services: Services, id: string, given: Override): Promise<Report> {
  const stored = services.store.find(id);
  const {
    decide,
    mayBeExcused = () => false,
    settle,
    refuses,
    objectionSince,
    objectionMeanwhile,
  } = protocolOf(stored);
  const sources = sourcesOf(services);
  if (settle && given.kind === "dismiss")
    return settleFindings(services, id, [{ finding: given.finding, verdict: "reject", reason: given.reason }]);
  requirePerson(services, `${given.kind} anything`);
  if (refuses?.override) throw new UserError(refuses.override);
  const override = given.kind === "dismiss" ? { ...given, reason: await maskedReason(services, given.reason) } : given;
  const remembered = override.kind === "dismiss" ? await memoryEvents(stored, override, sources) : [];
  const objection = await objectionSince?.(stored, sources);
  return amend(services, id, (run) => {
    requireNewest(services, run.id);
    requireOpen(run.review);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    run.record(overrideEvent(run.review, override, mayBeExcused), ...remembered);
    // The limit of rounds does not bar approval, as every other stop does.
    const mayApprove = run.review.stop === null || run.review.stop.kind === "rounds";
    const stop = mayApprove && (objection ?? objectionMeanwhile?.(run.review, sources.history));
    if (stop) run.record({ type: "run_stopped", stop });
    run.record({ type: "run_ended", decision: decide(run.review) });
  });
}

async function memoryEvents(
  review: Review,
  dismissal: { finding: string; reason: string },
  sources: Sources,
): Promise<ReviewEvent[]> {
  // An interrupted review shows its findings merged.
  const merge = mergeFindings(review);
  const finding = findingNamed(merge ? apply(review, { ...merge, at: review.updatedAt }) : review, dismissal.finding);
  const memory = await protocolOf(review).memoryOfDismissal?.(review, finding, dismissal.reason.trim(), sources);
  return memory ? [{ type: "finding_remembered", finding: finding.id, memory }] : [];
}

/** Rules on the findings of a spec's review. Resuming has the edits verified. */
export async function settleFindings(
  services: Services,
  id: string,
  rulings: Ruling[],
  byAgent = services.shellAgent !== null,
): Promise<Report> {
  const review = services.store.find(id);
  const { settle, decide } = protocolOf(review);
  if (settle === undefined) throw new UserError(`Review ${review.id} is not of a spec or a plan.`);
  for (const { reason = "" } of rulings) requireLength("reason", reason, LIMITS.reasonChars);
  const record = await settle(review, rulings, byAgent, sourcesOf(services));
  return amend(services, id, (run) => {
    requireNewest(services, run.id);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    record(run);
    run.record({ type: "run_ended", decision: decide(run.review) });
  });
}

/** `mark` is real, noise or wont-fix. Any review's findings can be marked, an older one's too. */
export async function markFinding(
  services: Services,
  id: string,
  finding: string,
  mark: string,
  given = "",
): Promise<Report> {
  requirePerson(services, "mark a finding");
  const kind = MARKS.find((known) => known.replace("_", "") === mark.toLowerCase().replace(/[^a-z]/g, ""));
  if (kind === undefined) throw new UserError(`The mark is "${mark}". It must be real, noise or wont-fix.`);
  const reason = await maskedReason(services, given.trim());
  return amend(services, id, (run) =>
    run.record({ type: "finding_marked", finding: findingNamed(run.review, finding).id, kind, reason }),
  );
}
