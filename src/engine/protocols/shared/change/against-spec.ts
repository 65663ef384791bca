import { splitLines } from "../../../base/bytes";
import type { Found } from "../../../evidence/items";
import type { Review, Terms } from "../../../model/review";
import type { Capture } from "../../../subject/capture";
import { absolute, captureDocument, pathIn } from "../../../subject/capture-document";
import { textIdentity } from "../../../subject/document/version";
import type { Masker } from "../../../subject/secrets/masker";
import { differsFrom } from "../documents";
import type { Sources } from "../sources";

/** The spec that a change is held to, as evidence. Returns the way to mask it, for when all else has been scanned too. */
export async function scanSpec(
  { environment }: Sources,
  named: string,
  { subject: { root }, policy }: Capture,
  masker: Masker,
): Promise<() => { found: Found; term: NonNullable<Terms["spec"]> }> {
  const document = await captureDocument(environment, absolute(named), { root, policy });
  const [name, scanned] = [await masker.scan(document.path, null), await masker.scan(document.text, null)];
  return () => {
    const [path, text] = [masker.mask(name), masker.mask(scanned)];
    const origin = pathIn(root, document.file) === null ? "user" : "repository";
    const excerpts = [{ path, line: 1, count: splitLines(text).length }];
    return {
      found: { origin, name: path, note: "the spec", text, excerpts },
      term: { path, file: document.file, identity: textIdentity(document.text) },
    };
  };
}

export async function hasSpecChanged(sources: Sources, { terms: { spec } }: Review): Promise<boolean> {
  return spec !== undefined && differsFrom(sources, spec.file, spec.identity);
}
