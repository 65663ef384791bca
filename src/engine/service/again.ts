import { dirname, resolve } from "node:path";
import { materialOf } from "../protocols/draft/material";
import type { Material } from "../protocols/panel/material";
import { draftOf } from "../protocols/spec/context";
import { pipelineOf } from "../protocols/spec/fates";
import { BY_HAND, chooseSettler } from "../protocols/spec/roles";
import { currentSnapshot } from "../review/queries";
import { hasMask } from "../subject/secrets/mask";
import type { RefineRequest } from "../texts/refine";
import type { Services } from "./host";
import type { ReviewRequest } from "./request";
import type { SpecRequest } from "./spec-request";

/** What would review the same subject again; null for a patch, which is not kept. */
export function requestOf({ store }: Services, id: string): ReviewRequest | SpecRequest | RefineRequest | null {
  const review = store.load(store.resolveId(id));
  const { root, prefix, target, paths } = review.subject;
  // An agent is the author of its change, whoever asks for the next review.
  const author = (review.byAgent && review.terms.author) || undefined;
  if (target.kind === "text") return null;
  if (target.kind === "document" && review.drafting) {
    const { task } = materialOf(store, review).subject;
    return {
      folder: root ?? dirname(target.file),
      refine: target.file,
      mode: review.drafting.mode,
      task,
      focus: review.terms.focus ?? undefined,
    };
  }
  if (target.kind === "document") {
    const { kind, profile, mode, settler, wantsNoParent } = pipelineOf(review);
    return {
      ...{
        folder: root ?? dirname(target.file),
        file: target.file,
        parent: target.parent ?? (wantsNoParent ? null : undefined),
        kind,
        mode,
        author,
      },
      profile: profile ?? undefined,
      settler: settler === chooseSettler(review.seats, null, review.terms.author) ? undefined : (settler ?? BY_HAND),
      task: draftOf(store, review).task ?? undefined,
      focus: review.terms.focus ?? undefined,
    };
  }
  if (root === null || target.kind === "patch") return null;
  const { task, focus } = store.blob<Material>(currentSnapshot(review).blob).snapshot;
  const checks = (review.imported ? [] : review.checks)
    .map(({ command }) => command)
    .filter((command) => !hasMask(command));
  return {
    opinion: review.protocol === "opinion",
    folder: resolve(root, prefix),
    target,
    paths,
    task: task ?? undefined,
    focus: focus ?? undefined,
    checks,
    author,
    spec: review.terms.spec?.file || undefined,
  };
}
