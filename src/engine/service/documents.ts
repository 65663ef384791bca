// Reading a spec or a plan for a review, and telling whether it is still what was read.
import { resolve } from "node:path";
import { type Draft, textIdentity } from "../document/draft";
import { UserError } from "../errors";
import type { Review } from "../review/model";
import type { Original } from "../review/pipeline";
import {
  type CapturedDocument,
  captureDocument,
  type DocumentSite,
  isUntitled,
  readDocument,
} from "../subject/capture-document";
import type { DocumentTarget } from "../subject/model";
import type { Masker } from "../subject/secrets/masker";
import type { Services } from "./host";

export interface ReadDraft {
  draft: Draft;
  target: DocumentTarget;
  read: Omit<Original, "snapshot">;
}

export function absolute(file: string): string {
  return isUntitled(file) ? file : resolve(file);
}

/** Masks all texts together. Nothing unmasked gets past this. */
export async function readDraft(
  { surroundings }: Services,
  { file, parent }: Omit<DocumentTarget, "kind">,
  site: Omit<DocumentSite, "head"> & { task: string | null },
  masker: Masker,
): Promise<ReadDraft> {
  const document = await captureDocument(surroundings, file, site);
  const above = parent === null ? null : await captureDocument(surroundings, parent, site);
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
    draft: { ...own(), parent: parents?.() ?? null, task: task().text || null, rules: rules.map((mask) => mask()) },
    target: { kind: "document", file: document.file, parent: above?.file ?? null },
    read: { document: textIdentity(document.text), parent: above && textIdentity(above.text) },
  };
}

/** A file that can no longer be read is not the one that was reviewed. */
export function differsFrom({ surroundings }: Services, file: string, identity: string | null): Promise<boolean> {
  return readDocument(surroundings, file).then(
    (text) => textIdentity(text) !== identity,
    () => true,
  );
}

/** Which of a spec's review's files is no longer what the review has. */
export async function changedFile(
  services: Services,
  { subject, pipeline }: Review,
): Promise<"document" | "parent" | null> {
  const { file, parent } = subject.target as DocumentTarget;
  if (await differsFrom(services, file, pipeline?.original.document ?? null)) return "document";
  return parent !== null && (await differsFrom(services, parent, pipeline?.original.parent ?? null)) ? "parent" : null;
}
