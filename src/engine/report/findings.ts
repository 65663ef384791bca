import {
  type Anchor,
  type Citation,
  type Claim,
  type Finding,
  type Review,
  SEVERITIES,
  type Severity,
} from "../review/model";
import { isBlocking, isVerified } from "../review/queries";

/** Lines are 1-based in the new file, and null where the quote does not check. */
export interface CitationReport {
  path: string;
  line: number | null;
  endLine: number | null;
  /** Set for a quote of removed lines: its line in the old file. */
  oldLine: number | null;
  side: Anchor["side"] | null;
  verified: boolean;
  quote: string;
  sha256: string | null;
  /** Why the quote does not check. */
  problem: string | null;
}

export interface FindingReport extends CitationReport {
  id: string;
  severity: Severity;
  title: string;
  detail: string;
  fix: string | null;
  blocking: boolean;
  outsideChange: boolean;
  /** What a reader must know beside the title, such as "outside the change". */
  labels: string[];
  raisedBy: string[];
  state: Claim["state"];
}

export function citationReport({ path, quote, anchor, problem }: Citation): CitationReport {
  return {
    path,
    line: anchor?.line ?? null,
    endLine: anchor?.endLine ?? null,
    oldLine: anchor?.oldLine ?? null,
    side: anchor?.side ?? null,
    verified: anchor !== null,
    quote,
    sha256: anchor?.sha256 ?? null,
    problem,
  };
}

/** Open before closed, verified before unverified, then the gravest. */
function byWeight(a: Pick<FindingReport, "state" | "verified" | "severity">, b: typeof a): number {
  return (
    Number(a.state !== "open") - Number(b.state !== "open") ||
    Number(b.verified) - Number(a.verified) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)
  );
}

export function findingReports(review: Review): FindingReport[] {
  return review.findings.map((finding) => findingReport(review, finding)).sort(byWeight);
}

function findingReport(review: Review, { id, claims }: Finding): FindingReport {
  const lead = claims.map((claim) => ({ ...claim, verified: isVerified(claim) })).sort(byWeight)[0] as Claim;
  const { severity, title, detail, fix, state, citation } = lead;
  const outsideChange = citation.anchor?.inChange === false;
  return {
    id,
    severity,
    title,
    detail,
    ...citationReport(citation),
    fix,
    blocking: isBlocking(review, lead),
    outsideChange,
    labels: [
      state !== "open" && state,
      !isVerified(lead) && "unverified",
      outsideChange && "outside the change",
      citation.anchor?.side === "old" && "removed lines",
    ].filter((label) => label !== false),
    raisedBy: claims.map(({ by }) => by),
    state,
  };
}
