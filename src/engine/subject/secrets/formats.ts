/** Where a secret stands in a text: from `start` up to, and without, `end`. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /** False for what may be mere words. That is masked too, and is no finding. */
  certain: boolean;
}

/** Formats that secretlint does not know. The secret is the first group, or else the whole match. */
const FORMATS: [kind: string, pattern: RegExp][] = [
  ["Google API key", /\bAIza[\w-]{35,}/dg],
  ["xAI key", /\bxai-[A-Za-z0-9]{32,}/dg],
  ["Perplexity key", /\bpplx-[A-Za-z0-9]{32,}/dg],
  ["API key", /(?<![\w-])sk-(?:(?:proj|ant|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})/dg],
  ["AWS key id", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg],
  ["JSON Web Token", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg],
  ["Azure storage key", /\b(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,}={0,2})/dg],
  ["authorization header", /\b(?:Bearer|Basic) ((?=[\w.+/-]{0,200}\d)[\w.+/-]{20,}={0,2})/dg],
];

export function findKnownFormats(text: string): SecretSpan[] {
  const spans = FORMATS.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].flatMap((match) => {
      const [start, end] = match.indices?.[1] ?? match.indices?.[0] ?? [0, 0];
      // A long run of x is how documentation writes "your key here".
      return /x{12}/i.test(text.slice(start, end)) ? [] : [{ start, end, kind, certain: true }];
    }),
  );
  return spans.concat(findPrivateKeys(text));
}

const KEY_FENCE = /-----(BEGIN|END) (?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?-----/g;
/** What may stand between two runs of a key's base64: line breaks, their escapes, and string or comment syntax. */
const KEY_GAP = /^(?:\\[nr]|[\s"'`+,;#*/\\=]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*$/;

/** Works outwards from each fence, since a patch may show only one end of a key. */
function findPrivateKeys(text: string): SecretSpan[] {
  const fences = [...text.matchAll(KEY_FENCE)];
  if (fences.length === 0) return [];
  const runs = [...text.matchAll(/(?<!\\)[A-Za-z0-9+/]{16,}={0,2}|(?<=\\n)[A-Za-z0-9+/]{16,}={0,2}/g)].map((run) => ({
    start: run.index,
    end: run.index + run[0].length,
  }));
  const spans: SecretSpan[] = [];
  for (const fence of fences) {
    const forwards = fence[1] === "BEGIN";
    let edge = forwards ? fence.index + fence[0].length : fence.index;
    const candidates = forwards
      ? runs.filter((run) => run.start >= edge)
      : runs.filter((run) => run.end <= edge).reverse();
    const body: SecretSpan[] = [];
    for (const run of candidates) {
      const gap = forwards ? text.slice(edge, run.start) : text.slice(run.end, edge);
      // The last line of a key can be too short to be a run.
      const tail = forwards || body.length > 0 ? null : /(?<!\\)[A-Za-z0-9+/]{2,15}={0,2}/.exec(gap);
      if (gap.length > 400 || !KEY_GAP.test(tail ? gap.replace(tail[0], "") : gap)) break;
      if (tail)
        body.push({
          start: run.end + tail.index,
          end: run.end + tail.index + tail[0].length,
          kind: "private key",
          certain: false,
        });
      body.push({ ...run, kind: "private key", certain: true });
      edge = forwards ? run.end : run.start;
    }
    if (body.reduce((length, { start, end }) => length + end - start, 0) >= 40) spans.push(...body);
  }
  return spans;
}
