import { evidenceFor, type Found } from "../../evidence/items";
import type { EvidenceAdded } from "../../model/events";
import type { Recorder } from "./run";

/** Stores the text, and returns the event that names it. Record that before adding more. */
export function addEvidence(run: Recorder, found: Found, forAll: boolean): EvidenceAdded {
  run.blobs.putText(found.text);
  return { type: "evidence_added", evidence: evidenceFor(run.review.evidence, found, forAll) };
}
