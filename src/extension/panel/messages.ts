// All that passes between the extension and the panel's page. Both sides import this file.
import type {
  Budget,
  CitationReport,
  FindingReport,
  NextStep,
  PeerReport,
  PeerSpend,
  Report,
  RoundReport,
  Spending,
  StageReport,
} from "../../engine";

export type {
  Budget,
  CitationReport,
  FindingReport,
  NextStep,
  PeerReport,
  PeerSpend,
  Report,
  RoundReport,
  Spending,
  StageReport,
};

export interface PanelState {
  report: Report | null;
  budget: Budget | null;
  /** Set while the panel shows the spending in place of the review. */
  spending: Spending | null;
  /** The author that the next review will name. */
  author: string | null;
  error: string | null;
}

export type ToPage = { type: "state"; state: PanelState };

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
  "previewFix",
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

export type FromPage =
  | { type: "ready" }
  | { type: "command"; command: PageCommand; target?: string }
  | { type: "showReview"; id: string }
  | { type: "openEvidence"; id: string }
  | { type: "open"; place: Place };

/** What the editor keeps for the page across a reload. */
export interface SavedState {
  reviewId: string | null;
}
