import { UserError } from "../../base/errors";
import { editOfFix } from "../../findings/fix-overlap";
import { offeredFix } from "../../findings/offered-fix";
import type { Finding, Review } from "../../model/review";
import type { DocumentTarget } from "../../model/subject";
import { readDocument } from "../../subject/capture-document";
import type { Edit } from "../../subject/document/edits";
import { Masker } from "../../subject/secrets/masker";
import { findingNamed } from "../shared/gate/overrides";
import type { Ruling } from "../shared/protocol";
import type { Recorder } from "../shared/run";
import type { Sources } from "../shared/sources";
import { documentVersionOf } from "./context";
import { settle, settlementEvents } from "./dispositions";
import { findingStatusOf, findingsWith } from "./finding-status";
import { AGENT, type SpecEvent, USER } from "./state";

/**
 * A person can overrule any earlier settlement, whose edits are then
 * taken back. An agent settles only what is waiting, and its rejection of a blocker goes to the auditor like any model's.
 */
export async function settleByRulings(
  { terms, subject }: Review,
  rulings: Ruling[],
  byAgent: boolean,
  sources: Sources,
): Promise<(writer: Recorder<SpecEvent>) => void> {
  const masker = await Masker.create((await sources.settings()).allKeys, terms.policy.falseSecrets);
  // A secret of the document may be repeated with nothing that marks it as one.
  const { file, parent } = subject.target as DocumentTarget;
  for (const known of parent === null ? [file] : [file, parent])
    await masker.scan(await readDocument(sources.environment, known).catch(() => ""), null);
  for (const { replacement } of rulings.flatMap(({ edits = [] }) => (edits === "suggested" ? [] : edits))) {
    if ((await masker.maskAtOnce(replacement, null)) !== replacement)
      throw new UserError("That edit holds a secret, which a review never stores. Write it into the file yourself.");
  }
  const reasons = await Promise.all(rulings.map(async ({ reason = "" }) => masker.maskAtOnce(reason, null)));
  return (run) => {
    const { review } = run;
    const given = rulings.map(({ finding: name, verdict, edits = [] }, index) => {
      const finding = findingNamed(review, name);
      requireOpenTo(review, finding, verdict, byAgent);
      const words = { reason: reasons[index] ?? "", criterion: "", selfReview: "", alsoAffects: null };
      const disposition = {
        finding: finding.id,
        verdict,
        edits: edits === "suggested" ? [suggestedEdit(finding, documentVersionOf(run.blobs, review).text)] : edits,
        ...words,
      };
      // An edit that an auditor found wanting is built on, unless it is given up.
      const replacing =
        !byAgent && (verdict === "reject" || (edits.length > 0 && findingStatusOf(review, finding) !== "unresolved"));
      return { finding, disposition, replacing };
    });
    if (new Set(given.map(({ finding }) => finding)).size < given.length)
      throw new UserError("A finding is named twice. Settle each once.");
    const settled = settle(run.blobs, review, byAgent ? AGENT : USER, given);
    if (settled.refusals.length > 0) throw new UserError(`${settled.refusals.join(" ")} Nothing was changed.`);
    run.record(...settlementEvents(run.blobs, review, settled));
  };
}

function requireOpenTo(review: Review, finding: Finding, verdict: Ruling["verdict"], byAgent: boolean): void {
  const findingStatus = findingStatusOf(review, finding);
  const isWaiting = findingsWith(
    review,
    "unsettled",
    "unresolved",
    ...(verdict === "accept" ? (["upheld", "noted"] as const) : []),
  ).includes(finding);
  if (
    findingStatus === "withdrawn" ||
    (byAgent && !isWaiting) ||
    (findingStatus === "dismissed" && verdict === "reject")
  )
    throw new UserError(`${finding.id} is ${findingStatus} already.`);
}

function suggestedEdit({ id, claims }: Finding, text: string): Edit {
  for (const claim of claims) {
    const fix = claim.citation.anchor?.evidence === null ? offeredFix(claim, true) : null;
    if (fix !== null) return editOfFix(text, claim.citation.quote, fix);
  }
  throw new UserError(`The auditor suggested no fix for ${id}. Give an edit of your own.`);
}
