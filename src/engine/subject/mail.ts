import { byLine, decodeText } from "../bytes";

export interface PatchPart {
  /** The commit message, if the part has one. */
  message: string;
  patch: string;
}

const MBOX_SEPARATOR = byLine(/^From \S+ +\w{3} \w{3} +\d+ [\d:]+ .*\d{4}\r?\n/);
const MAIL_HEADERS = /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)+\r?\n/;

/** Takes patches out of the e-mails that carry them. Other input is one part. */
export async function unwrapPatches(bytes: Uint8Array): Promise<PatchPart[]> {
  const text = decodeText(bytes).trimStart();
  const mails = text.split(MBOX_SEPARATOR).filter((mail) => mail.trim() !== "");
  return (await Promise.all(mails.map(unwrap))).flat();
}

async function unwrap(mail: string): Promise<PatchPart[]> {
  const headers = MAIL_HEADERS.exec(mail)?.[0] ?? "";
  if (!/^(subject|from):/im.test(headers)) return [{ message: "", patch: mail }];

  const { default: PostalMime } = await import("postal-mime");
  const { subject = "", text = "", attachments } = await PostalMime.parse(mail);
  const [message = "", patch = ""] = splitAtPatch(text.replaceAll("\r\n", "\n"));
  const attached = attachments
    .filter(
      ({ mimeType, filename }) => /patch|diff|^text\/plain/.test(mimeType) || /\.(patch|diff)$/i.test(filename ?? ""),
    )
    .map(({ content }) => unwrapPatches(new Uint8Array(content as ArrayBuffer)));
  const prose = `${subject.replace(/^\[[^\]]*\]\s*/, "")}\n\n${message.split(/^---$/m)[0]}`.trim();
  // Mail programs trim the space off the "-- " that starts git's signature.
  return [
    { message: prose, patch: patch.replace(/\n-- ?\n\d[^\n]*\s*$/, "\n") },
    ...(await Promise.all(attached)).flat(),
  ];
}

function splitAtPatch(body: string): [message: string, patch: string] {
  const start = body.search(/^(diff --(git|cc|combined) |Index: \S+\n=====|--- \S.*\n\+\+\+ )/m);
  return start === -1 ? [body, ""] : [body.slice(0, start), body.slice(start)];
}
