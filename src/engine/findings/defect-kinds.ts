/** Common kinds of defect, by the different words that reviewers have for each. */
const KINDS: Record<string, RegExp> = {
  bounds:
    /off.by.one|out.of.(bounds|range)|(past|beyond|exceeds?) (the )?(\w+('s)? )?(end|last|length|bounds?)|one (\w+ )?too (many|far)|over(run|read|shoot)|fencepost|extra (iteration|pass)/i,
  null: /\b(null|nil|nullptr|NoneType|NullPointer\w*|NPE)\b|(is|be|of|on) (undefined|None)\b/i,
  injection: /injection|unescaped|unsanitiz|unparameteri|\bXSS\b|concatenat\w+ into/i,
  traversal: /traversal|\.\.\//i,
  race: /\brace\b|concurren|thread.saf|not atomic|TOCTOU/i,
  await: /\bawait|floating promise|unhandled (promise )?rejection|fire.and.forget/i,
  leak: /\bleak|(never|not) (closed|released|freed|disposed)/i,
  access: /authori[sz]|permission|access control|privilege/i,
  zero: /(divi\w+|modulo) by zero|zero.division/i,
  inverted: /invert|reversed|flipped|backwards|negated|wrong way/i,
  swallowed: /swallow|(error|exception)s? (is |are )?(ignored|discarded)|empty catch/i,
  endless: /(infinite|endless) (loop|recursion)|never (ends|terminates)/i,
  overflow: /integer overflow|wraps? around/i,
  rounding: /rounding|floating.point|precision/i,
  typo: /\btypo|misspel/i,
};

/** The kind that a text names first. */
export function defectKind(text: string): string | null {
  const named = Object.entries(KINDS).map(([kind, words]) => ({ kind, at: text.search(words) }));
  return named.filter(({ at }) => at !== -1).sort((a, b) => a.at - b.at)[0]?.kind ?? null;
}
