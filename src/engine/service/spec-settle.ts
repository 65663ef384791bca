import type { Edit } from "../document/edits";
import { UserError } from "../errors";
import { editOfFix } from "../findings/fix-overlap";
import { offeredFix } from "../findings/offered-fix";
import { findingNamed } from "../protocols/panel/overrides";
import { draftOf } from "../protocols/spec/context";
import { settle, settlementEvents } from "../protocols/spec/dispositions";
import { fateOf, findingsWith } from "../protocols/spec/fates";
import { decideSpec } from "../protocols/spec/gate";
import type { Report } from "../report/report";
import { interruptionEvents } from "../review/interruption";
import type { Finding, Review } from "../review/model";
import { AGENT, USER } from "../review/pipeline";
import { readDocument } from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { amend, maskedReason } from "./amend";
import type { Services } from "./host";
import { loadSpecReview } from "./spec-edits";
import { requireNewest } from "./thread";

/** What the user or their agent makes of one finding. */
export interface Ruling {
  finding: string;
  verdict: "accept" | "reject";
  reason?: string;
  /** Or the auditor's own fix. There need be none if the text has changed since the auditor saw it. */
  edits?: Edit[] | "suggested";
}

/**
 * Records all of them or none, and calls nobody. A person can overrule any earlier settlement, whose edits are then
 * taken back. An agent settles only what is waiting, and its rejection of a blocker goes to the auditor like any model's.
 */
export async function settleFindings(
  services: Services,
  id: string,
  rulings: Ruling[],
  byAgent: boolean,
): Promise<Report> {
  const { terms, subject } = loadSpecReview(services, id);
  const masker = await Masker.create((await services.settings()).allKeys, terms.policy.falseSecrets);
  // A secret of the document may be repeated with nothing that marks it as one.
  const { file, parent } = subject.target as DocumentTarget;
  for (const known of parent === null ? [file] : [file, parent])
    await masker.scan(await readDocument(services.surroundings, known).catch(() => ""), null);
  for (const { replacement } of rulings.flatMap(({ edits = [] }) => (edits === "suggested" ? [] : edits))) {
    if ((await masker.maskAtOnce(replacement, null)) !== replacement)
      throw new UserError("That edit holds a secret, which a review never stores. Write it into the file yourself.");
  }
  const reasons = await Promise.all(
    rulings.map(async ({ reason = "" }) => masker.maskAtOnce(await maskedReason(services, reason), null)),
  );
  return amend(services, id, (run) => {
    requireNewest(services, run.id);
    if (run.review.decision === null) run.record(...interruptionEvents(run.review));
    const { review } = run;
    const given = rulings.map(({ finding: name, verdict, edits = [] }, index) => {
      const finding = findingNamed(review, name);
      requireOpenTo(review, finding, verdict, byAgent);
      const words = { reason: reasons[index] ?? "", criterion: "", selfReview: "", alsoAffects: null };
      const disposition = {
        finding: finding.id,
        verdict,
        edits: edits === "suggested" ? [suggestedEdit(finding, draftOf(run.store, review).text)] : edits,
        ...words,
      };
      // An edit that an auditor found wanting is built on, unless it is given up.
      const replacing =
        !byAgent && (verdict === "reject" || (edits.length > 0 && fateOf(review, finding) !== "unresolved"));
      return { finding, disposition, replacing };
    });
    if (new Set(given.map(({ finding }) => finding)).size < given.length)
      throw new UserError("A finding is named twice. Settle each once.");
    const settled = settle(run.store, review, byAgent ? AGENT : USER, given);
    if (settled.refusals.length > 0) throw new UserError(`${settled.refusals.join(" ")} Nothing was changed.`);
    run.record(...settlementEvents(run.store, review, settled));
    run.record({ type: "run_ended", decision: decideSpec(run.review) });
  });
}

function requireOpenTo(review: Review, finding: Finding, verdict: Ruling["verdict"], byAgent: boolean): void {
  const fate = fateOf(review, finding);
  const isWaiting = findingsWith(
    review,
    "unsettled",
    "unresolved",
    ...(verdict === "accept" ? (["upheld", "noted"] as const) : []),
  ).includes(finding);
  if (fate === "withdrawn" || (byAgent && !isWaiting) || (fate === "dismissed" && verdict === "reject"))
    throw new UserError(`${finding.id} is ${fate} already.`);
}

function suggestedEdit({ id, claims }: Finding, text: string): Edit {
  for (const claim of claims) {
    const fix = claim.citation.anchor?.evidence === null ? offeredFix(claim, true) : null;
    if (fix !== null) return editOfFix(text, claim.citation.quote, fix);
  }
  throw new UserError(`The auditor suggested no fix for ${id}. Give an edit of your own.`);
}
