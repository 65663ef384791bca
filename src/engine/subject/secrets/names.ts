// What a name says of the value that goes with it.

interface SecretName {
  /** A person may have chosen a password, so it need not look random. */
  isPassword: boolean;
  /** False if it only hints at a secret, as "key" and "passwordForAdmin" do. */
  isTelling: boolean;
}

/** A name in a text. */
export interface Mention extends SecretName {
  word: string;
  /** The last of its line before it. */
  before: string;
  end: number;
}

const LONGEST_NAME = 80;

/** A part of every name that `readName` takes an interest in. */
const NAME_PART =
  /pass|pwd?|secret|token|key|cred|auth|salt|pepper|psk|hmac|bearer|jwt|login|cookie|session|sign|crypt|connect|identified|webhook|licen[cs]e|dsn|mnemonic|user|admin|root|ssid|cipher|fernet|stripe|client/gi;

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);

const PASSWORD =
  anyOf(String.raw`\w*(?:password|passwd|passphrase|passcode) (?:require|store|key|db|ssh|root|bind)(?:pass|pw)
  masterauth mnemonic`);
/** "firstPass" and the shell's PWD name no password. */
const SHORT_PASSWORD = anyOf("pass pwd pw");
const PASSWORD_OWNER =
  anyOf(`db database mysql pg postgres redis mongo smtp mail email ftp ssh ldap user admin root auth
  proxy wifi login key store rabbitmq mqtt`);
const SECRET = anyOf(String.raw`\w*secret \w*token (?:api|access|secret|private|auth|app|master)key psk credentials?`);
const KEY_OWNER =
  anyOf(`api access secret private priv auth signing sign encryption encrypt crypto master app license licence
  account subscription client hmac jwt aes shared session service admin write deploy`);
const HINT =
  anyOf(String.raw`\w*keys? passwords secrets tokens creds? o?auth(?!or(?:ed|s)?$)\w* salt pepper hmac\w* bearer jwt login cookie session
  sign(?:er|ing|in)? \w*crypt\w* connect(?:ion)? identified webhook licen[cs]e dsn pass pwd pw user(?:name)? admin root ssid \w*cipher\w* fernet stripe client`);

/** After the telling word, these still name the secret itself. */
const VARIANT =
  anyOf(String.raw`\d+ v prod production live dev development stage staging test qa local ci default old new
  current primary secondary backup fallback value val str string text plain raw base b hex bytes key admin root ro rw`);
/** These name something that is not secret. */
const PUBLIC = anyOf(`public pub publishable site idempotency continuation cancellation next page sync existing cache`);
const ABOUT =
  anyOf(String.raw`ids? uuid guid sha\d* checksum digest integrity commit rev revision ref fingerprint thumbprint etag
  version urls? uri path file dir name names field label type regex regexp pattern format chars charset alphabet address
  class hash selector algorithm alg`);

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether a value under this name is no secret, however random it looks. */
export function isPublicName(name: string): boolean {
  const words = wordsOf(name.slice(name.lastIndexOf(".") + 1)).filter((word) => !/^\d/.test(word));
  const isPublic = (word: string, at: number): boolean =>
    PUBLIC.test(word) && /^(key|token|secret)$/.test(words[at + 1] ?? "");
  const isAbout = ABOUT.test(words.at(-1) ?? "") && !/pass(word|wd)?_?hash$/i.test(name);
  return isAbout || words.some(isPublic) || /^publickey/.test(words.join(""));
}

function readName(name: string): SecretName | null {
  if (isPublicName(name)) return null;
  const words = wordsOf(name);
  const isPassword = (word: string, at: number): boolean =>
    PASSWORD.test(word) ||
    (SHORT_PASSWORD.test(word) &&
      (PASSWORD_OWNER.test(words[at - 1] ?? "") || /^\w+_(PASS|PWD|PW)(_|$)|(^|[a-z_.-])[Pp]wd$|^-*pass$/.test(name)));
  const isSecret = (word: string, at: number): boolean =>
    SECRET.test(word) || (word === "key" && KEY_OWNER.test(words[at - 1] ?? ""));
  const last = words.findLastIndex((word, at) => isPassword(word, at) || isSecret(word, at));
  if (last === -1) return words.some((word) => HINT.test(word)) ? { isPassword: false, isTelling: false } : null;
  return {
    isPassword: isPassword(words[last] as string, last),
    isTelling: words.slice(last + 1).every((word) => VARIANT.test(word)),
  };
}

export function* mentionsIn(text: string): Generator<Mention> {
  const known = new Map<string, SecretName | null>();
  const isInName = (at: number): boolean => /[\w.-]/.test(text.charAt(at));
  let end = 0;
  for (const { index } of text.matchAll(NAME_PART)) {
    if (index < end) continue;
    let start = index;
    while (isInName(start - 1)) start--;
    for (end = index; isInName(end); ) end++;
    if (end - start > LONGEST_NAME) continue;
    const word = text.slice(start, end);
    if (!known.has(word)) known.set(word, readName(word));
    const name = known.get(word);
    if (!name) continue;
    const lead = text.slice(Math.max(0, start - 80), start);
    yield { ...name, word, before: lead.slice(lead.lastIndexOf("\n") + 1), end };
  }
}

export function isConstant(word: string): boolean {
  return /(^|\.)[A-Z][A-Z\d_]+$/.test(word);
}

/** As in `CLIENT_SECRET = "client_secret"`, which names a field. */
export function repeatsName(value: string, name: string): boolean {
  const words = wordsOf(name);
  return /^[\w.-]+$/.test(value) && wordsOf(value).every((word) => words.includes(word));
}
