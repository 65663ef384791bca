import { evidenceFor, type Found } from "../evidence/items";
import type { EvidenceAdded } from "../review/events";
import type { Run } from "./run";

/** Stores the text, and returns the event that names it. Record that before adding more. */
export function addEvidence(run: Run, found: Found, forAll: boolean): EvidenceAdded {
  run.store.putText(found.text);
  return { type: "evidence_added", evidence: evidenceFor(run.review.evidence, found, forAll) };
}
