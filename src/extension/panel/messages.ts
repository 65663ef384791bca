// All that passes between the extension and the panel's page. Both sides import this file.
import type {
  Budget,
  CitationReport,
  EditorMessage,
  FindingReport,
  NextStep,
  PeerReport,
  PeerSpend,
  Report,
  RoundReport,
  Spending,
  StageReport,
} from "../../engine";
import type { WorkState } from "../code/work-state";

export type {
  Budget,
  CitationReport,
  EditorMessage,
  FindingReport,
  NextStep,
  PeerReport,
  PeerSpend,
  Report,
  RoundReport,
  Spending,
  StageReport,
  WorkState,
};

export interface PanelState {
  report: Report | null;
  /** What has become of its findings in the editor. */
  work: WorkState | null;
  budget: Budget | null;
  /** Set while the panel shows the spending in place of the review. */
  spending: Spending | null;
  /** The author that the next review will name. */
  author: string | null;
  error: EditorMessage | null;
}

export type ToPage = { type: "state"; state: PanelState } | { type: "answer"; ticket: string; refusal: string | null };

/** The commands that the page may run. */
export const PAGE_COMMANDS = [
  "reviewDiff",
  "reviewAgain",
  "resume",
  "cancel",
  "manageKeys",
  "checkPeers",
  "setAuthor",
  "setCeiling",
  "openReview",
  "attach",
  "answerAsk",
  "dismissFinding",
  "reopenFinding",
  "waiveAsk",
  "excusePeer",
  "markFinding",
  "makeRule",
  "chooseReviewers",
  "settleFinding",
  "answerQuestion",
  "showEdits",
  "acceptEdits",
  "takeChanges",
  "showFinding",
  "previewFix",
  "applyFix",
  "applyAllFixes",
  "undo",
  "secondOpinion",
  "replyToFinding",
  "fixWithAgent",
  "raiseCeiling",
  "showSpending",
  "showPanel",
  "exportReview",
  "copySummary",
] as const;
export type PageCommand = (typeof PAGE_COMMANDS)[number];

export type Place = Pick<CitationReport, "path" | "line" | "endLine" | "oldLine" | "evidence">;

export interface Request {
  command: PageCommand;
  target?: string | undefined;
  /** What was typed in the page. A refusal then comes back, and is shown by the text. */
  text?: string | undefined;
  keepFocus?: boolean | undefined;
}

export type FromPage =
  | { type: "ready" }
  /** One with a ticket is answered when it has run. */
  | ({ type: "command"; ticket?: string | undefined } & Request)
  /** The findings that the list shows, in its order. */
  | { type: "order"; review: string; findings: string[] }
  | { type: "select"; review: string; finding: string | null }
  /** The button of the error, or of a next step. The extension looks its command up. */
  | { type: "press"; label: string; target?: string | undefined }
  | { type: "showReview"; id: string }
  | { type: "openEvidence"; id: string }
  | { type: "open"; place: Place };

/** What the editor keeps for the page across a reload. */
export interface SavedState {
  reviewId: string | null;
}
