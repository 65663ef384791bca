import type { Edit } from "../document/edits";
import { offeredFix } from "../findings/offered-fix";
import {
  type FindingState,
  isOfInterest,
  leadClaim,
  SUPPORTS,
  type Support,
  stateOf,
  supportOf,
} from "../findings/support";
import type { Fate } from "../protocols/spec/fates";
import {
  type Anchor,
  type Citation,
  type Claim,
  type Finding,
  type Mark,
  type Review,
  SEVERITIES,
  type Vote,
} from "../review/model";
import type { Stage } from "../review/pipeline";
import { isBlocking, isVerified } from "../review/queries";
import { MARK_LABELS } from "../wording";

/** Lines are 1-based in the new file, and null where the quote does not check. */
export interface CitationReport {
  path: string;
  line: number | null;
  endLine: number | null;
  /** Set for a quote of removed lines: its line in the old file. */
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

export type ClaimReport = CitationReport & Pick<Claim, "by" | "severity" | "title" | "detail" | "fix" | "state">;
export type VoteReport = CitationReport & Omit<Vote, "citation">;

export interface LineageEntry {
  /** Null for what an earlier review raised. */
  stage: Stage | null;
  by: string;
  event: "raised" | "accepted" | "rejected" | "resolved" | "partly_resolved" | "not_resolved" | "withdrawn" | "upheld";
  slice?: number;
  reason: string;
  quote?: string;
  edits?: Edit[];
  criterion?: string;
  selfReview?: string;
  alsoAffects?: number[] | null;
}

/** Its own words and place are those of its leading report. */
export interface FindingReport extends Omit<ClaimReport, "by" | "state"> {
  id: string;
  blocking: boolean;
  outsideChange: boolean;
  outsideFocus: boolean;
  support: Support;
  /** What a reader must know beside the title, such as "outside the change". */
  labels: string[];
  raisedBy: string[];
  state: FindingState;
  dismissal: string | null;
  mark: Mark | null;
  /** Each raiser's own words. */
  reports: ClaimReport[];
  /** The exchange, in its order. */
  votes: VoteReport[];
  replies: NonNullable<Finding["replies"]>;
  /** In a spec's review: where it stands, and all that happened to it, in place of `votes`. */
  fate?: Fate;
  lineage?: LineageEntry[];
}

export function citationReport({ path, quote, anchor, problem }: Citation): CitationReport {
  return {
    path,
    line: anchor?.line ?? null,
    endLine: anchor?.endLine ?? null,
    oldLine: anchor?.oldLine ?? null,
    side: anchor?.side ?? null,
    evidence: anchor?.evidence ?? null,
    verified: anchor !== null,
    quote,
    sha256: anchor?.sha256 ?? null,
    problem,
  };
}

function claimReport(review: Review, claim: Claim): ClaimReport {
  const { by, severity, title, detail, state, citation } = claim;
  const fix = offeredFix(claim, Boolean(review.pipeline ?? review.drafting));
  return { by, severity, title, detail, ...citationReport(citation), fix, state };
}

/** Open before closed, verified before unverified, then by severity, then by support. */
function byWeight(a: FindingReport, b: FindingReport): number {
  return (
    Number(a.state !== "open") - Number(b.state !== "open") ||
    Number(b.verified) - Number(a.verified) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    SUPPORTS.indexOf(a.support) - SUPPORTS.indexOf(b.support)
  );
}

export function findingReports(
  review: Review,
  refine = (_finding: Finding, report: FindingReport) => report,
): FindingReport[] {
  return review.findings
    .filter((finding) => isOfInterest(review, finding))
    .map((finding) => refine(finding, findingReport(review, finding)))
    .sort(byWeight);
}

function findingReport(review: Review, finding: Finding): FindingReport {
  const lead = leadClaim(finding);
  const { by: _by, ...words } = claimReport(review, lead);
  const [state, support] = [stateOf(finding), supportOf(review, finding)];
  const { anchor } = lead.citation;
  const seatOrder = ({ by }: Claim): number => review.seats.findIndex(({ peer }) => peer === by);
  const claims = finding.claims.toSorted((a, b) => seatOrder(a) - seatOrder(b));
  const labels = [
    state === "open" ? support !== "alone" && support : state,
    anchor?.inChange === false && (anchor.path === review.terms.spec?.path ? "in the spec" : "outside the change"),
    anchor?.side === "old" && "removed lines",
    lead.outsideFocus && "outside the focus",
    state === "open" && (lead.outOfScope ? "outside this review's scope" : finding.carried && "still open"),
    finding.mark !== null && `marked ${MARK_LABELS[finding.mark.kind].toLowerCase()}`,
  ];
  return {
    id: finding.id,
    ...words,
    state,
    blocking: review.protocol !== "opinion" && isBlocking(review, lead),
    outsideChange: isVerified(lead) && !anchor?.inChange,
    outsideFocus: lead.outsideFocus,
    support,
    labels: labels.filter((label) => label !== false),
    raisedBy: [...new Set(claims.map(({ by }) => by))],
    dismissal: finding.dismissal,
    mark: finding.mark?.kind ?? null,
    reports: claims.map((claim) => claimReport(review, claim)),
    replies: finding.replies ?? [],
    votes: finding.votes.map(({ citation, ...vote }) => ({ ...vote, ...citationReport(citation) })),
  };
}
