// Builds a folder of cases from a repository's own history.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileProblem, UserError } from "../../../base/errors";
import { NO_POLICY } from "../../../model/policy";
import { repositoryAt } from "../../../subject/capture";
import { exclusionMatcher } from "../../../subject/exclusion";
import { openRepository } from "../../../subject/git";
import { Masker } from "../../../subject/secrets/masker";
import type { Services } from "../../host";
import type { Pair, Site } from "./edits";
import { type Commit, readLog } from "./log";
import { namedCauses } from "./named-causes";
import { reversedFixes } from "./reversed-fixes";

export interface BuiltCases {
  /** The cases with a defect, and those of them that are a commit which a fix names. The others are reversed fixes. */
  fixes: number;
  commits: number;
  /** With the clean ones. */
  cases: number;
}

/** Writes up to `limit` cases with a defect, and their clean controls. No file is overwritten. */
export async function buildCases(services: Services, folder: string, into: string, limit: number): Promise<BuiltCases> {
  const { environment } = services;
  const repository = await openRepository(environment.git, resolve(folder));
  const { head = null, policy = NO_POLICY } = (await repositoryAt(environment, repository.root)) ?? {};
  const { allKeys } = await services.settings();
  const site: Site = {
    ...{ environment, repository, policy, isExcluded: exclusionMatcher(policy.exclude) },
    newMasker: () => Masker.create(allKeys, policy.falseSecrets),
  };
  const built = { fixes: 0, commits: 0, cases: 0 };
  for await (const pair of pairsIn(site, head === null ? [] : await readLog(repository, head))) {
    for (const one of pair.cases) writeCase(into, one);
    built.cases += pair.cases.length;
    built.commits += Number(pair.cases[0]?.patch === undefined);
    if (++built.fixes === limit) break;
  }
  if (built.fixes === 0)
    throw new UserError(
      "No small commit says that it fixes a bug, so there are no cases. Fetch more history, or write some by hand.",
    );
  return built;
}

/** A reversed fix is a change that nobody wrote, so those only make up the number. */
async function* pairsIn(site: Site, log: Commit[]): AsyncGenerator<Pair> {
  const used = new Set<Commit>();
  for await (const pair of namedCauses(site, log)) {
    for (const commit of pair.commits) used.add(commit);
    yield pair;
  }
  yield* reversedFixes(
    site,
    log.filter((commit) => !used.has(commit)),
  );
}

function writeCase(into: string, { name, label, patch }: Pair["cases"][number]): void {
  const stem = join(into, name);
  if (existsSync(`${stem}.patch`) || existsSync(`${stem}.json`)) return;
  try {
    mkdirSync(into, { recursive: true });
    if (patch) writeFileSync(`${stem}.patch`, patch);
    writeFileSync(`${stem}.json`, `${JSON.stringify(label, null, 2)}\n`);
  } catch (error) {
    throw new UserError(`${into} cannot be written to (${fileProblem(error)}). Name another folder.`);
  }
}
