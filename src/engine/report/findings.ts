import { offeredFix } from "../findings/offered-fix";
import { decisionOn, isOfInterest, latestVotes, leadClaim, stateOf, supportOf } from "../findings/support";
import type { CitationReport, ClaimReport } from "../model/json";
import { isBlocking, isHearsay, isOlder, isVerified } from "../model/queries";
import { type Citation, type Claim, type Finding, type Review, SEVERITIES, SUPPORTS } from "../model/review";
import { protocolOf } from "../protocols";
import type { FindingReport } from "./json";
import { MARK_LABELS } from "./labels";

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
  const fix = offeredFix(claim, ["document", "text"].includes(review.subject.target.kind));
  return { by, severity, title, detail, ...citationReport(citation), fix, state, rule: claim.rule ?? null };
}

/** Open before closed, verified before unverified, new before older, then by severity, then by support. */
function byWeight(a: FindingReport, b: FindingReport): number {
  return (
    Number(a.state !== "open") - Number(b.state !== "open") ||
    Number(b.verified) - Number(a.verified) ||
    Number(a.older) - Number(b.older) ||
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

/** The fullest report may have no fix. Another raiser's is written in place of its own quote, so it brings that along. */
function withBestFix(review: Review, { claims }: Finding, lead: Claim): Claim {
  const canMend = (claim: Claim): boolean =>
    claim.state === "open" &&
    claim.citation.path === lead.citation.path &&
    claim.citation.anchor?.side === "new" &&
    claimReport(review, claim).fix !== null;
  const { citation, fix } = [lead, ...claims.toSorted((a, b) => a.by.localeCompare(b.by))].find(canMend) ?? lead;
  return { ...lead, citation, fix };
}

function whyItStands(review: Review, finding: Finding): string | null {
  // A spec's findings have a lineage, which tells this.
  if (protocolOf(review).settle) return null;
  const subject = review.terms.ofText ? "text" : "code";
  const sentences = latestVotes(finding).flatMap(({ peer, vote, citation }) => {
    const claim = finding.claims.find(({ by, state }) => by === peer && state === "open");
    if (claim === undefined || (vote !== "reject" && vote !== "fixed")) return [];
    const said = vote === "reject" ? `${peer} wants to withdraw this` : `${peer} calls this fixed`;
    if (citation.anchor === null || isHearsay(review, citation))
      return `${said}, but quoted no ${subject} that shows why, so it stands.`;
    if (vote === "reject") return `${said}, but also reported it again, so it stands.`;
    return claim.codeChanged
      ? `${said} in another file. It stands until a second vendor agrees.`
      : `${said}, but the ${subject} has not changed, so it stands.`;
  });
  return sentences.join(" ") || null;
}

function findingReport(review: Review, finding: Finding): FindingReport {
  const lead = leadClaim(finding);
  const shown = withBestFix(review, finding, lead);
  const { by: _by, ...words } = claimReport(review, shown);
  const isRememberedWithdrawal = finding.dismissal !== null && finding.memory?.kind === "withdrawn";
  const [state, support] = [isRememberedWithdrawal ? "withdrawn" : stateOf(finding), supportOf(review, finding)];
  const { anchor } = shown.citation;
  const seatOrder = ({ by }: Claim): number => review.seats.findIndex(({ peer }) => peer === by);
  const claims = finding.claims.toSorted((a, b) => seatOrder(a) - seatOrder(b));
  const labels = [
    state === "open" ? support !== "alone" && support : state,
    anchor?.inChange === false && (anchor.path === review.terms.spec?.path ? "in the spec" : "outside the change"),
    isOlder(lead) && "older",
    anchor?.side === "old" && "removed lines",
    lead.outsideFocus && "outside the focus",
    state === "open" && (lead.outOfScope ? "outside this review's scope" : finding.carried && "still open"),
    finding.mark !== null && `marked ${MARK_LABELS[finding.mark.kind].toLowerCase()}`,
  ];
  return {
    id: finding.id,
    ...words,
    rule: claims.find(({ rule }) => rule?.path)?.rule ?? words.rule,
    state,
    blocking: !review.isAdvisory && isBlocking(review, lead),
    outsideChange: isVerified(lead) && !anchor?.inChange,
    outsideFocus: lead.outsideFocus,
    older: isOlder(lead),
    support,
    labels: labels.filter((label) => label !== false),
    raisedBy: [...new Set(claims.map(({ by }) => by))],
    dismissal: finding.dismissal,
    remembered: decisionOn(finding) !== null,
    mark: finding.mark?.kind ?? null,
    reports: claims.map((claim) => claimReport(review, claim)),
    whyItStands: state === "open" ? whyItStands(review, finding) : null,
    replies: finding.replies ?? [],
    votes: finding.votes.map(({ peer, round, vote, reason, citation, of = null, severity = null }) => ({
      ...{ peer, round, vote, reason, of, severity },
      ...citationReport(citation),
    })),
  };
}
