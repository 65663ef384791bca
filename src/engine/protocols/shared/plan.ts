import { stateOf } from "../../findings/support";
import type { PeerId } from "../../model/catalog";
import type { Prompt } from "../../model/prompt";
import { currentSnapshot } from "../../model/queries";
import type { Evidence, Review } from "../../model/review";
import type { AddedSecret, ManifestEntry } from "../../model/subject";
import type { DocumentKind } from "../../subject/document/kinds";

export interface PlannedPeer {
  id: PeerId;
  vendor: string | null;
  model: string;
  host: string;
  subscription: boolean;
  /** Why it will not be called. */
  problem: string | null;
  calls: number;
  promptBytes: number;
  usualUsd: number;
  worstUsd: number;
}

export interface SeatOffer {
  peer: PeerId;
  model: string;
  vendor: string;
  subscription: boolean;
}

export interface StagedPlan {
  kind: DocumentKind;
  profile: string | null;
  mode: string;
  suggestion: { profile: string; mode: string; reason: string; rules: string[] };
  settler: PeerId | null;
  calls: number;
  subscriptionCalls: number;
  usualUsd: number;
}

/** What a review would send, to whom, and at what price. Making one calls nobody. */
export interface Plan {
  scope: string;
  author: PeerId | null;
  files: ManifestEntry[];
  /** The other evidence that the first prompts hold, such as attachments. */
  evidence: Pick<Evidence, "name" | "origin" | "bytes">[];
  /** The files of which they show lines beside the diff, with the first and last line of each passage. */
  context: { path: string; lines: [first: number, last: number][] }[];
  /** The files whose review rules are sent. */
  rules: string[];
  shards: number;
  maskedSecrets: number;
  addedSecrets: AddedSecret[];
  peers: PlannedPeer[];
  /** Of the first round. Whatever follows stops at the ceiling. */
  usualUsd: number;
  worstUsd: number;
  /** The lowest ceiling under which the first round is begun, in whole cents. */
  leastCeilingUsd: number;
  ceilingUsd: number | null;
  subscriptionCalls: number;
  callCeiling: number;
  /** A peer that would let this panel approve, if it cannot. */
  seatOffer: SeatOffer | null;
  proposedCeilingUsd: number;
  /** Commands that would run. */
  checks: string[];
  /** Findings that earlier reviews of the branch left open. */
  carriedFindings: number;
  /** The review whose verdict would be returned, with no call. */
  storedAnswer: string | null;
  warnings: string[];
  /** What the report will say of how the subject was read. */
  notes: string[];
  /** Why this panel cannot start. A dry run shows the rest all the same. */
  cannotStart: string | null;
  /** Set for a spec or a plan. The figures are those of all stages, if nothing is found. */
  pipeline: StagedPlan | null;
  /** The first round's prompt for each shard or slice. */
  prompts: Omit<Prompt, "schema">[];
}

/** A protocol's part of a plan. What it leaves out is empty, or is read from the review. */
export type WorkPlan = Price & Pick<Plan, "cannotStart" | "prompts"> & Partial<Omit<Plan, "storedAnswer">>;

export type Price = Pick<
  Plan,
  | "peers"
  | "usualUsd"
  | "worstUsd"
  | "leastCeilingUsd"
  | "ceilingUsd"
  | "subscriptionCalls"
  | "callCeiling"
  | "proposedCeilingUsd"
>;

export function wholePlan(review: Review, own: WorkPlan, storedAnswer: string | null): Plan {
  const { scope, manifest, shards, maskedSecrets, notes = [] } = currentSnapshot(review);
  return {
    ...{ scope, author: review.terms.author, files: manifest, shards, maskedSecrets, addedSecrets: [] },
    evidence: review.evidence
      .filter(({ forAll }) => forAll)
      .map(({ name, origin, bytes }) => ({ name, origin, bytes })),
    context: contextIn(review),
    checks: review.checks.map(({ command }) => command),
    carriedFindings: review.findings.filter((finding) => finding.carried && stateOf(finding) === "open").length,
    ...{ seatOffer: null, pipeline: null, rules: [], warnings: [], ...own, storedAnswer, notes },
    prompts: own.prompts.map(({ system, messages }) => ({ system, messages })),
  };
}

function contextIn({ evidence }: Review): Plan["context"] {
  const files = new Map<string, [number, number][]>();
  for (const { path, line, count } of evidence.flatMap(({ shard, excerpts }) =>
    shard === undefined ? [] : (excerpts ?? []),
  ))
    files.set(path, [...(files.get(path) ?? []), [line, line + count - 1]]);
  return [...files].map(([path, lines]) => ({ path, lines }));
}
