// Passwords that are known by their place in an address, a command or a call.
import { placesOf, type SecretSpan } from "./span";
import { isChainAddress, isMadeUp, shapeOf } from "./values";

const ARGUMENT = String.raw`(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'\x60]{1,200}))`;
const after = (lead: RegExp): RegExp => new RegExp(lead.source + ARGUMENT, "dg");

const LOGINS: [kind: string, pattern: RegExp][] = [
  ["password in a URL", /:\/\/[^\s:/@"'`]{0,100}:([^\s/"'`]{1,200})@(?=[\w[${])/dg],
  ["token in a URL", /\bhttps?:\/\/([\w-]{12,200})(?::(?:x-oauth-basic)?)?@(?=\w)/dg],
  ["password in a URL", /["'][\w.-]{1,60}:([^\s"']{1,200})@(?:tcp|unix)\(/dg],
  ["password in a URL", /\bjdbc:oracle:\w+:\w+\/([^\s"']{1,200})@/dg],
  ["password", after(/\b(?:mysql|mariadb)[\w-]{0,8} (?:[^\n|;&]{0,200}? )?-p/)],
  ["password", after(/\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w{0,8}) (?:[^\n|;&]{0,200}? )?-p ?/)],
  [
    "password",
    after(
      /\b(?:redis-cli (?:[^\n|;&]{0,200}? )?-a|(?:sqlcmd|unzip|zip) (?:[^\n|;&]{0,200}? )?-P|ldap\w+ (?:[^\n|;&]{0,200}? )?-w) /,
    ),
  ],
  ["password", /\bcurl (?:(?:[^\n|;]|\\\n){0,300}?\s)?(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:([^\s"'`]{1,200})/dg],
  ["password", after(/\bIDENTIFIED (?:WITH \w+ )?BY /)],
  ["password", after(/\bConvertTo-SecureString (?:-String )?/)],
  ["password", after(/ -(?:pass(?:in|out)?|password) pass:/)],
  ["password", /\becho ["']?\w+:([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd/dg],
  ["password", /\becho (?:-n )?["']?([^\s"']{1,200})["']? ?\|[^\n|]{0,200}(?:--password-stdin|sudo -S)/dg],
];

const LITERAL = String.raw`\s*[bu@]?(?:"([^"\s]{7,200})"|'([^'\s]{7,200})'|\x60([^\x60\s]{7,200})\x60)\s*(?=[,)\]]|$)`;
const OTHER_ARGUMENT = String.raw`(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|\([^()]{0,200}\)|[^,()"']){1,200},`;
const literalAfter = (lead: RegExp, skipped = 0): RegExp =>
  new RegExp(lead.source + OTHER_ARGUMENT.repeat(skipped) + LITERAL, "dgim");

/** `isSure` if that argument is always a password. Any program may have a `login` of its own. */
const CALLS: [isSure: boolean, pattern: RegExp][] = [
  [true, literalAfter(/\b(?:DriverManager\.getConnection|PDO|mysqli|mysqli?_p?connect|ldap_bind|ftp_login)\(/, 2)],
  [true, literalAfter(/\b(?:HTTP(?:Basic|Digest)Auth|NetworkCredential|UsernamePasswordCredentials)\(/, 1)],
  [
    false,
    literalAfter(/(?:log_?[io]n|sign_?in|auth|authenticat\w+|credentials?|bind_s|WiFi\.begin)(?:_?with\w+)?\(/, 1),
  ],
  [false, literalAfter(/\bauth["']? ?(?:=>?|:) ?[([]/, 1)],
  [false, literalAfter(/\b(?:getConnection|connect|Sequelize|PlainAuth)\(/, 2)],
  // A browser's script types it into a field.
  [false, literalAfter(/\b(?:fill|type|setValue|fill_in)[( ][^\n,]{0,60}(?:pass|pwd)[^\n,]{0,40},(?: with:)?/)],
  [false, literalAfter(/(?:password|passwd|pwd)[^\n;]{0,60}\.(?:fill|type|send_?keys|setValue|pressSequentially)\(/)],
];
const EMAIL = /^[\w.+-]+@[\w-]+(\.[a-z]{2,})+$/i;

export function findLogins(text: string): SecretSpan[] {
  return [...findInCommands(text), ...findInCalls(text)];
}

function findInCalls(text: string): SecretSpan[] {
  return CALLS.flatMap(([isSure, pattern]) =>
    placesOf(pattern, text).flatMap(({ start, end, value }): SecretSpan[] => {
      const shape = shapeOf(value);
      if (shape === null || (!isSure && (shape === "words" || EMAIL.test(value) || isChainAddress(value)))) return [];
      const isPlain = isSure && shape !== "words" && value.length >= 8 && !isMadeUp(value);
      return [{ start, end, kind: "password", evidence: isPlain ? "plain" : "possible" }];
    }),
  );
}

function findInCommands(text: string): SecretSpan[] {
  return LOGINS.flatMap(([kind, pattern]) =>
    placesOf(pattern, text).flatMap(({ start, end, value }): SecretSpan[] => {
      const shape = shapeOf(value);
      // A lone name in an address can be a user's, or a public key such as Sentry's.
      if (kind === "token in a URL") return shape === "random" ? [{ start, end, kind, evidence: "possible" }] : [];
      const isPlain = shape !== "words" && value.length >= 8 && !isMadeUp(value);
      return shape === null ? [] : [{ start, end, kind, evidence: isPlain ? "plain" : "possible" }];
    }),
  );
}
