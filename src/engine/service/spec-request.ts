import { kindOf, parentOf } from "../document/kinds";
import { UserError } from "../errors";
import type { PeerId } from "../peers/catalog";
import { DOCUMENT_KINDS, type DocumentKind, MODES, type Mode, PROFILES, type Profile } from "../review/pipeline";
import { oneOf, PEER_LIST } from "../settings/values";
import { isUntitled, realFile } from "../subject/capture-document";
import { absolute } from "./documents";
import { type CommonRequest, optional } from "./request";

export interface SpecRequest extends CommonRequest {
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
  if (request.attachments?.length)
    throw new UserError("A spec's review takes no attachments. Name the files in the spec.");
  const looksForParent = kind === "plan" && request.parent === undefined && !isUntitled(file);
  const [settler = null, second] = optional(PEER_LIST, request.settler, "--settler") ?? [];
  if (second !== undefined) throw new UserError('--settler takes one peer, or "me".');
  return {
    file,
    kind,
    parent: request.parent ? absolute(request.parent) : looksForParent ? parentOf(realFile(file)) : null,
    profile: optional(oneOf(PROFILES), request.profile, "--profile"),
    mode: optional(oneOf(MODES), request.mode, "--mode"),
    settler,
  };
}
