// Turning what a person has decided about a finding into a rule of the repository.

import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { decodeText } from "../../base/bytes";
import { fileProblem, UserError } from "../../base/errors";
import { replaceFile } from "../../base/replace-file";
import { type PathRule, POLICY_FILE } from "../../model/policy";
import { findingNamed } from "../../protocols/shared/gate/overrides";
import { findingReports } from "../../report/findings";
import { canBecomeRule } from "../../report/labels";
import { oneLine } from "../../report/plain";
import { withRule } from "../../settings/add-rule";
import { parsePolicy } from "../../settings/policy";
import { rewriteFile } from "../../subject/document/write";
import { LIMITS, requireLength } from "../../subject/limits";
import { readLimited } from "../../subject/read-limited";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";
import type { Revision } from "./accept";
import { loadReview } from "./reading";

export interface RuleDraft extends Pick<PathRule, "paths" | "text"> {
  /** The policy file that it would go into. */
  file: string;
}

type Wording = { text: string; paths?: string[] };

/** A proposal for the user to reword. Nothing is written. */
export function draftRule(services: Services, id: string, name: string): RuleDraft {
  requirePerson(services, "make a rule");
  const review = loadReview(services, id);
  const { root } = review.subject;
  const named = findingNamed(review, name).id;
  const finding = findingReports(review).find((one) => one.id === named);
  if (root === null || !existsSync(root))
    throw new UserError(`A rule goes into a repository's ${POLICY_FILE}, and this review's is not here.`);
  if (finding === undefined || !canBecomeRule(finding))
    throw new UserError(`${named} is neither dismissed nor marked real. Dismiss it or mark it first.`);
  if (finding.raisedBy.includes("engine") && finding.dismissal !== null)
    throw new UserError(
      `No rule turns off the scan for secrets. List the value under "falseSecrets" in ${POLICY_FILE}.`,
    );
  const title = finding.title.replace(/\.$/, "");
  const text =
    finding.dismissal === null
      ? `Report defects like this: ${title}.`
      : `Do not report "${title}": ${finding.dismissal}`;
  const path = finding.path.includes("/") ? finding.path : `/${finding.path}`;
  return { file: join(root, POLICY_FILE), paths: [finding.path === "" ? "**" : path], text: oneLine(text) };
}

/** The policy file as it is, and as it would be with the rule. */
export async function ruleRevision(services: Services, id: string, name: string, given: Wording): Promise<Revision> {
  const { file, paths } = draftRule(services, id, name);
  const rule = { paths: (given.paths ?? paths).map((path) => path.trim()), text: given.text.trim() };
  if (rule.text === "") throw new UserError("The rule is empty. Say what reviewers should report, or leave alone.");
  if (rule.paths.length === 0 || rule.paths.includes(""))
    throw new UserError("The rule's path is empty. Name a file, a folder or a glob.");
  requireLength("rule", rule.text, LIMITS.reasonChars);

  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new UserError(`${POLICY_FILE} is a link or a folder. Make it an ordinary file.`);
  const before = stats ? decodeText(await readLimited(POLICY_FILE, file, LIMITS.fileBytes)) : "";
  const { rules } = parsePolicy(before, "in the working tree");
  if (rules.some(({ paths, text }) => isDeepStrictEqual({ paths, text }, rule)))
    throw new UserError(`${POLICY_FILE} has that rule already.`);
  return { file, before, after: withRule(before, rule) };
}

/** Adds the rule to the file in the working tree. Committing it is the user's. */
export async function makeRule(services: Services, id: string, name: string, given: Wording): Promise<Revision> {
  const revision = await ruleRevision(services, id, name, given);
  const { file, before, after } = revision;
  if (existsSync(file)) rewriteFile(file, before, after);
  else
    try {
      replaceFile(file, after);
    } catch (error) {
      throw new UserError(`${POLICY_FILE} cannot be written (${fileProblem(error)}).`);
    }
  return revision;
}
