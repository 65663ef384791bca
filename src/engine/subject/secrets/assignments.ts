import type { SecretSpan } from "./formats";

const SECRET_WORD =
  "(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|secret|private|auth|signing|encryption|master)[_.-]?key(?:_base)?)";
/** A name that ends in such a word, and what assigns to it: `=`, `:`, `:=`, `=>`, or a type and `=`. */
const ASSIGNMENT = new RegExp(
  `(${SECRET_WORD})(?:\\\\?["'])?\\]?([ \\t]{0,40}(?:: ?(?:string|str|String|&str) ?=|:=|=>|=(?!=)|:(?!:))[ \\t]{0,40})`,
  "gi",
);
const QUOTED_VALUE = /(\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){1,2000})\1/dy;
const BARE_VALUE = /[^\s"'`]{1,2000}/y;
const URL_PASSWORD = /:\/\/([^\s:/@"'`]{0,100}):([^\s/"'`]{1,200})@(?=[\w[${])/dg;

/** Tokens that page through a list or tell requests apart. */
const HARMLESS_TOKEN = /(next|page|continuation|request|idempotency|change|sync|input|output)[_-]?token$/i;

/** Files in which an unquoted value is a literal and not an expression. */
const PLAIN_VALUES =
  /(^|\/)(\.env[^/]*|\.npmrc|\.netrc|\.pypirc|credentials|[^/]*\.(env|ya?ml|ini|cfg|conf|cnf|properties))$/i;

const PLACEHOLDER =
  /^(?:(?:my|your|the|a|some|test|fake|dummy|mock|example|sample|new|old|wrong|invalid|secret)[ _-]?)*(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api[ _-]?)?key|value|string|test|dummy|example)$|^(?:change[_-]?(?:me|it|this)|replace[_-]?me|placeholder|redacted|masked|hidden|required|optional|inherit|none|null|nil|true|false|undefined|todo|(?:your|insert|enter|replace)[ _-].*|.*[_-]here|.*\.\.\.|.*x{4,}|[*.#_•-]+)$/i;
const REFERENCE =
  /^[$%<[({!&*@~\\]\W?[A-Za-z_]*(?:\W|$)|\$\{|\{\{|#\{|\{\w*\}|%[sdv(]|^[\w.]+\(|^\.{0,2}\/[\w.-]+(?:\/[\w.-]+){0,8}\/?$|^\w+:\/\/|^urn:|^[A-Za-z_]+(?:\.[A-Za-z_]+)+\b|^[A-Z]+(?:_[A-Z0-9]+)+$|^[\^~>=]*\d+(?:\.[\dx]+)+/;

/** Values that a name or a URL marks as secret. `path` is null for prose. */
export function findAssignedSecrets(text: string, path: string | null): SecretSpan[] {
  const plainValues = path !== null && PLAIN_VALUES.test(path);
  const spans: SecretSpan[] = [];
  for (const match of text.matchAll(ASSIGNMENT)) {
    const isInsideLast = match.index < (spans.at(-1)?.end ?? 0);
    const span = isInsideLast ? null : assignedValue(text, match, plainValues, path === null);
    if (span) spans.push(span);
  }
  for (const match of text.matchAll(URL_PASSWORD)) {
    const [, user, password = ""] = match;
    const [start, end] = match.indices?.[2] ?? [0, 0];
    if (!isNoSecret(password))
      spans.push({ start, end, kind: "password in a URL", certain: password !== user && password.length > 3 });
  }
  return spans;
}

function isNoSecret(value: string): boolean {
  return PLACEHOLDER.test(value) || (REFERENCE.test(value) && !/^\$2[aby]\$|^[A-Za-z0-9+/]{30,}=*$/.test(value));
}

function assignedValue(text: string, match: RegExpExecArray, plainValues: boolean, prose: boolean): SecretSpan | null {
  const [whole, word = "", operator = ""] = match;
  const lead = text.slice(Math.max(0, match.index - 80), match.index);
  const name = (/[\w.-]*$/.exec(lead)?.[0] ?? "") + word;
  const beforeName = lead.slice(0, lead.length + word.length - name.length);
  // "bypass" and "firstPass" name no password, and `a ? "password" : "text"` assigns none.
  if (
    /^(pass|pwd)$/i.test(word) &&
    !/^\w+_(PASS|PWD)$|^(db|smtp|mail|user|admin)[_.-]?pass$|^[Pp]wd$|[a-z_]Pwd$|_pwd$/.test(name)
  )
    return null;
  if (HARMLESS_TOKEN.test(name) || beforeName.endsWith("::")) return null;
  if (/(\? ?|case )["']?$/.test(beforeName) && operator.trim() === ":") return null;

  const isPassword = /^p[aw]/i.test(word);
  const kind = isPassword ? "password" : "secret value";
  const valueAt = match.index + whole.length;
  QUOTED_VALUE.lastIndex = valueAt;
  const quoted = QUOTED_VALUE.exec(text);
  if (quoted) {
    const value = quoted[2] ?? "";
    const [start, end] = quoted.indices?.[2] ?? [0, 0];
    // In `"password: " + name + "…"` the quote that follows the name closes a string.
    const closesString = /["'`]$/.test(beforeName) && !/["']/.test(whole) && /^[\s+,.)]/.test(value);
    const verdict =
      closesString || isNoSecret(value) ? null : judge(value, isPassword, /^[A-Z0-9_]+$/.test(name) || plainValues);
    return verdict && { start, end, kind, certain: verdict === "certain" };
  }

  const variable = operator === "=" && /^[A-Z0-9_]+$/.test(name);
  const parameter = operator === "=" && /[;?&]$/.test(beforeName);
  const flag = operator === "=" && name.startsWith("--");
  if (!(variable || parameter || flag || plainValues || prose)) return null;
  BARE_VALUE.lastIndex = valueAt;
  const bare = BARE_VALUE.exec(text)?.[0] ?? "";
  const value = (parameter ? (bare.split(/[;&]/)[0] ?? "") : bare).replace(
    plainValues ? /\\n.*/ : /\\n.*|[,;.)\]}]+$/,
    "",
  );
  const verdict = isNoSecret(value) ? null : judge(value, isPassword, variable || plainValues);
  if (verdict === null || (verdict === "likely" && !variable && !plainValues && operator !== "=")) return null;
  return { start: valueAt, end: valueAt + value.length, kind, certain: verdict === "certain" };
}

/** `configured`: the value stands where settings do, and labels and identifiers do not. */
function judge(value: string, isPassword: boolean, configured: boolean): "certain" | "likely" | null {
  if (value.length < (isPassword ? 4 : 8)) return null;
  const mixed = !/\s/.test(value) && /\d/.test(value) && /[A-Za-z]/.test(value);
  const random = /^[A-Za-z+/]{24,}=*$/.test(value) && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 6 > value.length;
  if (mixed || random) return value.length >= (isPassword ? 6 : 12) || configured ? "certain" : "likely";
  const namesItself = /(^|[\W_])(password|passwd|secret|token|key)s?($|[\W_])/i.test(
    value.replace(/([a-z])([A-Z])/g, "$1 $2"),
  );
  if (configured && /^[\x21-\x7e]+$/.test(value) && !/^[A-Z][a-z]+$/.test(value)) {
    if (isPassword) return namesItself || value.length < 10 ? "likely" : "certain";
    return value.length >= 16 && !namesItself ? "likely" : null;
  }
  const label = namesItself || /^\p{Lu}[\p{L}\p{M}]*([ .:][\p{L}\p{M} .,:!?'’-]*)?$|[^\x20-\x7e]/u.test(value);
  return isPassword && !label && value.length >= 6 ? "likely" : null;
}
