import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { decodeText } from "../base/bytes";
import { UserError } from "../base/errors";
import { formatBytes } from "../base/format";
import { isSecretFile } from "../subject/file-kinds";
import { LIMITS } from "../subject/limits";
import { readLimited } from "../subject/read-limited";
import type { Masker } from "../subject/secrets/masker";
import type { Found } from "./items";

export interface Attachment {
  name: string;
  bytes: Uint8Array;
}

export async function readAttachment(file: string): Promise<Attachment> {
  return {
    name: basename(file),
    bytes: await readLimited(`The attachment ${basename(file)}`, file, LIMITS.attachmentBytes),
  };
}

/** A program's output as text for a peer: no colours, and one kind of line break. */
export function tidyOutput(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replaceAll("\0", "").toWellFormed();
}

/** Returns the way to mask them, for when everything else has been scanned too. */
export async function scanAttachments(
  { attachments = [], byAgent }: { attachments?: Attachment[]; byAgent?: boolean },
  masker: Masker,
): Promise<() => Found[]> {
  const scanned = await Promise.all(
    attachments.map((file) => scanAttachment(file, byAgent ? "agent" : "user", masker)),
  );
  return () => scanned.map((mask) => mask());
}

async function scanAttachment(
  { name, bytes }: Attachment,
  origin: "user" | "agent",
  masker: Masker,
): Promise<() => Found> {
  if (bytes.length > LIMITS.attachmentBytes) {
    throw new UserError(
      `The attachment ${name} is over the limit of ${formatBytes(LIMITS.attachmentBytes)}. Give a smaller part.`,
    );
  }
  if (isSecretFile(name))
    throw new UserError(`${name} is a secret file, which is never sent. Attach the lines that matter in another file.`);
  const text = decodeText(bytes);
  if (text.includes("\0"))
    throw new UserError(`The attachment ${name} is not text. Attach a log or another text file.`);
  if (text.trim() === "") throw new UserError(`The attachment ${name} is empty. Check that it was written.`);
  const tidy = tidyOutput(text);
  const [asFile, asProse, title] = [
    await masker.scan(tidy, name),
    await masker.scan(tidy, null),
    await masker.scan(name, null),
  ];
  const both = { text: asFile.text, spans: [...asFile.spans, ...asProse.spans] };
  return () => ({ origin, name: masker.mask(title), note: "", text: masker.mask(both), excerpts: null });
}
