// What a peer is told beside the change itself. Other peers' words appear without names or head counts.

import { count } from "../../../base/format";
import { renderEvidence } from "../../../evidence/items";
import { ORIGIN_LABELS } from "../../../model/origins";
import type { Ask, Citation, Claim, Evidence, Finding, Vote } from "../../../model/review";
import { showPath } from "../../../subject/file-diff";
import { fence } from "./fence";
import { VOTE_SHAPE } from "./rules";

export interface ShownFinding {
  id: string;
  claim: Claim;
  own: boolean;
  /** Raised in an earlier review, of other code than this. */
  earlier: boolean;
  /** The peer wrote it above, in these words. */
  known: boolean;
  older: boolean;
  /** Its raiser has changed its severity. */
  rerated: boolean;
  /** The ids of others' findings that may name the same defect. */
  resembles: string[];
  /** The ids of dismissed findings that it may say again. */
  echoes: string[];
  rebuttals: Vote[];
  replies: NonNullable<Finding["replies"]>;
}

export interface Briefing {
  round: number;
  first: boolean;
  /** The subject is a change of code, and no text. */
  ofChange: boolean;
  /** A second opinion: one peer, one look. */
  alone: boolean;
  focus: string | null;
  /** The path of the spec that the change is held to. */
  spec: string | null;
  checks: string[];
  /** What changed since the last review, where the change itself is shown afresh. */
  update: string | null;
  findings: ShownFinding[];
  dismissed: { id: string; claim: Claim; reason: string }[];
  /** Ids of findings that the peer upheld and their raisers have since closed. */
  closed: string[];
  asks: Ask[];
  evidence: { item: Evidence; text: string }[];
}

/** Enough of its quote and detail to tell a dismissed finding from another. */
const LONGEST_OF_DISMISSED = 400;

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();
const indented = (text: string): string => text.trim().replace(/\r\n?|\n/g, "\n    ");

/** A quote that checks keeps its own indentation, which can be what the finding is about. */
function citationLines({ path, quote, problem }: Citation): string[] {
  const text = problem
    ? ` (${problem}): ${indented(quote)}`
    : quote.includes("\n")
      ? `:\n${quote}`
      : `: ${quote.trim()}`;
  return [`  path: ${showPath(path)}`, `  quote${text}`];
}

export function claimLines(id: string, claim: Claim, marks: (string | false)[] = []): string[] {
  return [
    `${id} (${[claim.severity, ...marks].filter(Boolean).join("; ")}): ${oneLine(claim.title)}`,
    ...citationLines(claim.citation),
    `  detail: ${indented(claim.detail)}`,
    ...(claim.rule
      ? [`  rule${claim.rule.path ? "" : " (not among the rules for that file)"}: ${indented(claim.rule.quote)}`]
      : []),
  ];
}

/** With `titlesOnly`, none of another peer's prose is shown: a vendor's moderation can take it for an attack. */
function findingText(finding: ShownFinding, titlesOnly: boolean): string {
  const { id, claim, own, earlier, known, older, rerated, resembles, echoes, rebuttals, replies } = finding;
  const lines = claimLines(id, claim, [
    own && "yours",
    earlier && "raised on an earlier version",
    older && "said to be older",
    rerated && "rated anew",
    resembles.length > 0 && `may repeat ${resembles.join(" or ")}`,
    echoes.length > 0 && `at the place of the dismissed ${echoes.join(" and ")}`,
  ]);
  return [
    ...(known || (titlesOnly && !own) ? lines.slice(0, 2) : lines),
    ...rebuttals.flatMap(({ reason, citation }) => [
      `  rebuttal: ${titlesOnly ? "see this quote" : indented(reason)}`,
      ...(citation.anchor ? citationLines(citation).map((line) => `  ${line}`) : []),
    ]),
    ...replies.map(
      ({ by, from, text }) =>
        `  reply of ${from ?? (by === "user" ? "the developer" : "the agent that wrote the change")}, unverified: ${indented(text)}`,
    ),
  ].join("\n");
}

function findingsSection({ findings, ofChange }: Briefing, titlesOnly: boolean): string {
  const duties = [
    findings.some(({ own }) => !own) &&
      'Check each that is not yours against the code, and vote "uphold", "reject" or "unsure" on it, with a quote that shows why. Use a look-up if that would settle it.',
    findings.some(({ own, older }) => !own && older) &&
      'If this change causes or worsens one that is said to be older, report it as a finding of your own, with "older": false.',
    findings.some(({ own, older, earlier }) => own && older && earlier) &&
      'If the edits since cause or worsen one of yours that is said to be older, do report that one again, with "older": false.',
    findings.some(({ own, rerated }) => !own && rerated) &&
      "If you hold one to be graver than it is now rated, report it as a finding of your own.",
    ofChange &&
      findings.some(({ own }) => own) &&
      'If one of yours names the same defect as another finding, so that one edit mends both, vote "duplicate" on yours, with "of": the other\'s id. To rate one of yours anew, uphold it with a "severity"; lowering it takes a quote that shows why.',
    ofChange && "Defects come in groups: if these lead you to one that nobody has reported, report it.",
    findings.some(({ own }) => own) &&
      'To withdraw one of yours, vote "reject" on it with a quote that shows why. Saying nothing withdraws nothing.',
    findings.some(({ echoes }) => echoes.length > 0) &&
      'Compare each that is at the place of a dismissed finding with that one. If it is the same defect in other words, so that one edit would mend both, the developer has decided on it: vote "reject" on yours, quoting those lines, even if you disagree with the reason. If it is another defect, or does harm that the dismissed one does not name, vote "uphold".',
    findings.some(({ rebuttals }) => rebuttals.length > 0) &&
      'Answer each rebuttal of a finding of yours: vote "reject" on the finding, with a quote, if the code proves you wrong, and "uphold" if it does not. Being contradicted is no reason to give in.',
    findings.some(({ replies }) => replies.length > 0) &&
      'Answer each reply to a finding of yours in the "reason" of a vote on it. Check what it claims: vote "reject" only with a quote of the code that proves you wrong, and else "uphold".',
    findings.some(({ earlier }) => earlier) &&
      'Vote on each that was raised on an earlier version, yours above all: "fixed", with a quote of the code as it is now, or "uphold" if the defect is still there.',
  ];
  const text = findings.map((finding) => findingText(finding, titlesOnly)).join("\n\n");
  return `These findings are open, under these ids. Do not report them again. ${duties.filter(Boolean).join(" ")} A vote is an entry in "votes": ${VOTE_SHAPE}\n${fence("FINDINGS", text)}`;
}

