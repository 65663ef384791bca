import { BaseTree } from "../../../evidence/base-tree";
import { checkInputs } from "../../../evidence/check-inputs";
import type { CheckSite } from "../../../evidence/checks";
import { Codebase, type CodebaseSources } from "../../../evidence/codebase";
import { ChangeContext } from "../../../evidence/context/change-context";
import { LookUps } from "../../../evidence/look-ups";
import type { Policy } from "../../../model/policy";
import type { Snapshot, Subject } from "../../../model/subject";
import type { Settings } from "../../../settings/settings";
import { type Capture, isWorkingTree } from "../../../subject/capture";
import { asideByName } from "../../../subject/file-kinds";
import { openRepository } from "../../../subject/git";
import type { Masker } from "../../../subject/secrets/masker";
import type { Sources } from "../sources";

/** Where a review's evidence comes from. */
export interface EvidenceSources {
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
  { environment }: Sources,
  root: string | null,
  base: string | null,
  sources: Omit<CodebaseSources, "openBase">,
): LookUps {
  const openBase = async () =>
    root === null || base === null ? null : BaseTree.open(environment.git, root, base, environment.encoding());
  return new LookUps(new Codebase({ ...sources, openBase }));
}

/** Goes on with the repository that the change was read from, which spares starts of git. */
export function contextFor(
  { environment }: Sources,
  captured: Capture,
  snapshot: Snapshot,
  masker: Masker,
): Promise<ChangeContext> {
  const { repository, base, baseTree, subject, policy } = captured;
  const codebase = new Codebase({
    ...{ snapshot, masker, hasWholeFiles: subject.target.kind !== "patch", exclude: policy.exclude },
    openBase: async () =>
      repository && base ? new BaseTree(repository, base, baseTree, environment.encoding()) : null,
  });
  const aside = asideByName(subject, []);
  const isInScope = (path: string): boolean =>
    subject.paths.length === 0 || aside({ path, oldPath: null }) !== "excluded";
  return ChangeContext.of(codebase, isInScope);
}

export function evidenceSourcesFor(
  sources: Sources,
  settings: Settings,
  { subject, base, policy, snapshot }: Reviewed,
  masker: Masker,
  commands: string[],
): EvidenceSources {
  const { environment } = sources;
  const { root } = subject;
  const holdsKey = ([name, value]: [string, string | undefined]): boolean =>
    /_API_KEY$/i.test(name) ||
    settings.allKeys.some((key) => value?.trim() === key || (key.length >= 16 && value?.includes(key)));
  return {
    lookUps: lookUpsFor(sources, root, base, {
      snapshot,
      masker,
      hasWholeFiles: subject.target.kind !== "patch",
      exclude: policy.exclude,
    }),
    checkSite: {
      commands,
      masker,
      cwd: root ?? "",
      env: Object.fromEntries(Object.entries(environment.git.env).filter((variable) => !holdsKey(variable))),
      timeoutMs: settings.checkTimeoutMs,
      inputs: async () =>
        checkInputs(await openRepository(environment.git, root ?? ""), environment.dataDir, snapshot.manifest),
      treeEqualsSnapshot: () => isWorkingTree(environment, subject, { id: snapshot.id, base }).catch(() => false),
    },
  };
}
