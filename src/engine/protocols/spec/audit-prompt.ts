// What an auditor of a spec or a plan is told. All calls on one version of it begin alike, so that caches hit.

import { FIX_RULE } from "../../findings/offered-fix";
import type { Prompt } from "../../model/prompt";
import type { Claim, Severity } from "../../model/review";
import type { DocumentKind } from "../../subject/document/kinds";
import type { DocumentVersion } from "../../subject/document/version";
import { showPath } from "../../subject/file-diff";
import { fence } from "../shared/prompts/fence";
import { REPLY_JSON_SCHEMA } from "../shared/prompts/reply";
import { claimLines } from "../shared/prompts/round";
import { blockingWords, DATA_RULES, LOOK_UP_RULES, REPLY_SHAPE } from "../shared/prompts/rules";
import { type Question, questionLines } from "./questions";
import { GLOBAL_SLICE } from "./slices";
import type { Slice } from "./state";

export interface NamedFile {
  path: string;
  tracked: boolean;
}

export interface ShownFix {
  id: string;
  claims: Claim[];
  criterion: string;
  rejection: string | null;
  answers: Question[];
}

export interface Assignment {
  kind: keyof typeof DUTIES;
  slice: Slice | null;
  toJudge: ShownFix[];
  /** Headings of edited sections. */
  nearby: string[];
  /** A diff since the last audit. */
  changes: string;
  /** What the engine found on comparing a plan with its parent. */
  facts: string[];
  openQuestions: string[];
  focus: string | null;
}

const JUDGE_FIXES =
  'Vote on each finding below: "fixed" if the document as it stands resolves it, "unsure" if only in part, "uphold" if not. Where the author has answered a question, it is fixed only if the document says what they answered, and decides no more. Quote the text as it is now; where a passage was removed, quote what is beside the gap.';

const DUTIES = {
  audit: "Audit the whole document from your angle, and report every defect in this one pass.",
  verify:
    "The document has been audited once, and may have been edited. Read it from your angle, and report blockers and gaps, above all those that an edit caused. Leave out nits.",
  final_audit:
    "This is the last audit before the document is built from. Read it from your angle, and report only blockers.",
  final_check:
    "The document has passed its audit but for some corrections. Do not audit it anew: check the corrections, and report only blockers that they caused.",
  self_review:
    "The auditors found nothing to settle. You answer for this document: read it once yourself, and report what they missed. Leave out nits.",
  appeal:
    'The author rejects these blockers. Vote "reject" on one, with a quote, if the document or the code proves the finding wrong, and "uphold" if not. Being contradicted is no reason to give in. Report nothing new.',
};

const OWN_ANGLE =
  "Other auditors have the other angles: report a blocker wherever you see one, and a lesser finding only from your own.";

/** Told to check the code, every slice spends a call on the same look-ups, and reports the same findings. */
function codeDuty(kind: Assignment["kind"], slice: Slice | null): string {
  if (slice !== null && slice.number !== GLOBAL_SLICE && slice.sections.length === 0)
    return "Another auditor checks what the document says of existing code. Answer from the document, with no asks, unless a blocker of your own angle hangs on the code.";
  const claims = kind === "verify" || kind === "final_check" ? "the edits say" : "the document says";
  return `Do not trust what ${claims} of existing code. Check it.`;
}

function instructions(blocking: Severity): string {
  return `You review a spec or a plan that a coding agent will build from exactly as written. A defect that you let pass is built, and a false alarm costs a developer's time. Your task follows the document.

Findings
- One finding per defect. Say what an implementer would get wrong, and why that matters. Leave out taste, praise, and what the document rightly leaves to the implementer.
- Severity: "high" if work cannot go ahead or would build the wrong thing, as with a contradiction or a false claim about the code. "critical" if that also means a security hole or data loss. "medium" is a gap: something material is missing. "low" is a nit, or a doubt for the author to check. A blocker is a ${blockingWords(blocking)} finding.

Look-ups
- Check the code before you report that the document is wrong about it.
${LOOK_UP_RULES}

Status
- "NOT_READY": you report a blocker, or vote that a finding is not fixed.
- "NEEDS_EVIDENCE": you have asks.
- "READY": neither. Give at least one entry in "evidence": a quote of the document that you checked.

Quotes
- A program looks for each quote in the file that you name. Copy it character for character, in one unbroken piece of at least 12 characters or a whole line. Give no line numbers, and shorten nothing with "...".
- A finding quotes the document. For something that is missing, quote the passage where it belongs.
- ${FIX_RULE}

${DATA_RULES}

${REPLY_SHAPE}`;
}

