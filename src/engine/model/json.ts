// The parts of the public JSON that protocols share. Each field is named here, so that a rename elsewhere cannot change it.

import type { Anchor, Claim, FindingState, Mark, Severity, Support, Vote } from "./review";

/** Lines are 1-based in the new file, and null where the quote does not check. */
export interface CitationReport {
  path: string;
  line: number | null;
  endLine: number | null;
  /** Set for a quote of removed lines: its line in the old file. `line` is then the place where they were. */
  oldLine: number | null;
  side: Anchor["side"] | null;
  /** The id of the evidence that it is from, if it is not from the change. */
  evidence: string | null;
  verified: boolean;
  quote: string;
  sha256: string | null;
  /** Why the quote does not check. */
  problem: string | null;
}

export interface ClaimReport extends CitationReport {
  by: string;
  severity: Severity;
  title: string;
  detail: string;
  /** Takes the place of `quote`, and "" removes it. Null if the peer gave none, or only advice. */
  fix: string | null;
  /** The review rule that it rests on. `path` is null if the quote is in no rule that covers its file. */
  rule: { path: string | null; quote: string } | null;
  state: Claim["state"];
}

export interface VoteReport extends CitationReport {
  peer: string;
  round: number;
  vote: Vote["vote"];
  reason: string;
  /** For "duplicate", the finding that names the same defect. */
  of: string | null;
  /** The raiser's new rating. */
  severity: Severity | null;
}

/** Its words are those of its leading report. Its place is that of the report whose fix it offers. */
export interface CommonFindingReport extends Omit<ClaimReport, "by" | "state"> {
  id: string;
  blocking: boolean;
  /** Its quote is on lines that the change leaves alone. */
  outsideChange: boolean;
  /** It then blocks only if it is critical. */
  outsideFocus: boolean;
  /** The defect was there before the change, and so does not block it. */
  older: boolean;
  /** "confirmed" by another vendor, "alone", "contested" by a vote whose quote checks, or "unverified". */
  support: Support;
  /** What a reader must know beside the title, such as "outside the change". */
  labels: string[];
  raisedBy: string[];
  /** A peer has "withdrawn" it or found it "fixed". A person, or a spec's settler, has "dismissed" it. */
  state: FindingState;
  /** The reason that was given. */
  dismissal: string | null;
  /** A person has dismissed it, or it was withdrawn after their reply. Reopening undoes that. */
  remembered: boolean;
  /** The user's word for the track record. It changes no verdict. */
  mark: Mark | null;
  /** Each raiser's own words. */
  reports: ClaimReport[];
  /** Set if a raiser has called it wrong or fixed, and that did not count. */
  whyItStands: string | null;
  /** The exchange, in its order. */
  votes: VoteReport[];
  replies: { by: "user" | "agent" | "lead"; from?: string; text: string; round: number }[];
}
