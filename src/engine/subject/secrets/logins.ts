// Passwords that are known by their place in an address or a command.
import { placesOf, type SecretSpan } from "./span";
import { isMadeUp, shapeOf } from "./values";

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

export function findLogins(text: string): SecretSpan[] {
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
