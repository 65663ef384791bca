import { UserError } from "../../base/errors";
import type { Blobs } from "../../model/blobs";
import type { PeerId } from "../../model/catalog";
import type { Review } from "../../model/review";
import type { DocumentTarget } from "../../model/subject";
import { oneOf, PEER_LIST } from "../../settings/values";
import { absolute, folderOf, isUntitled, realFile } from "../../subject/capture-document";
import { DOCUMENT_KINDS, type DocumentKind, kindOf, parentOf } from "../../subject/document/kinds";
import { type CommonRequest, optional } from "../shared/request";
import { documentVersionOf } from "./context";
import { specStateOf } from "./finding-status";
import { BY_HAND, chooseSettler } from "./roles";
import { MODES, type Mode, PROFILES, type Profile } from "./state";

export interface SpecRequest extends CommonRequest {
  protocol: "spec";
  /** A path, or the editor's name for an untitled document. */
  file: string;
  kind?: string;
  /** A plan's spec. Left out, it is looked for by the plan's name; null says that there is none. */
  parent?: string | null;
  profile?: string;
  mode?: string;
  /** A peer, or "me". */
  settler?: string;
}

export interface SpecChoices {
  file: string;
  kind: DocumentKind;
  parent: string | null;
  profile: Profile | null;
  mode: Mode | null;
  settler: PeerId | null;
}

export function readSpecChoices(request: SpecRequest): SpecChoices {
  const file = absolute(request.file);
  const kind = optional(oneOf(DOCUMENT_KINDS), request.kind, "--kind") ?? (request.parent ? "plan" : kindOf(file));
  if (kind === "spec" && request.parent) throw new UserError("Only a plan has a parent. Leave out --parent or --kind.");
  const looksForParent = kind === "plan" && request.parent === undefined && !isUntitled(file);
  const [settler = null, second] = optional(PEER_LIST, request.settler, "--settler") ?? [];
  if (second !== undefined) throw new UserError('--settler takes one reviewer, or "me".');
  return {
    file,
    kind,
    parent: request.parent ? absolute(request.parent) : looksForParent ? parentOf(realFile(file)) : null,
    profile: optional(oneOf(PROFILES), request.profile, "--profile"),
    mode: optional(oneOf(MODES), request.mode, "--mode"),
    settler,
  };
}

export function specRequestOf(review: Review, blobs: Pick<Blobs, "blob">): SpecRequest {
  const { file, parent } = review.subject.target as DocumentTarget;
  const { kind, profile, mode, settler, wantsNoParent } = specStateOf(review);
  return {
    ...{ protocol: "spec", folder: review.subject.root ?? folderOf(file), file, kind, mode },
    parent: parent ?? (wantsNoParent ? null : undefined),
    profile: profile ?? undefined,
    settler: settler === chooseSettler(review.seats, null, review.terms.author) ? undefined : (settler ?? BY_HAND),
    task: documentVersionOf(blobs, review).task ?? undefined,
    focus: review.terms.focus ?? undefined,
  };
}
