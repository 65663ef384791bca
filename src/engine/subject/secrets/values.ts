// Whether a value that stands under a telling name is a secret.

const PLACEHOLDER =
  /^(?:(?:my|your|the|a|some|test|fake|dummy|mock|example|sample|new|old|wrong|invalid|secret)[ _-]?)*(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api[ _-]?)?key|value|string|test|dummy|example)$|^(?:change[_-]?(?:me|it|this)|replace[_-]?me|placeholder|redacted|masked|hidden|required|optional|inherit|none|null|nil|true|false|undefined|todo|(?:your|insert|enter|replace)[ _-].*|.*[_-]here|.*\.\.\.|.*x{4}|[*.#_•-]+)$/i;

/** Variables, templates, calls, paths, addresses and versions. */
const REFERENCES = [
  /^[$%@&*!]\W?[A-Za-z_][\w.-]*[%}]?$|^\$[A-Za-z_]+[/:]|^\$[({\d@]|^[<[({~\\]\W?[A-Za-z_]*(?:\W|$)/,
  /\$\{|\{\{|#\{|\{\w*\}|%[sdv(]/,
  /^[\w.]+\(|^[A-Za-z_]+(?:\.[A-Za-z_]+)+\b|^[A-Z]+(?:_[A-Z0-9]+)+$/,
  /^\.{0,2}\/[\w.-]+(?:\/[\w.-]+){0,8}\/?$|^\w+:\/\/|^urn:/,
  /^[\^~>=]*\d+(?:\.[\dx]+)+/,
];
/** These can start like a reference. */
const HASH_OR_BASE64 = /^\$2[aby]\$|^[A-Za-z0-9+/]{30,}=*$/;
/** Words and small numbers with separators: the name of a class, a resource or a route. */
const SLUG = /^\/?[a-z]+(?:[-_/.:]{1,2}(?:[a-z]+|v?\d{1,4}))+\/?$/;

export function isNoSecret(value: string): boolean {
  return (
    PLACEHOLDER.test(value) || (REFERENCES.some((reference) => reference.test(value)) && !HASH_OR_BASE64.test(value))
  );
}

/** "likely" may be mere words. `configured`: the value stands where settings do, and labels and identifiers do not. */
export function judge(value: string, isPassword: boolean, configured: boolean): "certain" | "likely" | null {
  if (value.length < (isPassword ? 4 : 8) || isNoSecret(value)) return null;
  const isSlug = SLUG.test(value);
  if (isSlug && value.includes("/")) return null;
  const mixed = !isSlug && !/\s/.test(value) && /\d/.test(value) && /[A-Za-z]/.test(value);
  const random = /^[A-Za-z+/]{24,}=*$/.test(value) && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 6 > value.length;
  if (mixed || random) return value.length >= (isPassword ? 6 : 12) || configured ? "certain" : "likely";

  const namesItself = /(^|[\W_])(password|passwd|secret|token|key)s?($|[\W_])/i.test(
    value.replace(/([a-z])([A-Z])/g, "$1 $2"),
  );
  const hasDigit = /\d/.test(value);
  if (configured && /^[\x21-\x7e]+$/.test(value) && !/^[A-Z][a-z]+$/.test(value)) {
    if (isPassword) return (namesItself && !hasDigit) || value.length < 10 ? "likely" : "certain";
    return hasDigit || (value.length >= 16 && !namesItself) ? "likely" : null;
  }
  const isLabel =
    (namesItself && !hasDigit) || /^\p{Lu}[\p{L}\p{M}]*([ .:][\p{L}\p{M} .,:!?'’-]*)?$|[^\x20-\x7e]/u.test(value);
  return isPassword && !isLabel && value.length >= 6 ? "likely" : null;
}
