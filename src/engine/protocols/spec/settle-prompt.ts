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
import type { Slice } from "./state";

const settlingSchema = z.object({
  dispositions: list(
    z.object({
      finding: text,
      verdict: oneOf(["accept", "reject"]),
      reason: text,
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

const INSTRUCTIONS = `You answer for a spec or a plan that a coding agent will build from. Independent auditors have raised findings, and you settle each: accept it with an edit, or reject it with a reason. They will check the result.

Settling
- Give exactly one disposition for each finding. Accept what is right, and do not give in to what is wrong. A blocker that you reject goes back to its auditor with your reason. Rejecting a lesser finding takes back your earlier edits for it.
- Make the smallest edit that resolves the finding, in the document's own style. Decide nothing that the finding does not call for, and invent no facts about the code.
- An edit replaces "quote" with "replacement". The quote must stand in the document exactly once, character for character. To add text, quote the passage before it, and repeat that in the replacement.
- Edits apply in your order, each to the result of those before it. If an earlier edit resolves a finding too, accept it with no edits.
- Write real content: an edit that brings in TODO, TBD, "..." or the like is refused, and so is one that touches a mask such as ${MASK}.
- "criterion" says how an auditor can tell that the finding is fixed. "alsoAffects" lists the numbers of the other slices that your edits bear on: [] for none, null if you do not know.
- Before you answer, check each edit for a new contradiction, ambiguity or needless detail, and mend it. "selfReview" says what you checked.

${DATA_RULES}

Answer with one JSON object and nothing else, in this shape:
{"dispositions": [{"finding": "its id", "verdict": "accept" | "reject", "reason": "why", "edits": [{"quote": "text of the document", "replacement": "its new text"}], "criterion": "…", "alsoAffects": [1] | null, "selfReview": "…"}]}`;

interface Settling {
  kind: DocumentKind;
  version: DocumentVersion;
  slices: Slice[];
  /** `objections` say why an earlier edit did not resolve it. */
  findings: { id: string; claims: Claim[]; objections: string[] }[];
  /** Files of the repository that findings quote. */
  evidence: string[];
}

export function settlePrompt({ kind, version, slices, findings, evidence }: Settling): Prompt {
  const described = findings.map(({ id, claims, objections }) =>
    [
      ...claims.flatMap((claim) => [
        ...claimLines(id, claim, [`slice ${claim.shard}`]),
        ...[offeredFix(claim, true)].flatMap((fix) =>
          fix === null ? [] : `  suggested replacement: ${JSON.stringify(fix)}`,
        ),
      ]),
      ...objections.map((reason) => `  still not resolved after your edit: ${JSON.stringify(reason)}`),
    ].join("\n"),
  );
  const task = [
    `Task: settle. The slices of the audit:\n${fence("SLICES", slices.map(({ number, concern }) => `${number}. ${concern}`).join("\n"))}`,
    `The findings:\n${fence("FINDINGS", described.join("\n\n"))}`,
    ...evidence.map((passage) => `From the repository:\n${fence("EVIDENCE", passage)}`),
    "Answer with the JSON object.",
  ];
  const messages = [documentSections(kind, version), task].map((parts) => ({
    role: "user" as const,
    text: parts.join("\n\n"),
  }));
  return { system: INSTRUCTIONS, messages, schema: jsonSchemaOf(settlingSchema) };
}
