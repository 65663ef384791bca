// What a review of a spec or a plan stores beside its findings, turns and calls.

import type { PeerId } from "../../model/catalog";
import type { SnapshotRecord } from "../../model/review";
import type { Edit } from "../../subject/document/edits";
import type { DocumentKind } from "../../subject/document/kinds";

export const STAGES = ["1a", "1b", "2a", "2b", "3a", "3b", "3c"] as const;

/** Narrowest first. */
export const PROFILES = ["patch", "feature", "greenfield"] as const;
export const MODES = ["thorough", "fast"] as const;

/** Who settles, beside peers. No peer can have such a name. */
export const USER = "(user)";
export const AGENT = "(agent)";

export type Stage = (typeof STAGES)[number];

export type Profile = (typeof PROFILES)[number];
export type Mode = (typeof MODES)[number];

export interface Suggestion {
  profile: Profile;
  mode: Mode;
  reason: string;
  /** The rules that voted. */
  rules: string[];
}

/** One angle of an audit. Its number is the `shard` of its turns and claims. */
export interface Slice {
  number: number;
  concern: string;
  definition: string;
  /** For a part of a plan, the headings of its sections. */
  sections: string[];
}

export interface AuditScope {
  scope: "broad" | "narrow";
  slices: number[];
  /** Why it is broad. */
  reasons: string[];
}

/** One go at a stage. The nth step's turns, claims and votes have the round n. */
export interface Step {
  stage: Stage;
  kind: "audit" | "self_review" | "settle" | "appeal" | "auto_settle";
  snapshot: string;
  route: AuditScope | null;
  /** One that the text changed under is never ended; another takes its place. */
  ended: boolean;
}

export interface Settlement {
  finding: string;
  /** A peer, `USER` or `AGENT`. */
  by: PeerId;
  stage: Stage;
  /** How many steps there were by then. Only later votes are about it. */
  round: number;
  /** "ask" leaves the decision to the author, and "answer" is the author's decision. */
  verdict: "accept" | "reject" | "ask" | "answer";
  /** Or the answer. */
  reason: string;
  question?: string;
  options?: string[];
  edits: Edit[];
  /** How to tell that the fix is good. */
  criterion: string;
  selfReview: string;
  /** The other slices that the settler says it touches; null if it does not say. */
  alsoAffects: number[] | null;
  /** The headings under which the engine found the edits, and the finding. */
  editedSections: string[];
  findingSection: string | null;
  /** The working copy that it left. */
  snapshot: string;
  /** Its edits no longer applied after another change, or the author's changes may answer it. It is settled again. */
  lapsed: boolean;
}

export interface PendingEdits {
  finding: string;
  edits: Edit[];
}

/** What the user's files held when they were last read or written. The hashes are of unmasked text. */
export interface Original {
  snapshot: string;
  document: string;
  parent: string | null;
}

export interface SpecState {
  /** The user has said that this plan has no spec, so none is looked for when it is reviewed again. */
  wantsNoParent?: boolean;
  kind: DocumentKind;
  profile: Profile | null;
  mode: Mode;
  suggestion: Suggestion;
  slices: Slice[];
  /** Null where the user or their agent settles, or where there is one vendor only. */
  settler: PeerId | null;
  original: Original;
  /** Applied in order, they make the working copy of the original. */
  pending: PendingEdits[];
  /** How things stood before the last acceptance, which the user may undo in their file. */
  beforeAcceptance?: Pick<SpecState, "original" | "pending">;
  steps: Step[];
  settlements: Settlement[];
  /** How many steps there were when the user's own changes were last taken in. */
  takenInAfter: number | null;
}

export interface WorkingCopyChanged extends Pick<SpecState, "original" | "pending"> {
  type: "draft_changed";
  /** The last is the new working copy. */
  snapshots: SnapshotRecord[];
  /** The findings whose edits no longer apply. */
  lapsed: string[];
  /** The user's own changes came in. */
  takenIn: boolean;
}

export type SpecEvent =
  | { type: "step_opened"; step: Step }
  | { type: "step_ended" }
  | { type: "findings_settled"; settlements: Settlement[] }
  | { type: "acceptance_undone" }
  | WorkingCopyChanged;
