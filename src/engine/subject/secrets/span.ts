/** Where a secret stands in a text: from `start` up to, and without, `end`. It holds no line break. */
export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /**
   * Every span is masked. "issued" has a vendor's format, and is a secret wherever it stands. "plain" is one, unless it
   * stands in a test or an example. "possible" is never a finding.
   */
  evidence: "issued" | "plain" | "possible";
}

/** The spans of a pattern's first group that took part, or else of its whole matches. It needs the flags d and g. */
export function placesOf(pattern: RegExp, text: string): { start: number; end: number; value: string }[] {
  return [...text.matchAll(pattern)].map(({ indices = [] }) => {
    const [start, end] = indices.slice(1).find(Boolean) ?? indices[0] ?? [0, 0];
    return { start, end, value: text.slice(start, end) };
  });
}

/** For a pattern with the flag y. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
