// What a name says of the value that goes with it.

export interface SecretName {
  /** A person may have chosen a password, so it need not look random. */
  isPassword: boolean;
  /** False if it only hints at a secret, as "key" and "passwordForAdmin" do. */
  isTelling: boolean;
}

/** A part of every name that `readName` takes an interest in. */
export const NAME_PART =
  /pass|pwd?|secret|token|key|cred|auth|salt|pepper|psk|hmac|bearer|jwt|login|cookie|session|sign|crypt|connect|identified|webhook|licen[cs]e|dsn|mnemonic/gi;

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
  anyOf(String.raw`\w*keys? passwords secrets tokens creds? o?auth\w* salt pepper hmac\w* bearer jwt login cookie session
  sign(?:er|ing|in)? \w*crypt\w* connect(?:ion)? identified webhook licen[cs]e dsn pass pwd pw`);

/** After the telling word, these still name the secret itself. */
const VARIANT =
  anyOf(String.raw`\d+ v prod production live dev development stage staging test qa local ci default old new
  current primary secondary backup fallback value val str string text plain raw base b hex bytes key admin root ro rw`);
/** These name something that is not secret. */
const PUBLIC = anyOf(`public pub publishable site idempotency continuation cancellation next page sync existing cache`);
const ABOUT =
  anyOf(String.raw`ids? uuid guid sha\d* checksum digest integrity commit rev revision ref fingerprint thumbprint etag
  version urls? uri path file dir name names field label type regex regexp pattern format chars charset alphabet address
  class selector algorithm alg`);

function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether a value under this name is no secret, however random it looks. */
export function isPublicName(name: string): boolean {
  const words = wordsOf(name.slice(name.lastIndexOf(".") + 1)).filter((word) => !/^\d/.test(word));
  const isPublic = (word: string, at: number): boolean =>
    PUBLIC.test(word) && /^(key|token|secret)$/.test(words[at + 1] ?? "");
  return ABOUT.test(words.at(-1) ?? "") || words.some(isPublic) || /^publickey/.test(words.join(""));
}

export function readName(name: string): SecretName | null {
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
