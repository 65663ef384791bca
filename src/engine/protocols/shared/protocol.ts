// The one interface between a kind of review and the rest of the engine.

import type * as z from "zod";
import type { Found } from "../../evidence/items";
import type { Blobs } from "../../model/blobs";
import type { PeerId } from "../../model/catalog";
import type { ReviewStarted } from "../../model/events";
import type { CommonFindingReport } from "../../model/json";
import type { Reducer } from "../../model/reduce";
import type { Decision, Finding, Memory, Review, Stop } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { Target } from "../../model/subject";
import type { Edit } from "../../subject/document/edits";
import type { Masker } from "../../subject/secrets/masker";
import type { PeerPosition } from "./gate/position";
import type { Price, WorkPlan } from "./plan";
import type { CommonRequest, ResumeRequest } from "./request";
import type { PlannedCall, Recorder, Run } from "./run";
import type { History, Seating, Sources } from "./sources";

/** `Own` are the events that it has beside those of every protocol. */
export interface Protocol<Request extends CommonRequest = CommonRequest, Own = never> {
  /** Its name in requests and reviews. */
  id: string;
  /** The kinds of subject that it reviews. */
  subjects: readonly Target["kind"][];
  /** What cannot be done with its reviews, each with the words that say why. */
  refuses?: Partial<Record<"attach" | "reply" | "takeChanges" | "override" | "applyFix", string>>;
  /** Its rounds are stages with different work, so peers do not all read the same. */
  hasStages?: boolean;
  stored?: StoredForm;

  // These read through `sources`. They send nothing.
  open(request: Request, sources: Sources): Promise<Opening<Own> | Repeat>;
  reopen(review: Review, occasion: Reopening, sources: Sources): Promise<Resumption<Own>>;
  isStale(review: Review, sources: Sources): Promise<boolean>;
  /** An objection that another review has raised to this one's code since it began. It keeps a run from approving. */
  objectionSince?(review: Review, sources: Sources): Promise<Stop | null>;
  /** The part of that which needs no waiting, and so can be asked at the moment of the verdict. */
  objectionMeanwhile?(review: Review, history: History): Stop | null;
  /** What later reviews need in order to tell whether a dismissal still holds. */
  memoryOfDismissal?(review: Review, finding: Finding, reason: string, sources: Sources): Promise<Memory>;
  /** Checks a person's or an agent's rulings on findings, and returns the way to record them. */
  settle?(
    review: Review,
    rulings: Ruling[],
    byAgent: boolean,
    sources: Sources,
  ): Promise<(writer: Recorder<Own>) => void>;

  // These are pure.
  reduce?: Reducer<Own>;
  decide(review: Review): Decision;
  position(review: Review, peer: PeerId, round?: number): PeerPosition;
  mayBeExcused?(review: Review, peer: PeerId): boolean;
  /** Its own part of the report. */
  describe?(review: Review, blobs: Pick<Blobs, "blob">, isRunning: boolean): Details;
  /** Its own part of a review's row in lists. */
  summarize?(review: Review): { outcome?: string; openFindings?: number; traces?: string[] };
  /** What would review the same subject again; null if that is not kept. */
  requestOf?(review: Review, blobs: Blobs): Request | null;
  /** A file as the peers got it; null if they did not. */
  reviewedText?(review: Review, blobs: Pick<Blobs, "blob">, path: string, side: "old" | "new"): string | null;
  workingCopy?(review: Review, blobs: Blobs): WorkingCopy<Own>;
  /** The thread that an imported review joins. */
  threadOf?(target: Target): string;
}

export interface StoredForm {
  /** Where that is not the protocol's id. */
  name?: string;
  /** The field of the first event that holds the state; "state" by default. */
  stateField?: string;
  state?: z.ZodType;
  events?: z.ZodType;
}

/** What a run will do, once the user has seen its plan. */
export interface Work<Own = never> {
  seating: Seating;
  seats: Seat[];
  /** What the first snapshot's blob holds. */
  promptInput: unknown;
  plan(outset: Review, price: (calls: PlannedCall[]) => Price, textOf: (hash: string) => string): Promise<WorkPlan>;
  /** Makes the calls that the review is missing. Returns what stopped it early, if anything did. */
  play(run: Run<Own>): Promise<Stop | null>;
  /** A quicker way to tell at the end of the run than the protocol's own. */
  isStale?(review: Review): Promise<boolean>;
}

/** A new review, of which nothing is stored yet. */
export interface Opening<Own = never> extends Work<Own> {
  /** The blob of its snapshot is named when it is stored. */
  start: Omit<ReviewStarted, "type" | "id" | "protocol" | "byAgent" | "evidence">;
  maxRounds: number;
  evidence: Found[];
  /** The earlier reviews whose place it takes. */
  superseded: Review[];
  /** The review whose verdict answers it, with no call. */
  storedAnswer: string | null;
  /** Any running review of the same code answers it, whatever its task or focus. */
  noSecondDraw?: boolean;
}

/** The question has been asked before, and that review goes on. */
export interface Repeat {
  resume: string;
  /** Set if it is the very same question, whose evidence the review has: the commands of its checks, which run again. */
  checks?: string[];
  /** Of what was asked about this time, which may be the commit of what that review had as the index. */
  isStale?(review: Review): Promise<boolean>;
}

export interface Reopening extends Pick<Repeat, "checks">, Pick<ResumeRequest, "takeChanges"> {
  seating: Seating;
  /** The protocol teaches it the subject's secrets again. */
  masker: Masker;
}

export interface Resumption<Own = never> extends Work<Own> {
  /** Set if reading the subject again has added to the review. */
  review?: Review;
  /** Records what has changed since the last run. */
  catchUp?(writer: Recorder<Own>): void;
}

export interface Details {
  /** Fields of the JSON report. */
  fields?: object;
  /** How far it has come, for the headline in place of the files. */
  label?: string;
  finding?(finding: Finding, report: CommonFindingReport): CommonFindingReport;
}

/** A document with edits that wait for the user to accept them. */
export interface WorkingCopy<Own = never> {
  /** Masked. */
  text: string;
  /** The hash of the user's unmasked text when it was last read or written. */
  document: string | null;
  hasEdits: boolean;
  /** The user's text with the edits. Throws if they have changed what an edit replaces. */
  madeOn(text: string): string;
  acceptance(document: string): Own;
  /** The edits that were last accepted, and the event that has them wait again. */
  accepted: { edits: Edit[]; undoing: Own } | null;
}

/** What the user or their agent makes of one finding. */
export interface Ruling {
  finding: string;
  /** "ask" puts `question` to the author. "answer" gives the author's `answer`, and may bring its edits along. */
  verdict: "accept" | "reject" | "ask" | "answer";
  reason?: string;
  question?: string;
  options?: string[];
  answer?: string;
  /** Or the auditor's own fix. There need be none if the text has changed since the auditor saw it. */
  edits?: Edit[] | "suggested";
}

export const ONLY_A_SPEC_TAKES_CHANGES = "Only a spec's review can take in changes. Review the diff again.";
