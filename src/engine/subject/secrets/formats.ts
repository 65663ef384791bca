import { placesOf, type SecretSpan } from "./span";
import { isMadeUp } from "./values";

/** Formats that secretlint does not know. The secret is the first group, or else the whole match. */
const FORMATS: [kind: string, pattern: RegExp][] = [
  ["Google API key", /\bAIza[\w-]{35,}/dg],
  ["xAI key", /\bxai-[A-Za-z0-9]{32,}/dg],
  ["Perplexity key", /\bpplx-[A-Za-z0-9]{32,}/dg],
  ["API key", /(?<![\w-])sk-(?:(?:proj|ant|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})/dg],
  ["AWS key id", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg],
  ["Azure storage key", /\b(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,}={0,2})/dg],
  ["API key", /\b(?:GOCSPX-|ya29\.|whsec_|do[por]_v1_|pypi-AgE|AGE-SECRET-KEY-|dp\.pt\.|sbp_|PMAK-)[\w-]{28,}/dg],
  ["Discord webhook", /\bdiscord(?:app)?\.com\/api\/webhooks\/\d+\/([\w-]{60,})/dg],
  ["Telegram bot token", /(?<!\d)\d{8,10}:AA[\w-]{33}(?![\w-])/dg],
];

/** Anyone can make these, and tests do. */
const OPEN_FORMATS: typeof FORMATS = [
  ["JSON Web Token", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg],
  ["authorization header", /\b(?:Bearer|Basic) ((?=[\w.+/-]{0,200}\d)[\w.+/-]{20,}={0,2})/dg],
];

export function findKnownFormats(text: string): SecretSpan[] {
  const find = (formats: typeof FORMATS, evidence: SecretSpan["evidence"]): SecretSpan[] =>
    formats.flatMap(([kind, pattern]) =>
      placesOf(pattern, text).flatMap(({ start, end, value }) =>
        // A long run of x is how documentation writes "your key here".
        /x{12}/i.test(value) ? [] : [{ start, end, kind, evidence: isMadeUp(value) ? "possible" : evidence }],
      ),
    );
  return [...find(FORMATS, "issued"), ...find(OPEN_FORMATS, "plain"), ...findPrivateKeys(text)];
}

const KEY_FENCE = /-----(BEGIN|END) (?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?-----/g;
/** What may stand between two runs of a key's base64: line breaks, their escapes, and string or comment syntax. */
const KEY_GAP = /^(?:\\[nr]|[\s"'`+,;#*/\\=]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*(?=[\n\\]))*$/;

const KEY_RUN = /(?<!\\)[A-Za-z0-9+/]{16,}={0,2}|(?<=\\n)[A-Za-z0-9+/]{16,}={0,2}/g;
const LONGEST_GAP = 400;

/** Works outwards from each fence, as far as the next, since a patch may show only one end of a key. */
function findPrivateKeys(text: string): SecretSpan[] {
  const fences = [...text.matchAll(KEY_FENCE)].map((fence) => ({
    opens: fence[1] === "BEGIN",
    start: fence.index,
    end: fence.index + fence[0].length,
  }));
  return fences.flatMap((fence, index) => {
    const [from, to] = fence.opens
      ? [fence.end, fences[index + 1]?.start ?? text.length]
      : [fences[index - 1]?.end ?? 0, fence.start];
    const body = keyBody(text.slice(from, to), fence.opens);
    const isKey = body.reduce((length, { start, end }) => length + end - start, 0) >= 40;
    return isKey ? body.map((span) => ({ ...span, start: from + span.start, end: from + span.end })) : [];
  });
}

/** The unbroken runs of base64 at the start of a text, or at its end. */
function keyBody(text: string, fromStart: boolean): SecretSpan[] {
  const kind = "private key";
  const runs = [...text.matchAll(KEY_RUN)].map((run) => ({ start: run.index, end: run.index + run[0].length }));
  const body: SecretSpan[] = [];
  let edge = fromStart ? 0 : text.length;
  for (const run of fromStart ? runs : runs.reverse()) {
    const gap = fromStart ? text.slice(edge, run.start) : text.slice(run.end, edge);
    // The last line of a key can be too short to be a run.
    const tail = fromStart || body.length > 0 ? null : /(?<!\\)[A-Za-z0-9+/]{2,15}={0,2}/.exec(gap);
    if (gap.length > LONGEST_GAP || !KEY_GAP.test(tail ? gap.replace(tail[0], "") : gap)) break;
    if (tail)
      body.push({
        start: run.end + tail.index,
        end: run.end + tail.index + tail[0].length,
        kind,
        evidence: "possible",
      });
    body.push({ ...run, kind, evidence: "plain" });
    edge = fromStart ? run.end : run.start;
  }
  return body;
}
