import type { Anchor, Claim } from "../model/review";
import { defectKind } from "./defect-kinds";
import { isAdvice } from "./fix-advice";
import { LIKELY_SAME, SURELY_SAME, similarityAmong, termsOf, type WordWeights } from "./meaning";

const NEAR_LINES = 3;
/** Reports of different places must be the more alike in their words. */
const ELSEWHERE = 0.7;
const LONGEST_READ = 4000;

interface Profile {
  text: string;
  terms: WordWeights;
  quoted: WordWeights;
  kind: string | null;
}

/** Lines between two places; 0 if they overlap. */
function distance(a: Anchor, b: Anchor): number {
  return a.path === b.path ? Math.max(0, a.line - b.endLine, b.line - a.endLine) : Number.POSITIVE_INFINITY;
}

export function isSamePlace({ citation: a }: Claim, { citation: b }: Claim): boolean {
  return a.anchor !== null && b.anchor !== null && distance(a.anchor, b.anchor) === 0;
}

export function isNearby({ citation: a }: Claim, { citation: b }: Claim): boolean {
  return a.anchor !== null && b.anchor !== null && distance(a.anchor, b.anchor) <= NEAR_LINES;
}

/** How sure it is, by place and by meaning, that two of these claims name one defect. */
export function affinityAmong(claims: readonly Claim[]): (a: Claim, b: Claim) => number {
  const profiles = new Map(claims.map((claim) => [claim, profileOf(claim)]));
  const similarity = similarityAmong([...profiles.values()].map(({ terms }) => terms));
  return (a, b) => {
    const [first, second] = [profiles.get(a) as Profile, profiles.get(b) as Profile];
    const [here, there] = [a.citation.anchor, b.citation.anchor];
    if (here === null || there === null)
      return a.citation.path === b.citation.path ? similarity.overall(first.terms, second.terms) : 0;
    if (distance(here, there) > 0) {
      // The same words about two unconnected places are the same mistake made twice.
      const connected =
        distance(here, there) <= NEAR_LINES ||
        speaksOf(first, second, here, there) ||
        speaksOf(second, first, there, here);
      return connected ? ELSEWHERE * similarity.overall(first.terms, second.terms) : 0;
    }

    const fix = a.fix?.trim();
    // Advice such as "remove it" fits any defect.
    if (fix && fix === b.fix?.trim() && !isAdvice({ ...a.citation, fix, isProse: false })) return 1;
    if (a.title.toLowerCase() === b.title.toLowerCase()) return 1;
    // Any two reports of one line name what stands on it, so only their other words can tell.
    const inWords = similarity.beyond(
      first.terms,
      second.terms,
      new Set([...first.quoted.keys(), ...second.quoted.keys()]),
    );
    if (first.kind === null || second.kind === null) return inWords;
    return first.kind === second.kind ? inWords + SURELY_SAME : inWords / 2;
  };
}

/** Whether two of these claims are alike enough to ask a raiser if they name one defect. */
export function resemblanceAmong(claims: readonly Claim[]): (a: Claim, b: Claim) => boolean {
  const terms = new Map(claims.map((claim) => [claim, profileOf(claim).terms]));
  const { overall } = similarityAmong([...terms.values()]);
  return (a, b) =>
    isSamePlace(a, b) || overall(terms.get(a) as WordWeights, terms.get(b) as WordWeights) >= LIKELY_SAME;
}

function profileOf({ title, detail, citation }: Claim): Profile {
  const text = `${title}\n${detail}`.slice(0, LONGEST_READ);
  return {
    text,
    terms: termsOf(title.slice(0, LONGEST_READ), detail.slice(0, LONGEST_READ)),
    quoted: termsOf(citation.quote.slice(0, LONGEST_READ)),
    kind: defectKind(text),
  };
}

/** Whether a report names the other's file, or an identifier that only the other's quote has. */
function speaksOf(report: Profile, other: Profile, own: Anchor, others: Anchor): boolean {
  if (own.path !== others.path && report.text.includes(others.path.split("/").at(-1) as string)) return true;
  return [...other.quoted.keys()].some(
    (term) => term.startsWith("#") && !report.quoted.has(term) && report.terms.has(term),
  );
}
