import { UserError } from "../../base/errors";
import { editOfFix } from "../../findings/fix-overlap";
import { offeredFix } from "../../findings/offered-fix";
import type { Finding, Review } from "../../model/review";
import type { DocumentTarget } from "../../model/subject";
import { readDocument } from "../../subject/capture-document";
import type { Edit } from "../../subject/document/edits";
import { LIMITS, requireLength } from "../../subject/limits";
import { Masker } from "../../subject/secrets/masker";
import { findingNamed } from "../shared/gate/overrides";
import type { Ruling } from "../shared/protocol";
import type { Recorder } from "../shared/run";
import type { Sources } from "../shared/sources";
import { documentVersionOf } from "./context";
import { type Given, settle, settlementEvents } from "./dispositions";
import { findingStatusOf, type SpecFindingStatus } from "./finding-status";
import { askedAlike, lastQuestionOn, type Question, spelledOut } from "./questions";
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
  for (const { question = "", options = [], answer = "" } of rulings) {
    requireLength("question", [question, ...options].join(""), LIMITS.reasonChars);
    requireLength("answer", answer, LIMITS.reasonChars);
  }
  const masker = await Masker.create((await sources.settings()).allKeys, terms.policy.falseSecrets);
  // A secret of the document may be repeated with nothing that marks it as one.
  const { file, parent } = subject.target as DocumentTarget;
  for (const known of parent === null ? [file] : [file, parent])
    await masker.scan(await readDocument(sources.environment, known).catch(() => ""), null);
  for (const { replacement } of rulings.flatMap(({ edits = [] }) => (edits === "suggested" ? [] : edits))) {
    if ((await masker.maskAtOnce(replacement, null)) !== replacement)
      throw new UserError("That edit holds a secret, which a review never stores. Write it into the file yourself.");
  }
  const mask = (words = ""): Promise<string> => masker.maskAtOnce(words, null);
  const masked = await Promise.all(
    rulings.map(async (ruling) => ({
      ...ruling,
      reason: await mask(ruling.verdict === "answer" ? ruling.answer : ruling.reason),
      question: await mask(ruling.question),
      options: await Promise.all((ruling.options ?? []).map((option) => mask(option))),
    })),
  );
  return (run) => {
    const { review } = run;
    const { text } = documentVersionOf(run.blobs, review);
    const named = masked.map((ruling) => ({ ruling, finding: findingNamed(review, ruling.finding) }));
    if (new Set(named.map(({ finding }) => finding)).size < named.length)
      throw new UserError("A finding is named twice. Settle each once.");
    const given = named.flatMap(({ finding, ruling: { verdict, edits = [], reason, question, options } }): Given[] => {
      requireOpenTo(review, finding, verdict, byAgent);
      const disposition = {
        ...{
          finding: finding.id,
          verdict,
          reason,
          question,
          options,
          criterion: "",
          selfReview: "",
          alsoAffects: null,
        },
        edits: edits === "suggested" ? [suggestedEdit(finding, text)] : edits,
      };
      // An edit that an auditor found wanting is built on, unless it is given up.
      const replacing =
        !byAgent && (verdict !== "accept" || (edits.length > 0 && findingStatusOf(review, finding) !== "unresolved"));
      if (verdict !== "answer") return [{ finding, disposition, replacing }];
      const answer = spelledOut(reason, lastQuestionOn(review, finding) as Question);
      const alike = askedAlike(review, finding).filter(
        (other) =>
          !named.some(({ finding: own }) => own === other) && (!byAgent || findingStatusOf(review, other) === "asked"),
      );
      return [
        ...[finding, ...alike].map((one) => ({
          finding: one,
          disposition: { ...disposition, reason: answer },
          replacing,
        })),
        ...(edits.length > 0
          ? [{ finding, disposition: { ...disposition, verdict: "accept" as const, reason: "" } }]
          : []),
      ];
    });
    const settled = settle(run.blobs, review, byAgent ? AGENT : USER, given);
    if (settled.refusals.length > 0) throw new UserError(`${settled.refusals.join(" ")} Nothing was changed.`);
    run.record(...settlementEvents(run.blobs, review, settled));
  };
}

/** What an agent may do with a finding, by where that stands. */
const OPEN_TO_AGENTS: Record<Ruling["verdict"], SpecFindingStatus[]> = {
  accept: ["unsettled", "unresolved", "answered", "upheld", "noted"],
  reject: ["unsettled", "unresolved", "answered"],
  ask: ["unsettled", "unresolved", "answered", "upheld", "noted"],
  answer: ["asked"],
};

function requireOpenTo(review: Review, finding: Finding, verdict: Ruling["verdict"], byAgent: boolean): void {
  const findingStatus = findingStatusOf(review, finding);
  if (verdict === "answer" && lastQuestionOn(review, finding) === undefined)
    throw new UserError(`${finding.id} has no question to answer. Accept it with an edit, or reject it.`);
  if (byAgent && findingStatus === "asked" && verdict !== "answer")
    throw new UserError(`Only the user can decide ${finding.id}. Put its question to them, and pass on their answer.`);
  if (
    findingStatus === "withdrawn" ||
    (byAgent && !OPEN_TO_AGENTS[verdict].includes(findingStatus)) ||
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
