import { BaseTree } from "../evidence/base-tree";
import { checkInputs } from "../evidence/check-inputs";
import type { CheckSite } from "../evidence/checks";
import { type LookUpSources, LookUps } from "../evidence/look-ups";
import type { Policy } from "../settings/policy";
import type { Settings } from "../settings/settings";
import { isWorkingTree } from "../subject/capture";
import { openRepository } from "../subject/git";
import type { Snapshot, Subject } from "../subject/model";
import type { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";

/** Where a review's evidence comes from. */
export interface Sources {
  lookUps: LookUps;
  checkSite: CheckSite;
}

interface Reviewed {
  subject: Subject;
  base: string | null;
  policy: Policy;
  snapshot: Snapshot;
}

export function lookUpsFor(
  { surroundings }: Services,
  root: string | null,
  base: string | null,
  sources: Omit<LookUpSources, "openBase">,
): LookUps {
  const openBase = async () =>
    root === null || base === null ? null : BaseTree.open(surroundings.git, root, base, surroundings.encoding());
  return new LookUps({ ...sources, openBase });
}

export function sourcesFor(
  services: Services,
  settings: Settings,
  { subject, base, policy, snapshot }: Reviewed,
  masker: Masker,
  commands: string[],
): Sources {
  const { surroundings } = services;
  const { root } = subject;
  const holdsKey = ([name, value]: [string, string | undefined]): boolean =>
    /_API_KEY$/i.test(name) ||
    settings.allKeys.some((key) => value?.trim() === key || (key.length >= 16 && value?.includes(key)));
  return {
    lookUps: lookUpsFor(services, root, base, {
      snapshot,
      masker,
      hasWholeFiles: subject.target.kind !== "patch",
      exclude: policy.exclude,
    }),
    checkSite: {
      commands,
      masker,
      cwd: root ?? "",
      env: Object.fromEntries(Object.entries(surroundings.git.env).filter((variable) => !holdsKey(variable))),
      timeoutMs: settings.checkTimeoutMs,
      inputs: async () =>
        checkInputs(await openRepository(surroundings.git, root ?? ""), surroundings.dataDir, snapshot.manifest),
      treeEqualsSnapshot: () => isWorkingTree(surroundings, subject, { id: snapshot.id, base }).catch(() => false),
    },
  };
}
