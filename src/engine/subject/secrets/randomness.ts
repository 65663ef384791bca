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

export function isRandom(value: string): boolean {
  if (!/^[\x21-\x7e]{8,}$/.test(value) || new Set(value).size < 6) return false;
  if (value.replace(COUNTING, "").length < value.length * 0.75) return false;
  if (HEX.test(value)) return true;
  // A token may have a prefix of words, such as "live_key_".
  const pieces = value.split(SEPARATOR);
  if (pieces.some((piece) => piece.length >= 20 && (HEX.test(piece) || oddness(piece) >= 0.38))) return true;
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[^\w./:-]/].filter((kind) => kind.test(value)).length;
  return oddness(value) >= (kinds >= 3 && value.length >= 12 ? 0.36 : 0.44);
}
