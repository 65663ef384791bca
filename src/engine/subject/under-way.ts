// A merge, a rebase or the like that git has begun and not ended.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../base/errors";
import { listed } from "../base/format";
import type { Repository } from "./git";

/** What git keeps in its folder meanwhile. */
const TRACES = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "git am"],
  ["rebase-apply", "rebase"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["MERGE_HEAD", "merge"],
] as const;

export function operationUnderWay({ gitFolder }: Repository): (typeof TRACES)[number][1] | null {
  return TRACES.find(([trace]) => existsSync(join(gitFolder, trace)))?.[1] ?? null;
}

/** The branch that is checked out, or that is being rebased, for which git detaches HEAD. */
export async function currentBranch(repository: Repository): Promise<string | null> {
  let ref = await repository.ask(["symbolic-ref", "--quiet", "HEAD"]);
  for (const folder of ["rebase-merge", "rebase-apply"])
    ref ??= await readFile(join(repository.gitFolder, folder, "head-name"), "utf8").catch(() => null);
  return /^refs\/heads\/(.+)/.exec(ref ?? "")?.[1] ?? null;
}

export async function requireNoConflict(repository: Repository): Promise<void> {
  const rows = await repository.fields(["ls-files", "--unmerged", "-z"]);
  const paths = [...new Set(rows.map((row) => row.slice(row.indexOf("\t") + 1)))];
  if (paths.length === 0) return;
  const operation = operationUnderWay(repository) ?? "merge";
  throw new UserError(`A ${operation} is in conflict in ${listed(paths, 3)}. Resolve it and git add the files first.`);
}
