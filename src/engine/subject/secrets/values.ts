// What a value that stands under a telling name is.
import { isRandom, oddness } from "./randomness";

/** "mixed" has letters and digits or symbols, as a chosen password does. Null is what can be no secret. */
export type Shape = "random" | "mixed" | "words" | null;

const PLACEHOLDER =
  /^(?:(?:my|your|the|a|some|test|fake|dummy|mock|example|sample|new|old|wrong|invalid|secret)[ _-]?){0,4}(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api[ _-]?)?key|value|string|test|dummy|example)$|^(?:change[_-]?(?:me|it|this)|replace[_-]?me|placeholder|redacted|\[?masked(?: \d+)?\]?|hidden|required|optional|inherit|none|null|nil|true|false|undefined|todo|(?:your|insert|enter|replace)[ _-].*|.*[_-]here|.*\.\.\.|.*x{6}.*|.*x{4}|[*.#_•-]+)$/i;

/** What is filled in later: variables, commands and the slots of a format. */
const SLOT =
  /\$?\{\{.*?\}\}|\$\{[\w!#(][^{}]*\}|#\{[\w@][^{}]*\}|\$\([\w .:/"'$|<-]+\)|\\\([\w.]+\)|<%.*?%>|\{%.*?%\}|\{[\w.]*(?:[:!][\w.?]*)?\}|%\(\w+\)[sd]|%[A-Za-z_][\w.():]*%|%[sdvq@](?![a-z])|<[A-Za-z][\w -]*>|(?<![A-Za-z\d$])\$(?:(?:env:)?(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+)|\d|@)(?!\w)/g;
const BRACED_SLOT = /^(?:\$?\{\{|[$#]\{|<%|\{%|\$\((?:.* |[a-z]+\)))/;
const CIPHERTEXT = /^(?:ENC[[(]|\{cipher\}|!vault|\$ANSIBLE_VAULT|vault:v\d|encrypted:|Ag[A-Za-z0-9+/]{300})/;
const REGEX =
  /\[\^?[^\]]{0,20}(?:a-z|A-Z|0-9|a-f|\\[dws])|\{\d+,\d*\}|\(\?(?:[=!]\.|:\w+\||i\)|P?<\w+>)|\\[dwsS][+*{]|\(\.[*+]\??\)|^\^?\.[*+]|\.[*+]\$$/;
const ADDRESS = /^(?:[a-z][a-z\d+]*:\/\/|urn:|arn:|GHSA-|sha\d+[-:]|[A-Z]:\\)/;
/** A package can have a telling name. */
const VERSION =
  /^(?:[\^~<>=v]*\d+(?:\.[\dx*]+)+(?:-[\w.]+)?(?:[ ,|]+|$))+$|^(?:workspace|catalog|npm|file|link):|^latest$/;
/** These can be met by chance, so they count only in a value that is not random. */
const CODE = [
  /^[@&*!:%~=-]{1,2}[A-Za-z_][\w./-]*$|^[<[({#.].*[>\])}]$|^[#.][A-Za-z][A-Za-z_-]*$|^[$#]?[({[]/,
  /^[\w.]+\(|^[A-Za-z_]+(?:(?:\.|::|->|\\+)[A-Za-z_]\w*)+$|^[A-Z]+(?:_[A-Z0-9]+)+$|^\w+\[.*\]$/,
  /^[.~]{0,2}\/|^[a-z_-]+(?:\/[\w:.-]+)+\/?$/,
  // Rules of validation, such as "required|min:12".
  /^[a-z_]+(?:[|:,=][\w.,:|=/ -]+)$/,
];

/** The public address of an account or a contract on Ethereum. Its private key has 64 digits. */
export function isChainAddress(value: string): boolean {
  return /^0x[\da-fA-F]{40}$/.test(value);
}

function isTemplate(value: string): boolean {
  const rest = value.replace(SLOT, (slot) =>
    BRACED_SLOT.test(slot) || oddness(slot.replace(/\W/g, "")) < 0.3 ? " " : slot,
  );
  const literal = rest.replace(/[\s=&?,;@]+/g, " ").trim();
  return (
    rest !== value && oddness(literal) < 0.3 && !/\w[!#^*+]|[!#^*+]\w|\d[a-z]|\d$/i.test(literal.replace(/v\d/, ""))
  );
}

export function shapeOf(value: string): Shape {
  if (value.length < 4 || !/[\p{L}\d]/u.test(value)) return null;
  if ([PLACEHOLDER, CIPHERTEXT, ADDRESS, VERSION, REGEX].some((pattern) => pattern.test(value)) || isTemplate(value))
    return null;
  if (isRandom(value)) return "random";
  if (/\\u[\da-f]{4}|&(?:quot|lt|gt);/i.test(value)) return null;
  // A drawn value that happens to read well is varied all the same, and a chosen one tends to end in a number.
  const isVaried = /[a-z]/.test(value) && /[A-Z]/.test(value) && oddness(value) >= (/\d/.test(value) ? 0.25 : 0.35);
  if (isVaried && !/\s/.test(value) && value.length >= 10) return "mixed";
  if (!/^[^|:/]*[a-z]\d+!?$/.test(value) && CODE.some((code) => code.test(value))) return null;
  const isSlug = /^[a-z]+(?:[-_.:]{1,2}(?:[a-z]+|v?\d{1,4}))+$/.test(value);
  return !isSlug && !/\s/.test(value) && /\d|[!@#$%^&*+=?].|[@#$%^&*]/.test(value) ? "mixed" : "words";
}

/** A caption, a message, a state or a rule: words that a program has for a password, and not in one. */
export function isLabel(value: string, isInCode: boolean): boolean {
  const spaced = value.replace(/([a-z])([A-Z])/g, "$1 $2");
  if (/^\p{Lu}[\p{Ll}\p{M}]*[.:!?]?$|^\p{Lu}.* |[^\x20-\x7e]/u.test(value)) return true;
  return (
    isInCode &&
    (/(^|[\W_])(pass(word|wd)?|secret|token|key|auth|is|must|not|be)s?($|[\W_])/i.test(spaced) ||
      /(able|ible|ed|ing|ent|tion|ive|only)$/i.test(value) ||
      /^(sometimes|bail|numeric|integer|number|boolean|object|array|varchar|text|plain(text)?|include|omit|same-origin|default|unique|strong|medium|weak|empty|(in)?valid|secure|email|lock|error|basic|bearer|prompt|[bs]crypt|argon2\w*|pbkdf2\w*|(scram-)?sha-?\d+|(var)?char\(\d+\))$/i.test(
        value,
      ))
  );
}

const MADE_UP =
  /p[a@4][s$5]{2}(?:w[o0]?r?d)?|s[e3]cr[e3]t|token|test|dummy|fake|mock|example|sample|demo|change|default|placeholder|invalid|foo|abc|123|(.)\1{4}/i;
const SAYS_MADE_UP =
  /example|dummy|sample|placeholder|changeme|[\W_](?:fake|test|mock)[\W_]|^(?:fake|test|mock)|x{6}|0{8}|12345|abcdef/i;

/** Whether the value itself says that it was made up. */
export function isMadeUp(value: string): boolean {
  return SAYS_MADE_UP.test(value) || (MADE_UP.test(value) && !isRandom(value.split(MADE_UP).join("")));
}
