// Random values near a word that hints at a secret. Masking one hides no logic, whatever ties the two.
import { isPublicName, type Mention } from "./names";
import { matchAt, placesOf, type SecretSpan } from "./span";
import type { Source } from "./ties";
import { isChainAddress, shapeOf } from "./values";

const REACH = 200;
const BLOCK_REACH = 2000;

/** A line's end, unless the line opens the next one or the next one gives a value. */
const STATEMENT_END = /\n(?<![=:(,[{|>\\+-][ \t]{0,9}\n)(?!\s*["']?(?:value|default|type|description|sensitive)\b)/;
/** A string without spaces, or a token without quotes. */
const LITERAL =
  /(?<![\w)\]])[bru@]?(?:"([^\s"'`]{12,2000}?)\\?"|'([^\s"'`]{12,2000})'|`([^\s"'`]{12,2000})`)(?!\w)|(?<![\w+/@#$%\\.-])[\w+/-][\w+/.~-]{10,2000}[\w+/-]={0,2}(?![\w(])/dg;
const HAS_SLOT = /\$\{\w[\w.()[\]-]*\}|\{\$?\w+\}|^[\w.]+\(.*\)$/;
/** What comes before a part of an address, an embedded file, a ciphertext, a digest or a public key. */
const PUBLIC_LEAD = /[\w+/]{100}$|(?::\/|base64,|ENC[[(]|sha\d+:|h1:)\S*$|https?:$|(?:ssh-\w+|nistp\d+) $/;

/** The statement that a name stands in, or the block of settings that it heads. */
export function reachOf({ text, syntax }: Source, { word, before, end }: Mention): [from: number, to: number] {
  const from = end - word.length - before.length;
  const isKubernetesSecret = word === "Secret" && before.endsWith("kind: ");
  if (syntax === "settings" && (isKubernetesSecret || text.startsWith(":\n", end))) {
    const ahead = text.slice(end, end + BLOCK_REACH);
    const blockEnd = isKubernetesSecret ? /\n---/ : new RegExp(`\\n {0,${before.length}}[^\\s-]`);
    return [from, end + (blockEnd.exec(ahead)?.index ?? ahead.length)];
  }
  const ahead = text.slice(end, end + REACH);
  return [from, end + (STATEMENT_END.exec(ahead)?.index ?? ahead.length)];
}

/** The random values in a stretch of the text, but for those whose own name says that they are public. */
export function randomValuesIn({ text, syntax }: Source, from: number, to: number): SecretSpan[] {
  const head =
    text
      .slice(Math.max(0, from - REACH), from)
      .split(/\s/)
      .at(-1) ?? "";
  const offset = from - head.length;
  const stretch = text.slice(offset, to) + (matchAt(/\S{0,2000}/y, text, to)?.[0] ?? "");
  return placesOf(LITERAL, stretch).flatMap(({ start, end, value }): SecretSpan[] => {
    const isQuoted = /["'`]/.test(stretch.charAt(start - 1)) && /["'`\\]/.test(stretch.charAt(end));
    const isFieldName = /^[A-Za-z]+$/.test(value) && stretch.charAt(end + 1) === ":";
    if (isQuoted ? isFieldName : !isToken(value, syntax === "code")) return [];
    const lead = text.slice(Math.max(0, offset + start - REACH), offset + start - Number(isQuoted));
    if (shapeOf(value) !== "random" || HAS_SLOT.test(value) || PUBLIC_LEAD.test(lead)) return [];
    if (isChainAddress(value)) return [];
    const owner = /([\w.-]+)["']?\]?[ \t]*[:=(> ]+$/.exec(lead.slice(-60))?.[1] ?? "";
    const label = /^[A-Z]?[a-z]{3,}(?:[A-Z_][a-z]{2,}){0,3}=(?=[^=])/.exec(value)?.[0] ?? "";
    return isPublicName(label || owner)
      ? []
      : [{ start: offset + start + label.length, end: offset + end, kind: "secret value", evidence: "possible" }];
  });
}

/** Without quotes, an identifier, a file's name or an option can look random too. */
function isToken(value: string, isInCode: boolean): boolean {
  if (/^[\da-f-]{32,}$/.test(value)) return true;
  const isVaried = [/[a-z]/, /[A-Z]/, /\d|(?:[a-z][A-Z].*){3}/].every((kind) => kind.test(value));
  return (
    (isVaried || /^[a-z\d]{16,}$/i.test(value)) && (!isInCode || (/\d/.test(value) && /[A-Za-z\d+/]{16}/.test(value)))
  );
}
