// All that a protocol can learn before a run: the user's files, settings and peers, and earlier reviews.

import type { EditorState } from "../../evidence/editor-errors";
import type { Blobs } from "../../model/blobs";
import type { PeerId } from "../../model/catalog";
import type { Policy } from "../../model/policy";
import type { Finding, Review } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { Settings } from "../../settings/settings";
import type { Environment } from "../../subject/capture";
import type { PromptInput } from "./voting/prompt-input";

export interface Sources {
  environment: Environment;
  history: History;
  settings(): Promise<Settings>;
  seating(): Promise<Seating>;
  /** Null outside an editor. */
  editorState(): Promise<EditorState | null>;
}

/** Looking for reviews makes no store. */
export interface History extends Pick<Blobs, "blob" | "text"> {
  /** For when all of a change will be used: `blob` would read a large one without a pause, and meet damage late. */
  wholeSnapshot(hash: string): Promise<PromptInput>;
  /** The reviews of a thread that no other has continued, oldest first. */
  endsOf(thread: string): Review[];
  /** The same for the reviews of changes that have left any of these traces. */
  endsWith(traces: ReadonlySet<string>): Review[];
  /** Null if it is no longer stored. */
  review(id: string): Review | null;
  memories: Memories;
  isEmpty(): boolean;
  isRunning(id: string): boolean;
  /** Takes note if the file, whose unmasked text has this hash, has come to hold the working copy some other way. */
  noteAcceptance(review: Review, document: string, isInFile: (review: Review) => boolean): Review;
}

/** Dismissals, and withdrawals after the user's reply, that no person has undone. Each comes as a dismissed finding. */
export interface Memories {
  /** Of any repository, oldest first. */
  inFile(path: string, root: string | null): Remembered[];
  ofOrigin(origin: string): Finding[];
  /** By a decision's id. By a finding's origin, whether it has ever been reopened. */
  isUndone(id: string): boolean;
}

export interface Remembered {
  finding: Finding;
  /** A review in the folder that was named holds it. */
  isHere: boolean;
  /** The commits on which the reviews that hold it rest. */
  bases: string[];
}

/** The user's peers, under the settings of this moment. */
export interface Seating {
  settings: Settings;
  /** Those that the user chose, or else the default ones; and those that the repository requires. */
  panel(chosen: readonly PeerId[] | null, policy: Policy): Seat[];
  /** Those that are seated unless the user chooses otherwise. */
  byDefault(): PeerId[];
  /** False for an endpoint that is no longer listed. */
  knows(peer: PeerId): boolean;
  seat(peer: PeerId, policy: Policy): Seat;
  /** Why a review cannot start with these seats, if so. `chosen` are those that the user named. */
  whyNoPanel(seats: readonly Seat[], chosen?: readonly PeerId[] | null): string | null;
  /** The strongest of each vendor among those that could be seated beside these. */
  spare(seats: readonly Seat[], policy: Policy): Seat[];
}
