import type { SecretSpan } from "./formats";
import { isNoSecret, judge } from "./values";

const SECRET_WORD =
  /pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|secret|private|auth|signing|encryption|master)[_.-]?key(?:_base)?/;
const TYPE = /(?:[ \t]?: ?[\w&'<>[\]|.?]{1,30}(?: [\w|]{1,12}){0,2}| (?:string|\[\]byte))/;
/** What stands between a name and its value in most languages. */
const OPERATOR = new RegExp(
  `(?:\\\\?["'])?(?:\\[\\d*\\]|\\])?(?:${TYPE.source} ?=(?![=>])|[ \\t]{0,40}(?::=|=>|=(?!=)|:(?!:)))`,
);
/** And in define("NAME", …), #define and ENV, XML, and a Kubernetes list of variables. */
const OTHER_JOINTS = /["'],|[ \t](?=[\w"'])|>|["']?\n\s{0,60}value:/;
const ASSIGNMENT = new RegExp(
  `(${SECRET_WORD.source})(?:(${OPERATOR.source})|(${OTHER_JOINTS.source}))([ \\t]{0,40})`,
  "gi",
);

/** After a line break, where a formatter wraps it; with a prefix such as b or @; in one or three quotes. */
const QUOTED_VALUE = /(?:\n[ \t]{0,80})?(?:[bruL]{1,2}|@)?("""|'''|\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){1,2000})\1/dy;
const BARE_VALUE = /[^\s"'`]{1,2000}/y;
const URL_PASSWORD = /:\/\/([^\s:/@"'`]{0,100}):([^\s/"'`]{1,200})@(?=[\w[${])/dg;

/** Tokens that page through a list or tell requests apart, and names of Kubernetes secrets. */
const HARMLESS_NAME =
  /(next|page|continuation|request|idempotency|change|sync|input|output)[_-]?token$|(existing|tls|pull)secret$/i;
/** "bypass" and "firstPass" name no password. */
const SHORT_PASSWORD_NAME = /^\w+_(PASS|PWD)$|^(db|smtp|mail|user|admin)[_.-]?pass$|^[Pp]wd$|[a-z_]Pwd$|_pwd$/;
/** Files in which an unquoted value is a literal and not an expression. */
const PLAIN_VALUES =
  /(^|\/)(\.env[^/]*|\.npmrc|\.netrc|\.pypirc|credentials|[^/]*\.(env|ya?ml|ini|cfg|conf|cnf|properties))$/i;

/** Values that a name or a URL marks as secret. `path` is null for prose. */
export function findAssignedSecrets(text: string, path: string | null): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const match of text.matchAll(ASSIGNMENT)) {
    const isInsideLast = match.index < (spans.at(-1)?.end ?? 0);
    const span = isInsideLast ? null : assignedValue(text, match, path);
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

/** Whether a joint that is no operator really gives this name its value. */
function isJoined(joint: string, name: string, beforeName: string): boolean {
  if (joint === ">") return beforeName.endsWith("<");
  if (joint.endsWith("value:")) return /name: ["']?$/.test(beforeName);
  if (joint.endsWith(",")) return /(define|setenv|putenv|setProperty)\(\s*["']$/i.test(beforeName);
  return /(#define|ENV|ARG) +$/.test(beforeName) && name === name.toUpperCase();
}

function assignedValue(text: string, match: RegExpExecArray, path: string | null): SecretSpan | null {
  const [whole, word = "", operator = "", joint, space] = match;
  const lead = text.slice(Math.max(0, match.index - 80), match.index);
  const name = lead.slice(lead.search(/(?<![\w.-])[\w.-]*$/)) + word;
  const beforeName = lead.slice(0, lead.length + word.length - name.length);
  if (joint !== undefined && !isJoined(joint, name, beforeName)) return null;
  if (
    HARMLESS_NAME.test(name) ||
    beforeName.endsWith("::") ||
    (/^(pass|pwd)$/i.test(word) && !SHORT_PASSWORD_NAME.test(name))
  )
    return null;
  // `a ? "password" : "text"` assigns nothing.
  if (/(\? ?|case )["']?$/.test(beforeName) && operator.endsWith(":")) return null;

  const isPassword = /^p[aw]/i.test(word);
  const isPlain = path !== null && PLAIN_VALUES.test(path);
  const isConstant = /^[A-Z0-9_]+$/.test(name);
  const span = (start: number, value: string, verdict: ReturnType<typeof judge>): SecretSpan | null =>
    verdict && {
      start,
      end: start + value.length,
      kind: isPassword ? "password" : "secret value",
      certain: verdict === "certain",
    };

  const valueAt = match.index + whole.length;
  QUOTED_VALUE.lastIndex = valueAt;
  const quoted = QUOTED_VALUE.exec(text);
  // After `if token:` the next line is a statement.
  if (quoted && (operator.endsWith("=") || /^["']/.test(operator) || !quoted[0].startsWith("\n"))) {
    const value = quoted[2] ?? "";
    // In `"password: " + name + "…"` the quote that follows the name closes a string.
    const closesString = /["'`]$/.test(beforeName) && !/["']/.test(whole) && /^[\s+,.)]/.test(value);
    return closesString
      ? null
      : span(quoted.indices?.[2]?.[0] ?? 0, value, judge(value, isPassword, isConstant || isPlain));
  }

  const isTight = operator === "=" && space === "";
  const isVariable =
    (isTight && (isConstant || /\.(sh|bash|zsh)$/.test(path ?? ""))) || /ENV |ARG /.test(beforeName.slice(-4));
  const isParameter = isTight && /[;?&]$/.test(beforeName);
  if (!(isVariable || isParameter || (isTight && name.startsWith("--")) || joint === ">" || isPlain || path === null))
    return null;
  BARE_VALUE.lastIndex = valueAt;
  const bare = BARE_VALUE.exec(text)?.[0] ?? "";
  if (joint === ">" && !bare.includes("</")) return null;
  const ending = joint === ">" ? /<\/.*/ : isParameter ? /[;&].*|[,.)\]}]+$/ : isPlain ? /\\n.*/ : /\\n.*|[,;.)\]}]+$/;
  const value = bare.replace(ending, "");
  const verdict = judge(value, isPassword, isVariable || isPlain);
  // In prose, "password: something" is a sentence.
  return verdict === "likely" && !isVariable && !isPlain && !isTight && joint !== ">"
    ? null
    : span(valueAt, value, verdict);
}
