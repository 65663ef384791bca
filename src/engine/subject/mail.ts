import { byLine } from "../base/bytes";
import { bytesOfLine, decodeSource, hasUndecoded } from "./source-text";

export interface PatchPart {
  /** The commit message, if the part has one. */
  message: string;
  patch: string;
  /** In a series of e-mails: the short hash of its commit, or else its number. */
  commit?: string;
}

const MBOX_SEPARATOR = byLine(/^From (\S+) +\w{3} \w{3} +\d+ [\d:]+ .*\d{4}\r?\n/);
const MAIL_HEADERS = /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)+\r?\n/;

/** Takes patches out of the e-mails that carry them. Other input is one part. */
export async function unwrapPatches(bytes: Buffer): Promise<PatchPart[]> {
  const [first = "", ...others] = decodeSource(bytes).trimStart().split(MBOX_SEPARATOR);
  const parts = first.trim() === "" ? [] : await unwrap(first);
  for (let at = 0; at < others.length; at += 2) {
    const [sender = "", mail = ""] = others.slice(at, at + 2);
    const commit = /^(?!0+$)[0-9a-f]{40,}$/.test(sender) ? sender.slice(0, 9) : `patch ${at / 2 + 1}`;
    if (mail.trim() !== "") for (const part of await unwrap(mail)) parts.push({ ...part, commit });
  }
  return parts;
}

async function unwrap(mail: string): Promise<PatchPart[]> {
  const headers = MAIL_HEADERS.exec(mail)?.[0] ?? "";
  if (!/^(subject|from):/im.test(headers)) return [{ message: "", patch: mail }];

  const { default: PostalMime } = await import("postal-mime");
  const { subject = "", text = "", attachments } = await PostalMime.parse(bytesOf(mail));
  // Git writes a file's own bytes into a plain e-mail, whatever charset the header names.
  const isPlain = !/^content-(type: *multipart|transfer-encoding: *(base64|quoted))/im.test(headers);
  const body = isPlain && hasUndecoded(mail) ? mail.slice(headers.length) : withLostBytes(text, mail);
  const [message = "", patch = ""] = splitAtPatch(body.replaceAll("\r\n", "\n"));
  const attached = attachments
    .filter(
      ({ mimeType, filename }) => /patch|diff|^text\/plain/.test(mimeType) || /\.(patch|diff)$/i.test(filename ?? ""),
    )
    .map(({ content }) => unwrapPatches(Buffer.from(content as ArrayBuffer)));
  const prose = `${subject.replace(/^\[[^\]]*\]\s*/, "")}\n\n${message.split(/^---$/m)[0]}`.trim();
  // Mail programs trim the space off the "-- " that starts git's signature.
  return [
    { message: prose, patch: patch.replace(/\n-- ?\n\d[^\n]*\s*$/, "\n") },
    ...(await Promise.all(attached)).flat(),
  ];
}

function bytesOf(mail: string): string | Buffer {
  return hasUndecoded(mail) ? Buffer.concat(mail.split(/(?<=\n)/).map(bytesOfLine)) : mail;
}

/** Bytes that did not fit the e-mail's charset are gone. They stand as 0xFF, which is a letter in hardly any encoding. */
function withLostBytes(text: string, mail: string): string {
  return mail.includes("\uFFFD") ? text : text.replaceAll("\uFFFD", "\udcff");
}

function splitAtPatch(body: string): [message: string, patch: string] {
  const start = body.search(
    /^(diff --(git|cc|combined) |Index: .+\n=====|diff -r \w+ |=== \w+ file |--- \S.*\n\+\+\+ )/m,
  );
  return start === -1 ? [body, ""] : [body.slice(0, start), body.slice(start)];
}