export function documentSections(kind: DocumentKind, { path, text, parent, rules, task }: DocumentVersion): string[] {
  const ruleText = rules.map((rule) => `# ${showPath(rule.path)}\n${rule.text}`).join("\n\n");
  return [
    ruleText && `The repository's rules.\n${fence("RULES", ruleText)}`,
    task && `What the author says of the ${kind}. It is unverified.\n${fence("INTENT", task)}`,
    parent &&
      `The parent spec, ${JSON.stringify(parent.path)}. It is not under review.\n${fence("PARENT", parent.text)}`,
    `The ${kind} under review, ${JSON.stringify(path)}:\n${fence("DOCUMENT", text)}`,
  ].filter((section): section is string => Boolean(section));
}

function fixLines({ id, claims, criterion, rejection, answers }: ShownFix): string {
  return [
    ...claims.flatMap((claim) => claimLines(id, claim)),
    ...answers.flatMap(questionLines),
    ...(rejection === null ? [] : [`  rejected because: ${JSON.stringify(rejection)}`]),
    ...(rejection === null && criterion ? [`  the author's own test of the fix: ${JSON.stringify(criterion)}`] : []),
  ].join("\n");
}

function assignmentMessage({ kind, slice, toJudge, nearby, changes, facts, openQuestions, focus }: Assignment): string {
  // A plan's headings are the author's words.
  const angle = slice && (slice.sections.length > 0 ? `\n${fence("PART", slice.concern)}\n` : ` ${slice.concern}. `);
  const sections = [
    `Task: ${kind.replace("_", " ")}. ${DUTIES[kind]}`,
    slice && `Your angle, slice ${slice.number}:${angle}${slice.definition} ${OWN_ANGLE}`,
    kind !== "appeal" && codeDuty(kind, slice),
    focus && `The developer asks you to look hardest at this.\n${fence("FOCUS", focus)}`,
    facts.length > 0 &&
      `A program compared the plan with its parent. A replaced placeholder or a plan-only value is a blocker unless it has a source, is flagged as unverified, or follows from either document or the repository. A placeholder with no matching line is one only if the plan needs its value.\n${fence("COMPARISON", facts.join("\n"))}`,
    openQuestions.length > 0 &&
      `These are known, and wait for the author's answer. Report one again only if it is a blocker and is not marked so.\n${fence("QUESTIONS", openQuestions.join("\n"))}`,
    nearby.length > 0 && `These sections were edited last.\n${fence("SECTIONS", nearby.join("\n"))}`,
    changes && `What changed since the last audit. The document above has it already.\n${fence("EDITS", changes)}`,
    toJudge.length > 0 &&
      `${kind === "appeal" ? "The blockers:" : JUDGE_FIXES}\n${fence("FINDINGS", toJudge.map(fixLines).join("\n\n"))}`,
    "Answer with the JSON object.",
  ];
  return sections.filter(Boolean).join("\n\n");
}

export function auditPrompt(
  {
    kind,
    blocking,
    version,
    files,
  }: { kind: DocumentKind; blocking: Severity; version: DocumentVersion; files: NamedFile[] },
  assignment: Assignment,
): Prompt {
  const named = files.map(({ path, tracked }) => `${path}: ${tracked ? "exists" : "no such file"}`).join("\n");
  const subject = [
    ...documentSections(kind, version),
    ...(named ? [`The files that it names, as of the repository's last commit:\n${fence("FILES", named)}`] : []),
  ];
  const messages = [subject.join("\n\n"), assignmentMessage(assignment)].map((text) => ({
    role: "user" as const,
    text,
  }));
  return { system: instructions(blocking), messages, schema: REPLY_JSON_SCHEMA };
}
