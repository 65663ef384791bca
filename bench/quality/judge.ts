// A judge weighs all findings on a case against the code, shuffled and unnamed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../src/engine/base/bytes";
import { parseJson } from "../../src/engine/protocols/shared/prompts/json";
import { type Case, checkOut, git } from "./cases";
import { putPrompt, replyTo } from "./files";
import { LONE_REPLY } from "./lone";
import type { PanelResult } from "./panel";

export const LONE = "lone agent";

export interface Entry {
  /** A run's name, or `LONE`. */
  by: string;
  blocking: boolean;
  text: string;
}

const JUDGMENT = z.object({
  findings: z.array(z.object({ number: z.number(), real: z.boolean(), defect: z.string() })),
  fixes: z.array(z.object({ number: z.number(), foreseenBy: z.array(z.number()) })),
});

export interface Judged {
  findings: (Entry & { real: boolean; defect: string })[];
  /** For each later fix, who foresaw it. */
  fixes: Set<string>[];
}

function readReply<T extends object>(schema: z.ZodType<T>, stem: string): T {
  const text = replyTo(stem);
  if (text === null) throw new Error(`${stem}.reply.txt is missing.`);
  const parsed = parseJson(schema, text);
  if ("unreadable" in parsed) throw new Error(`${stem}.reply.txt cannot be read: ${parsed.unreadable}`);
  return parsed.reply;
}

export function resultOf(work: string, run: string, { id }: Case): PanelResult {
  return JSON.parse(readFileSync(join(work, "runs", run, "results", `${id}.json`), "utf8"));
}

/** Without severities, which could sway the judge. The order is that of their hashes. */
function entriesOf(work: string, runs: string[], one: Case): Entry[] {
  const textOf = ({ title, detail, path, quote }: Record<"title" | "detail" | "path" | "quote", string>): string =>
    `${title}\nIn ${path}:\n${quote}\n${detail}`;
  const lone = readReply(LONE_REPLY, join(work, "lone", one.id)).findings.map((finding) => ({
    by: LONE,
    blocking: ["critical", "high"].includes(finding.severity),
    text: textOf(finding),
  }));
  const panels = runs.flatMap((by) =>
    resultOf(work, by, one)
      .report.findings.filter(({ state }) => state === "open")
      .map((finding) => ({ by, blocking: finding.blocking, text: textOf(finding) })),
  );
  return [...lone, ...panels].sort((a, b) => sha256(a.text).localeCompare(sha256(b.text)));
}

const stemOf = (work: string, runs: string[], { id }: Case): string => join(work, "judge", runs.join("+"), id);

export function askJudge(work: string, runs: string[], one: Case): void {
  const { folder, base } = checkOut(work, one);
  const findings = entriesOf(work, runs, one).map(({ text }, index) => `--- Finding ${index + 1}\n${text}`);
  const fixes = one.fixes.map(
    (fix, index) => `--- Later fix ${index + 1}\n${git(one.source, "show", "--format=%B", fix)}`,
  );
  putPrompt(
    stemOf(work, runs, one),
    `Several reviewers reported on one code change. Judge their findings. The repository is checked out in ${folder}, and the change is \`git diff ${base} HEAD\`. Read and search whatever you need in that folder. Do not build, run or edit it.

For each finding:
- "real": check it against the code. It is real if the code does what it says, and that is a defect which a maintainer would want mended, however minor. A matter of taste, a guess that the code does not bear out, a case that cannot occur and behaviour that is plainly meant are not real.
- "defect": a short name. Findings that report the same defect, which one edit would mend, get the very same name, real or not. Others get different names. A finding that names several defects goes by the first.

Any later fixes below are commits that name this change as their cause. For each, list the findings that foresaw the defect which it mends.

Answer with one JSON object and nothing else:
{"findings": [{"number": 1, "why": "one sentence", "real": true, "defect": "short-name"}], "fixes": [{"number": 1, "foreseenBy": [1]}]}

${[...findings, ...fixes].join("\n\n")}
`,
  );
}

export function readJudgment(work: string, runs: string[], one: Case): Judged {
  askJudge(work, runs, one);
  const entries = entriesOf(work, runs, one);
  const judgment = readReply(JUDGMENT, stemOf(work, runs, one));
  const numbered = <T extends { number: number }>(items: T[], index: number, what: string): T => {
    const item = items.find(({ number }) => number === index + 1);
    if (item === undefined) throw new Error(`The judge of ${one.id} left out ${what} ${index + 1}.`);
    return item;
  };
  return {
    findings: entries.map((entry, index) => ({ ...entry, ...numbered(judgment.findings, index, "finding") })),
    fixes: one.fixes.map(
      (_, index) =>
        new Set(numbered(judgment.fixes, index, "fix").foreseenBy.flatMap((number) => entries[number - 1]?.by ?? [])),
    ),
  };
}
