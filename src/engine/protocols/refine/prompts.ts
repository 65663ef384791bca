// What is told to those who vote on a text, who revise it, and who judge an ask about it.

import * as z from "zod";
import { renderEvidence } from "../../evidence/items";
import { offeredFix } from "../../findings/offered-fix";
import { ORIGIN_LABELS } from "../../model/origins";
import type { Prompt } from "../../model/prompt";
import type { Ask, Claim, Evidence } from "../../model/review";
import { MASK } from "../../subject/secrets/mask";
import { fence } from "../shared/prompts/fence";
import { jsonSchemaOf, list, oneOf, type Parsed, parseJson, text } from "../shared/prompts/json";
import { claimLines } from "../shared/prompts/round";
import { DATA_RULES } from "../shared/prompts/rules";
import type { RefineMode } from "./state";

export const TASK_PATH = "task";

export interface Subject {
  task: string;
  path: string;
  text: string;
}

export type ShownEvidence = { item: Evidence; text: string }[];

export function draftMessage({ task, path, text }: Subject, part = { index: 0, of: 1 }): string {
  const which = part.of > 1 ? ` This is part ${part.index + 1} of ${part.of}: judge it alone, and quote from it.` : "";
  return `The task, which you can quote with the path "${TASK_PATH}":\n${fence("TASK", task)}\n\nThe text, whose path is ${JSON.stringify(path)}.${which}\n${fence("TEXT", text)}`;
}

function evidenceSections(evidence: ShownEvidence): string[] {
  return evidence.map(
    ({ item, text }) =>
      `Evidence ${item.id}, ${ORIGIN_LABELS[item.origin]}:\n${fence("EVIDENCE", renderEvidence(item, text))}`,
  );
}

const nullableText = z.preprocess((value) => value ?? null, z.string().nullable());

const revisionSchema = z.object({
  note: text,
  quote: text,
  edits: list(z.object({ quote: text, replacement: z.string() })),
  text: nullableText,
  rebuttals: list(z.object({ finding: text, reason: text })),
});
export type RevisionReply = z.output<typeof revisionSchema>;

export function parseRevision(raw: string): Parsed<RevisionReply> {
  return parseJson(revisionSchema, raw);
}

const WRITER = `You write or revise a text so that it fulfils its task. Independent reviewers read the result. You give the text itself, never a review of it.

Revising
- Change only what must change, and keep the text's own voice and format.
- An edit replaces "quote" with "replacement". The quote must stand in the text exactly once, character for character, and edits apply in order. For a first version or a rewrite of a short text, give all of it in "text" and no edits. Otherwise "text" is null.
- Invent nothing. A test result, hash, measurement or command output that is not in the task, the text or the evidence is refused. Where a claim has no proof, take the claim out or say that it is unverified. If a finding takes a fact that you were not given, say so in a rebuttal.
- Leave no TODO, "..." or "unchanged" in place of content, and do not touch a mask such as ${MASK}.
- To leave the text as it is, give no edits and no text, and copy into "quote" a passage of it that you checked: 12 characters or more.

${DATA_RULES}

Answer with one JSON object and nothing else, in this shape:
{"note": "what you changed and why", "quote": "…", "edits": [{"quote": "…", "replacement": "…"}], "text": "…" | null, "rebuttals": [{"finding": "its id", "reason": "why it is wrong"}]}`;

export interface Revising extends Subject {
  mode: RefineMode;
  focus: string | null;
  findings: (Claim & { finding: string })[];
  asks: Ask[];
  evidence: ShownEvidence;
}

function findingText(claim: Revising["findings"][number]): string {
  const fix = offeredFix(claim, true);
  const suggested = fix === null ? [] : [`  suggested in place of the quote: ${fix || "nothing"}`];
  return [...claimLines(claim.finding, claim), ...suggested].join("\n");
}

export function revisionPrompt(revising: Revising): Prompt {
  const { mode, focus, findings, asks, evidence } = revising;
  const duty =
    revising.text === ""
      ? "Task: write. There is no text yet. Write the first version."
      : mode === "circular"
        ? "Task: take your turn. The text passes from reviewer to reviewer until none changes it. Mend what is wrong or missing, and leave it unchanged if it is sound: taste is no reason to edit."
        : "Task: revise. Resolve each finding and ask below. If a finding is wrong, leave that passage and rebut it.";
  const sections = [
    duty,
    focus && `Look hardest at this.\n${fence("FOCUS", focus)}`,
    findings.length > 0 && fence("FINDINGS", findings.map(findingText).join("\n\n")),
    asks.length > 0 &&
      `Reviewers want evidence for these.\n${fence("ASKS", asks.map(({ target, reason }) => `${target}: ${reason}`).join("\n"))}`,
    ...evidenceSections(evidence),
    "Answer with the JSON object.",
  ];
  const messages = [draftMessage(revising), sections.filter(Boolean).join("\n\n")].map((words) => ({
    role: "user" as const,
    text: words,
  }));
  return { system: WRITER, messages, schema: jsonSchemaOf(revisionSchema) };
}

const judgmentSchema = z.object({
  satisfied: z.boolean(),
  confidence: oneOf(["verified", "inferred", "unknown"]),
  rationale: text,
  quote: text,
});

export function parseJudgment(raw: string): Parsed<z.output<typeof judgmentSchema>> {
  return parseJson(judgmentSchema, raw);
}

const JUDGE = `A reviewer asked for evidence. You judge one thing: does the text give what was asked for? Your confidence is "verified" only if you copy into "quote", character for character, the passage that gives it.

${DATA_RULES}

Answer with one JSON object and nothing else, in this shape:
{"satisfied": true | false, "confidence": "verified" | "inferred" | "unknown", "rationale": "why", "quote": "…"}`;

export function judgePrompt(draft: string, { target, reason }: Ask, focus: string | null): Prompt {
  const ask = [`Task: judge. The ask:\n${fence("ASK", `${target}\n${reason}`)}`, focus && fence("FOCUS", focus)];
  const messages = [fence("TEXT", draft), ask.filter(Boolean).join("\n\n")].map((words) => ({
    role: "user" as const,
    text: words,
  }));
  return { system: JUDGE, messages, schema: jsonSchemaOf(judgmentSchema) };
}
