// The baseline: one coding agent with the checkout.
import { join } from "node:path";
import * as z from "zod";
import { SEVERITIES } from "../../src/engine/model/review";
import { type Case, checkOut } from "./cases";
import { putPrompt } from "./files";

export const LONE_REPLY = z.object({
  findings: z.array(
    z.object({
      severity: z.enum(SEVERITIES),
      title: z.string(),
      detail: z.string(),
      path: z.string(),
      quote: z.string(),
    }),
  ),
});

export function askLoneAgent(work: string, one: Case): void {
  const { folder, base } = checkOut(work, one);
  putPrompt(
    join(work, "lone", one.id),
    `Review a code change before it ships. The repository is checked out in ${folder}, and the change is \`git diff ${base} HEAD\`.

Read and search whatever you need in that folder, and nothing outside it. Do not build, run or edit it.

Report every defect that you find: wrong behaviour, security holes, data loss, races, broken callers, unhandled errors, tests that prove nothing, breaches of the repository's rules. Minor defects count too. Leave out taste and praise. Give one finding per defect, and say what goes wrong and for which input or state. A "critical" or "high" finding blocks the change.

Answer with one JSON object and nothing else:
{"findings": [{"severity": "critical" | "high" | "medium" | "low", "title": "one line", "detail": "what goes wrong and when", "path": "path/of/file", "quote": "the faulty text"}]}
`,
  );
}
