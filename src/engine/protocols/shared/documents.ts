// Reading a spec or a plan for a review, and telling whether it is still what was read.

import { UserError } from "../../base/errors";
import type { DocumentTarget } from "../../model/subject";
import {
  type CapturedDocument,
  captureDocument,
  type DocumentSite,
  readDocument,
} from "../../subject/capture-document";
import { type DocumentVersion, textIdentity } from "../../subject/document/version";
import type { Masker } from "../../subject/secrets/masker";
import type { Sources } from "./sources";

export interface ReadVersion {
  version: DocumentVersion;
  target: DocumentTarget;
  /** Hashes of the unmasked texts. */
  read: { document: string; parent: string | null };
}

/** Masks all texts together. Nothing unmasked gets past this. */
export async function readVersion(
  { environment }: Sources,
  { file, parent }: Omit<DocumentTarget, "kind">,
  site: Omit<DocumentSite, "head"> & { task: string | null },
  masker: Masker,
): Promise<ReadVersion> {
  const document = await captureDocument(environment, file, site);
  const above = parent === null ? null : await captureDocument(environment, parent, site);
  if (above?.file === document.file) throw new UserError(`${document.path} cannot be its own parent. Name its spec.`);
  if (above?.path === document.path) above.path = `parent/${above.path}`;
  const scan = async ({ path, text }: Pick<CapturedDocument, "path" | "text">) => {
    const [name, scanned] = [await masker.scan(path, null), await masker.scan(text, null)];
    return () => ({ path: masker.mask(name), text: masker.mask(scanned) });
  };
  const [own, parents, task, rules] = [
    await scan(document),
    above && (await scan(above)),
    await scan({ path: "", text: site.task ?? "" }),
    await Promise.all(site.rules.map(scan)),
  ];
  return {
    version: { ...own(), parent: parents?.() ?? null, task: task().text || null, rules: rules.map((mask) => mask()) },
    target: { kind: "document", file: document.file, parent: above?.file ?? null },
    read: { document: textIdentity(document.text), parent: above && textIdentity(above.text) },
  };
}

/** A file that can no longer be read is not the one that was reviewed. */
export function differsFrom({ environment }: Sources, file: string, identity: string | null): Promise<boolean> {
  return readDocument(environment, file).then(
    (text) => textIdentity(text) !== identity,
    () => true,
  );
}
