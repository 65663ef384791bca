// Values that a name marks as secret. The closer the two are tied, the less the value itself must look like one.
import { isTranslation, syntaxOf } from "./file-roles";
import { isConstant, type Mention, mentionsIn, repeatsName } from "./names";
import { randomValuesIn, reachOf } from "./nearby";
import { matchAt, type SecretSpan } from "./span";
import { fallbacksOf, type Source, type TiedValue, tiedValues } from "./ties";
import { isChainAddress, isLabel, isMadeUp, shapeOf } from "./values";

const LONG_VALUE = 200;
const PASSWORD_HASH = /^\$\w+\$|^pbkdf2|^\{\w+\}/;

/** `path` is null for text that is no file. */
export function findAssignedSecrets(text: string, path: string | null): SecretSpan[] {
  const source = { text, syntax: syntaxOf(path) };
  const holdsCaptions = isTranslation(path);
  const assigned: SecretSpan[] = [];
  const fallbacks: SecretSpan[] = [];
  const stretches: [from: number, to: number][] = [];
  let judgedTo = 0;
  for (const name of mentionsIn(text)) {
    if (name.end <= (assigned.at(-1)?.end ?? 0)) continue;
    for (const tied of tiedValues(source, name)) {
      const { start, value } = tied;
      // Each name inside a long value would have all the rest of it judged again.
      if (value.length > LONG_VALUE && start < judgedTo) continue;
      if (value.length > LONG_VALUE) judgedTo = start + value.length;
      const evidence = judge(source, name, tied, holdsCaptions);
      if (evidence === null) continue;
      // An encoded file is judged by its start.
      const rest = value.length > LONG_VALUE ? matchAt(/[\w+/=-]*/y, text, start + value.length)?.[0] : "";
      assigned.push({ ...spanOf(name, tied, evidence), end: start + value.length + (rest?.length ?? 0) });
      break;
    }
    for (const tied of name.isTelling ? fallbacksOf(source, name) : []) {
      const evidence = judge(source, name, tied, holdsCaptions);
      if (evidence !== null) fallbacks.push(spanOf(name, tied, evidence));
    }
    const [from, to] = reachOf(source, name);
    const last = stretches.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else stretches.push([from, to]);
  }
  return [...assigned, ...fallbacks, ...stretches.flatMap(([from, to]) => randomValuesIn(source, from, to))];
}

function spanOf({ isPassword }: Mention, { start, value }: TiedValue, evidence: SecretSpan["evidence"]): SecretSpan {
  return {
    start,
    end: start + value.length,
    kind: isPassword ? "password" : "secret value",
    evidence: isMadeUp(value) || PASSWORD_HASH.test(value) ? "possible" : evidence,
  };
}

function judge(
  { syntax }: Source,
  { word, isPassword, isTelling }: Mention,
  { value, isQuoted, isAssigned }: TiedValue,
  holdsCaptions: boolean,
): SecretSpan["evidence"] | null {
  // On a chain a token is a contract. Under a surer name, the same digits are a secret.
  if (isChainAddress(value) && !isPassword && !(isTelling && /secret|key|api|auth|access/i.test(word))) return null;
  const shape = shapeOf(value);
  if (shape === "random" && !isTelling) return value.length >= 12 ? "possible" : null;
  if (shape === "random") return isPassword || value.length >= (isAssigned ? 12 : 16) ? "plain" : "possible";
  if (shape === null || !isTelling || holdsCaptions || repeatsName(value, word)) return null;
  if (!isPassword && (value.length < 8 || !isAssigned || /credentials?$/i.test(word))) return null;
  if (shape === "mixed") {
    const isChosen = isPassword && isAssigned && value.length >= 8 && /[A-Za-z]/.test(value) && /\d/.test(value);
    return isChosen ? "plain" : "possible";
  }
  const isSetting = syntax === "settings" || syntax === "shell" || isConstant(word) || word.startsWith("--");
  // In prose, "password: something" is a sentence.
  if (!isAssigned || (syntax === "prose" && !isQuoted && !isSetting) || isLabel(value, !isSetting)) return null;
  if (isPassword) return isSetting || value.length >= 6 ? "possible" : null;
  // Under other names, words mostly name a thing: a header, a kind of token, an entry in a vault.
  const isPhrase = /secret(_?key)?$/i.test(word)
    ? !/(tls|pull)secret$/i.test(word)
    : value.length >= 16 && !isLabel(value, true);
  return isSetting && isPhrase ? "possible" : null;
}
