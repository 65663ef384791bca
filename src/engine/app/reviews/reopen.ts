import { UserError } from "../../base/errors";
import { decisionOn, stateOf } from "../../findings/support";
import { interruptionEvents } from "../../model/interruption";
import { requireOpen } from "../../model/queries";
import { protocolOf } from "../../protocols";
import { findingNamed } from "../../protocols/shared/gate/overrides";
import { CHANGES } from "../../protocols/shared/threads";
import type { Report } from "../../report/json";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import { amend, requireNewest } from "./amend";

/** Undoes a dismissal, or a remembered withdrawal, in every review that holds it. It calls nobody. */
export async function reopenFinding(services: Services, id: string, named: string): Promise<Report> {
  requirePerson(services, "reopen a finding");
  const { decide, settle, refuses } = protocolOf(services.store.find(id));
  if (settle) throw new UserError("A spec's finding is not reopened. Accept it with an edit.");
  if (refuses?.override) throw new UserError(refuses.override);
  return amend(services, id, (run) => {
    // The later reviews of a change learn of it from the store.
    if (run.review.thread !== CHANGES) requireNewest(services, run.id);
    requireOpen(run.review);
    const finding = findingNamed(run.review, named);
    const decision = decisionOn(finding);
    if (decision === null)
      throw new UserError(
        `${finding.id} is ${stateOf(finding)}. Only a dismissed finding, or one withdrawn after your reply, can be reopened.`,
      );
    // It may have been dismissed on two branches, one by one.
    const others = services.store.memories.ofOrigin(finding.origin).flatMap((copy) => decisionOn(copy) ?? []);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    const undone = [...new Set([decision, finding.origin, ...others])];
    run.record({ type: "finding_reopened", finding: finding.id, undone });
    run.record({ type: "run_ended", decision: decide(run.review) });
  });
}
