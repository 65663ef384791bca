// What the settler of a spec's findings is told, and the schema of its reply.

import * as z from "zod";
import { offeredFix } from "../../findings/offered-fix";
import type { Prompt } from "../../model/prompt";
import type { Claim } from "../../model/review";
import type { DocumentKind } from "../../subject/document/kinds";
import type { DocumentVersion } from "../../subject/document/version";
import { MASK } from "../../subject/secrets/mask";
import { fence } from "../shared/prompts/fence";
import { jsonSchemaOf, list, oneOf, type Parsed, parseJson, text } from "../shared/prompts/json";
import { claimLines } from "../shared/prompts/round";
import { DATA_RULES } from "../shared/prompts/rules";
import { documentSections } from "./audit-prompt";
import { type Question, questionLines } from "./questions";
import type { Slice } from "./state";

const settlingSchema = z.object({
  dispositions: list(
    z.object({
      finding: text,
      verdict: oneOf(["accept", "reject", "ask"]),
      reason: text,
      question: text,
      options: list(z.string()),
      // A missing replacement must not read as a deletion.
      edits: list(z.object({ quote: text, replacement: z.string() })),
      criterion: text,
      alsoAffects: z.preprocess((value) => value ?? null, z.array(z.number()).nullable()),
      selfReview: text,
    }),
  ),
});

export type Disposition = z.output<typeof settlingSchema>["dispositions"][number];

export function parseSettling(raw: string): Parsed<z.output<typeof settlingSchema>> {
  return parseJson(settlingSchema, raw);
}

const INSTRUCTIONS = `You answer for a spec or a plan that a coding agent will build from. Independent auditors have raised findings, and you settle each: accept it with an edit, reject it with a reason, or ask the author. The auditors will check the result.

Settling
- Give exactly one disposition for each finding. Accept what is right, and reject what is wrong or can be left to the implementer. A blocker that you reject goes back to its auditor with your reason. Rejecting a lesser finding takes back your earlier edits for it.
- Make the smallest edit that resolves the finding, in the document's own style. Decide nothing that the finding does not call for, and state only such facts about the code as the findings or the evidence give.
- An edit replaces "quote" with "replacement". The quote must stand in the document exactly once, character for character. To add text, quote the passage before it, and repeat that in the replacement.
- Edits apply in your order, each to the result of those before it. If an earlier edit resolves a finding too, accept it with no edits.
- Write real content: an edit that brings in TODO, TBD, "..." or the like is refused, and so is one that touches a mask such as ${MASK}.
- "criterion" says how an auditor can tell that the finding is fixed. "alsoAffects" lists the numbers of the other slices that your edits bear on: [] for none, null if you do not know.
- Before you answer, check each edit for a new contradiction, ambiguity or needless detail, and mend it. "selfReview" says what you checked.

Asking
- Ask where a finding is right and only the author can decide: its fix takes a choice of behaviour, scope, policy or number that neither the document, its parent nor the evidence settles. Do not invent that choice, take an auditor's guess for it, blur it with vague words, or reject the finding for lack of it.
- Do not ask what the document or the evidence shows, or what has only one sensible answer. Every question interrupts a person.
- "question" is one sentence or two that the author can answer without reading the finding. "options" are two to four answers that would each resolve it, the likeliest first; [] if you know none. Give no edits with a question. Findings that hang on one decision get the same question, word for word, so that it is answered once.
- An answer of the author's is a decision. Accept the finding, with edits that say all of the answer and no more, in every passage that it bears on. Ask again only if it leaves the finding open.

${DATA_RULES}

Answer with one JSON object and nothing else, in this shape:
{"dispositions": [{"finding": "its id", "verdict": "accept" | "reject" | "ask", "reason": "why", "question": "only if you ask", "options": ["an answer"], "edits": [{"quote": "text of the document", "replacement": "its new text"}], "criterion": "…", "alsoAffects": [1] | null, "selfReview": "…"}]}`;

interface Settling {
  kind: DocumentKind;
  version: DocumentVersion;
  slices: Slice[];
  /** `objections` say why an earlier edit did not resolve it. */
  findings: { id: string; claims: Claim[]; objections: string[]; questions: Question[] }[];
  /** Those on other findings. */
  openQuestions: string[];
  /** What the auditors looked up in the repository. */
  evidence: string[];
}

export function settlePrompt({ kind, version, slices, findings, openQuestions, evidence }: Settling): Prompt {
  const described = findings.map(({ id, claims, objections, questions }) =>
    [
      ...claims.flatMap((claim) => [
        ...claimLines(id, claim, [`slice ${claim.shard}`]),
        ...[offeredFix(claim, true)].flatMap((fix) =>
          fix === null ? [] : `  suggested replacement: ${JSON.stringify(fix)}`,
        ),
      ]),
      ...questions.flatMap(questionLines),
      ...objections.map((reason) => `  still not resolved after your edit: ${JSON.stringify(reason)}`),
    ].join("\n"),
  );
  const task = [
    `Task: settle. The slices of the audit:\n${fence("SLICES", slices.map(({ number, concern }) => `${number}. ${concern}`).join("\n"))}`,
    `The findings:\n${fence("FINDINGS", described.join("\n\n"))}`,
    ...(openQuestions.length > 0
      ? [
          `The author has yet to answer these. Decide none of them. For a finding that hangs on one, ask it again, word for word.\n${fence("QUESTIONS", openQuestions.join("\n"))}`,
        ]
      : []),
    ...evidence.map((passage) => `From the repository:\n${fence("EVIDENCE", passage)}`),
    "Answer with the JSON object.",
  ];
  const messages = [documentSections(kind, version), task].map((parts) => ({
    role: "user" as const,
    text: parts.join("\n\n"),
  }));
  return { system: INSTRUCTIONS, messages, schema: jsonSchemaOf(settlingSchema) };
}