export function evidenceSection({ item, text }: Briefing["evidence"][number]): string {
  const how = item.excerpts ? "Quote it by the file's path." : `Quote it with the path "${item.id}".`;
  return `Evidence ${item.id}, ${ORIGIN_LABELS[item.origin]}: ${JSON.stringify(item.name)}${item.note && ` (${item.note})`}. ${how}\n${fence("EVIDENCE", renderEvidence(item, text))}`;
}

function askLine({ kind, target, answers, carried }: Ask): string {
  const answer = answers.at(-1);
  const outcome =
    answer === undefined
      ? "is still open from an earlier review. Ask again if you still need it"
      : "declined" in answer
        ? `was declined: ${answer.declined}`
        : `is answered by ${answer.evidence}`;
  return `Your ${carried ? "earlier " : ""}ask (${kind}) for ${JSON.stringify(target)} ${outcome}.`;
}

function dismissedSection(dismissed: Briefing["dismissed"], titlesOnly: boolean): string | false {
  const entries = dismissed.map(({ id, claim, reason }) =>
    [
      `${id} in ${showPath(claim.citation.path)}: ${oneLine(claim.title)}`,
      `  quote: ${oneLine(claim.citation.quote).slice(0, LONGEST_OF_DISMISSED)}`,
      ...(titlesOnly ? [] : [`  detail: ${oneLine(claim.detail).slice(0, LONGEST_OF_DISMISSED)}`]),
      `  reason: ${oneLine(reason)}`,
    ].join("\n"),
  );
  return (
    entries.length > 0 &&
    `The developer has dismissed these findings. Do not raise them again, in any words. Do report another defect on those lines, and the same one in other code.\n${fence("DISMISSED", entries.join("\n").toWellFormed())}`
  );
}

/** Null if there is nothing to tell. */
export function roundMessage(briefing: Briefing, titlesOnly: boolean): string | null {
  const { round, focus, checks, update, findings, dismissed, closed, asks, evidence } = briefing;
  const sections = [
    briefing.alone &&
      "This time you are the only reviewer, and this is your only look. Nothing can be looked up, so decide on what you see.",
    focus &&
      `The developer asks you to look hardest at this. Report other defects too, with "outsideFocus": true; of those, object only to a critical one.\n${fence("FOCUS", focus)}`,
    briefing.spec !== null &&
      `The change is meant to implement the spec ${JSON.stringify(briefing.spec)}, which is among the evidence below. Go through its requirements. Report each that the change contradicts, quoting the code, and each that it leaves out, quoting the spec. Either is "high" unless the spec makes it optional. Code that you are not shown may meet a requirement, so search before you report one as left out.`,
    checks.length > 0 &&
      `These checks are being run, and one that fails blocks the change without you. To see one's output, ask for its command with the kind "check".\n${fence("CHECKS", checks.join("\n"))}`,
    update &&
      `For your orientation, this is what changed since the last review. The change above has it already.\n${fence("UPDATE", update)}`,
    dismissedSection(dismissed, titlesOnly),
    findings.length > 0 && findingsSection(briefing, titlesOnly),
    closed.length > 0 &&
      `Those who raised ${closed.join(", ")} no longer stand by it. If you still do, report it as a finding of your own.`,
    asks.map(askLine).join("\n"),
    ...evidence.map(evidenceSection),
  ].filter(Boolean);
  if (sections.length === 0) return null;
  const closing =
    briefing.first && findings.length === 0
      ? "Answer with the JSON object."
      : 'Answer with the JSON object. Your status is about the whole change: "NOT_READY" if you stand by or uphold a blocking finding.';
  return [...(!briefing.first ? [`Round ${round}. The change is as above.`] : []), ...sections, closing].join("\n\n");
}

/** What follows a reply's look-ups, within its turn. `left` is how many more the peer can have in it. */
export function answerMessage(
  asks: Ask[],
  evidence: Briefing["evidence"],
  dismissed: Briefing["dismissed"],
  left: number,
): string {
  return [
    asks.map(askLine).join("\n"),
    ...evidence.map(evidenceSection),
    dismissedSection(dismissed, false),
    `You have ${count(left, "look-up")} left. Answer again with the JSON object, and with every finding that you have not reported yet.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
