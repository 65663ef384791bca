// What the review of a text stores beside its findings, turns and calls. Each version of the text is a snapshot.

import type { PeerId } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import type { Citation, Decision, PeerStatus, ReplyStatus, Review, SnapshotRecord } from "../../model/review";
import type { Edit } from "../../subject/document/edits";

/** "vote" revises nothing. "review" is "ship" for a text that is itself a review. */
export type RefineMode = "vote" | "ship" | "review" | "circular";

/** The `shard` of a turn that writes, and of a call that judges an ask. */
export const WRITING = -1;
export const JUDGING = -2;

/** What the panel is asked to do with the current text. */
export interface Submission {
  mode: RefineMode;
  /** Writes, and does not vote. */
  lead: PeerId | null;
  /** The submitter's own word on the text. */
  callerStatus: ReplyStatus;
  /** The text says that work was done, and only its submitter's evidence shows it. */
  claimsWork: boolean;
  /** Rounds that may be added while only asks are left, and they change. */
  spareRounds: number;
  /** Set if nobody waits for the result. */
  job: { id: string; kind: string } | null;
}

export interface RefineRound {
  snapshot: string;
  startedAt: number;
  endedAt: number;
  /** The last round of turns that it holds, and how many calls the review had made by its start and its end. */
  lastTurn: number;
  calls: [from: number, to: number];
  callerStatus: ReplyStatus;
  decision: Decision;
  peers: {
    peer: PeerId;
    status: PeerStatus;
    problem: Problem | null;
    /** What it said before the engine's check, and the blobs of those replies. */
    said: ReplyStatus | null;
    replies: string[];
    summary: string;
    flaws: string[];
    citations: Citation[];
    findings: string[];
    /** What it asked for in this round. */
    asked: string[];
  }[];
}

export interface RefineRevision {
  by: PeerId;
  round: number;
  /** The version that it was given. */
  snapshot: string;
  /** Names what it was told beside the text. */
  brief: string[];
  note: string;
  edits: Edit[];
}

export interface Job {
  id: string;
  kind: string;
  startedAt: number;
  /** Null while it runs. */
  end: { at: number; how: "completed" | "cancelled" | "failed"; rounds: number; approved: boolean } | null;
}

export interface Judgment {
  ask: string;
  judge: PeerId;
  /** How many rounds had ended. */
  round: number;
  satisfied: boolean;
  confidence: "verified" | "inferred" | "unknown";
  rationale: string;
  /** It changes nothing, and only measures the judge. */
  shadow: boolean;
}

/** What a person, or judges that a person called, made of an ask. The label is the front end's. */
export interface AskRuling {
  ask: string;
  label: string;
  effect: "waive" | "reopen" | "answer";
  note: string;
  round: number;
}

/** Something said of the review that changes no verdict, such as a contest or a call for a person. */
export interface Note {
  kind: string;
  by: string;
  text: string;
  facts: Record<string, string>;
}

export interface Closure {
  outcome: "approved" | "abandoned" | "exhausted";
  reason: string;
}

type Dated<T> = T & { at: number };

export interface RefineState extends Submission {
  /** Who opened it: a peer's name, or null for a person. */
  petitioner: string | null;
  /** For a file: the hash of its unmasked text when it was last read or written, and the version that it holds. */
  original: { document: string; snapshot: string } | null;
  /** How many rounds and revisions there were at the last submission, and how many revisions the file has. */
  since: { rounds: number; revisions: number; accepted: number };
  /** How things stood before the last acceptance, which the user may undo in their file. */
  beforeAcceptance?: { original: RefineState["original"]; accepted: number };
  due: "vote" | "revise";
  rounds: RefineRound[];
  revisions: RefineRevision[];
  jobs: Job[];
  judgments: Dated<Judgment>[];
  rulings: Dated<AskRuling>[];
  notes: Dated<Note>[];
  /** A closed review never changes again. */
  closure: Dated<Closure> | null;
}

export type RefineEvent =
  | { type: "text_submitted"; submission: Submission; focus: string | null }
  /** Its findings are those that the last version left, placed in the new one. */
  | { type: "text_replaced"; snapshot: SnapshotRecord; findings: Review["findings"] }
  | { type: "job_refused"; job: NonNullable<Submission["job"]> }
  | { type: "text_revised"; revision: RefineRevision }
  | { type: "text_accepted"; document: string }
  | { type: "acceptance_undone" }
  | { type: "round_ended"; round: Omit<RefineRound, "endedAt">; next: RefineState["due"] }
  | { type: "ask_judged"; judgment: Judgment }
  | { type: "ask_ruled"; ruling: AskRuling }
  | { type: "note_added"; note: Note }
  | { type: "review_closed"; closure: Closure };
