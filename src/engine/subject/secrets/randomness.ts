// Tells drawn characters from words, names and numbers.

/** Each letter, with those that commonly follow it in English and in code. */
const COMMON_PAIRS = new Set(
  `a:bcdfgiklmnprstuvwy b:aceilorsuy c:acehiklorstuy d:abdeilorsuy e:abcdefgilmnpqrstvwxy f:aefilortuy g:aeghilnorsu
  h:aeiortu i:abcdefglmnoprstvxz j:aeos k:eis l:adeilopstuy m:abeimopsuy n:acdefgiknopstuvy o:abcdfgiklmnoprstuvw
  p:aehiloprstu q:lu r:acdegiklmnoprstuvy s:acehiklmopqstuwy t:acehiloprstuy u:abcdegilmnprst v:aeio w:aehinors x:pt
  y:mnps z:ae`
    .split(/\s+/)
    .flatMap((row) => [...row.slice(2)].map((next) => row[0] + next)),
);

const SEPARATOR = /[-_./: ]/;
const HEX = /^(?:0x)?(?=.*\d)(?=.*[a-f])[\da-f]{16,}$|^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Words of the trade that read like none. */
const TERM = /pbkdf2|hmac|sha-?\d{1,3}|oauth2?|pkcs\d+|https?|oidc|snmp|x509|ecdsa|ecdh|utf-?8|yyyy|hhmm/gi;
const COUNTING = /abcdef|01234|12345|34567|qwerty|(.)\1{5}/gi;

/** How odd it is, from 0 to 1, that one character follows the other in a name. */
function surprise(first: string, second: string): number {
  const pair = first + second;
  if (SEPARATOR.test(pair) || /\d\d/.test(pair)) return 0;
  if (/[^A-Za-z]|[a-z][A-Z]/.test(pair)) return 1;
  return COMMON_PAIRS.has(pair.toLowerCase()) ? 0 : 1;
}

/** About 0.75 for drawn letters and digits, and under 0.25 for most names. */
export function oddness(text: string): number {
  let sum = 0;
  for (let at = 1; at < text.length; at++) sum += surprise(text.charAt(at - 1), text.charAt(at));
  return sum / Math.max(1, text.length - 1);
}

/** The share of a text's letters and digits that stand in words. About 0.15 for drawn ones. */
function wordiness(text: string): number {
  const terms = text.match(TERM)?.join("").length ?? 0;
  const words = (text.replace(TERM, " ").match(/[A-Z]?[a-z]{2,}|[A-Z]{4,}(?![a-z])/g) ?? []).filter(
    (word) => word.length >= 3 && oddness(word) <= 0.2,
  );
  return (terms + words.join("").length) / text.replace(/[^A-Za-z\d]/g, "").length;
}

export function isRandom(value: string): boolean {
  if (!/^[\x21-\x7e]{8,}$/.test(value) || new Set(value).size < 6 || /\\u[\da-f]{4}|\\n.*\\n/i.test(value))
    return false;
  if (value.replace(COUNTING, "").length < value.length * 0.75) return false;
  // A token may have a prefix of words, such as "live_key_".
  const pieces = value.split(SEPARATOR).filter((piece) => piece.length >= 20);
  return [value, ...pieces].some((piece) => HEX.test(piece) || looksDrawn(piece));
}

function looksDrawn(text: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[^\w./:-]/].filter((kind) => kind.test(text)).length;
  return (
    oddness(text) >= (kinds >= 3 && text.length >= 12 ? 0.36 : 0.44) &&
    // Code is full of symbols too, but what stands between them reads well.
    oddness(text.replace(/[^A-Za-z\d]+/g, " ")) >= 0.16 &&
    wordiness(text) < 0.5
  );
}
