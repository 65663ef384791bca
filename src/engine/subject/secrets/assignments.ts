// Values that a name marks as secret. The closer the two are tied, the less the value itself must look like one.
import { isTranslation, type Syntax, syntaxOf } from "./file-roles";
import { isPublicName, NAME_PART, readName, type SecretName } from "./names";
import { isRandom } from "./randomness";
import type { SecretSpan } from "./span";
import { isLabel, isMadeUp, shapeOf } from "./values";

const LONGEST_NAME = 80;
/** How far past a name a random value is taken for its own. */
const REACH = 200;

const TYPE =
  /(?:[ \t]?: ?[\w&'<>[\]|.?]{1,30}(?: [\w|]{1,12}){0,2}| (?:string|\[\]byte|As String|[A-Z]{0,4}CHAR2?\(\d+\))| \{ get;[\w ;]{0,20}\})/;
const OPERATOR = new RegExp(
  `(?:\\\\?["'])?(?:\\[\\w*\\]|\\])?(?:${TYPE.source} ?=(?![=>])|[ \\t]{0,40}(?::=|=>|<-|(?:\\?\\??|\\|\\|)?=(?!=)|:(?!:)))[ \\t]{0,40}`,
  "y",
);
/** What else leads from a name to its value: a call, a default, a comparison, a second field. */
const GLUE =
  /(?:\\?["'](?=[\s,)\]>}]))?(?:[\s,()[\]{}<>=!?|:.&/@-]|\b(?:value|default(?:_?value)?|or(?:_?else)?|(?:get|unwrap)_?or(?:_?else)?|equals|to|by|is|as|with|new|str(?:ing)?|from|byte|key|secret(?:str)?|some|cdata|type|\w+_password)\b){1,120}/iy;
/** With a prefix such as b or @; in one or three quotes. */
const QUOTED = /(?:[bruLN]{1,2}|@)?("""|'''|\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){1,2000})\1/dy;
const BARE = /[^\s"'`]\S{0,2000}/y;
/** A string without spaces, or a token without quotes. */
const LOOSE_VALUE =
  /(?<![\w)\]])[bru@]?(["'`])([^\s"'`]{8,2000}?)\\?\1(?!\w)|(?<![\w+/@#$%\\.-])[\w+/][\w+/.~-]{15,2000}={0,2}(?![\w(])/dg;

interface Site {
  text: string;
  syntax: Syntax;
  isTranslation: boolean;
}

interface Named extends SecretName {
  word: string;
  /** The end of the line's text before the name. */
  before: string;
  end: number;
}

/** `path` is null for text that is no file. */
export function findAssignedSecrets(text: string, path: string | null): SecretSpan[] {
  const site = { text, syntax: syntaxOf(path), isTranslation: isTranslation(path) };
  const spans: SecretSpan[] = [];
  let [assignedTo, searchedTo] = [0, 0];
  for (const name of namesIn(text)) {
    if (name.end <= assignedTo) continue;
    const span = assignedValue(site, name);
    if (span) spans.push(span);
    assignedTo = span?.end ?? assignedTo;
    const from = Math.max(name.end, assignedTo, searchedTo);
    searchedTo = Math.max(from, reachOf(text, name.end));
    spans.push(...randomValues(text, from, searchedTo));
  }
  return spans;
}

function* namesIn(text: string): Generator<Named> {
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
    const lead = text.slice(Math.max(0, start - 40), start);
    yield { ...name, word, before: lead.slice(lead.lastIndexOf("\n") + 1), end };
  }
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function assignedValue(site: Site, name: Named): SecretSpan | null {
  const { text } = site;
  const { before, end } = name;
  // `a ? "password" : "text"` assigns nothing.
  const isChoice = /(\? ?|case )["']?$|::$/.test(before);
  const operator = isChoice ? "" : (matchAt(OPERATOR, text, end)?.[0] ?? "");
  if (operator) {
    const at = end + operator.length;
    const isInString = /["'`]$/.test(before) && !/["']/.test(operator);
    // In `"password: " + name + "…"` the quote that follows the name closes a string.
    if (isInString && text[at] === before.at(-1)) return null;
    const value = quotedAt(text, at) ?? bareAssigned(site, name, operator, at);
    const span = value && judge(site, name, value, true);
    if (span || text[at] === '"' || text[at] === "'") return span;
  }
  const glue = matchAt(GLUE, text, end + operator.length)?.[0] ?? "";
  const at = end + operator.length + glue.length;
  const joint = operator + glue;
  // A list of names, a block after `if token:`, and the next entry of a table give no value.
  const isListed = /^["']?[)\]}]*,\s*$/.test(joint) && !/(\(|\(\s*\w+, ?)\s*["':]$|^\s*["']$/.test(before);
  const isNextEntry = joint.includes("\n") && !/value|default|string|[=(]\s*$|^["']:\s*$/i.test(joint);
  if (joint === "" || isChoice || isListed || isNextEntry) return null;
  const value = quotedAt(text, at) ?? bareJoined(site, name, joint, at);
  const isSetting = /^[A-Z\d_]+$|^--/.test(name.word) || /value|^>$|=\s*$/.test(joint);
  return (
    value &&
    judge(
      site,
      name,
      value,
      isSetting && !/[=!]=|^["']?[)\]}]*,\s*$/.test(joint) ? true : /env\w*(\.\w+)?\(["']$/i.test(before),
    )
  );
}

interface Value {
  start: number;
  value: string;
  isQuoted: boolean;
}

function quotedAt(text: string, at: number): Value | null {
  const quoted = matchAt(QUOTED, text, at);
  return quoted && { start: quoted.indices?.[2]?.[0] ?? 0, value: quoted[2] ?? "", isQuoted: true };
}

function bareAt(text: string, start: number, ending: RegExp): Value | null {
  const value = matchAt(BARE, text, start)?.[0].replace(ending, "");
  return value ? { start, value, isQuoted: false } : null;
}

/** What ends a value that stands inside a string, a list or a sentence. */
const IN_TEXT = /(?:\\n|\\?["'`]).*|[,;.]$/;

function bareAssigned({ text, syntax }: Site, { word, before }: Named, operator: string, at: number): Value | null {
  if (/\$\{$/.test(before)) return operator.length > 2 ? null : bareAt(text, at + Number(text[at] === "-"), /\}[^}]*$/);
  if (operator === "=" && /[?&]$/.test(before)) return bareAt(text, at, /[&#"'`<)\\].*|[,;.]$/);
  if (operator === "=" && /; ?$/.test(before) && syntax !== "shell") return bareAt(text, at, /[;"'`].*/);
  if (syntax === "settings" || syntax === "shell")
    return bareAt(text, at, /["'`]/.test(before) ? IN_TEXT : /[{,] ?$/.test(before) ? /,$|\}$/ : /\\n.*|;$/);
  const isVariable = operator === "=" && /^[A-Z\d_]+$|^-/.test(word);
  if (syntax === "prose") return bareAt(text, at, IN_TEXT);
  // In code, only a string or a comment holds a literal without quotes of its own.
  const isInText = /["'`]$|^\s*(\/\/|#|\*|--) /.test(before) && !/["']/.test(operator);
  const value = isVariable || isInText ? bareAt(text, at, /(?:\\n|\\?["'`]).*|[,;.)\]}]+$/) : null;
  return value && (isVariable || isRandom(value.value)) ? value : null;
}

function bareJoined({ text, syntax }: Site, { word, before }: Named, joint: string, at: number): Value | null {
  const markup = /^.*(?:>|CDATA\[)\s*/s.exec(joint)?.[0];
  const from = (head: string): number => at - joint.length + head.length;
  if (markup && /<[\w:]*$|<key>$|(name|key)=["']$/.test(before)) {
    const value = /^[^\s<]+?(?=(?:\]\]>)?\s*<\/)/.exec(text.slice(from(markup), from(markup) + 2000))?.[0];
    return value ? { start: from(markup), value, isQuoted: true } : null;
  }
  const field = /^["']?\n\s*value: +/.exec(joint)?.[0];
  if (field) return bareAt(text, from(field), /$/);
  const space = /^[ \t]+/.exec(joint)?.[0];
  const isDirective = syntax === "settings" && before.trim() === "";
  const isArgument = word.startsWith("--") || /(ENV|ARG|setenv|setx|set -\w+) +$/.test(before);
  const value = space && (isDirective || isArgument) ? bareAt(text, from(space), /["'`].*|;$/) : null;
  return value && !/^--?[a-z-]+(=|$)/.test(value.value) ? value : null;
}

function judge(site: Site, name: Named, { start, value, isQuoted }: Value, isAssigned: boolean): SecretSpan | null {
  const shape = shapeOf(value);
  const { isPassword, isTelling } = name;
  const span = (isPlain: boolean): SecretSpan => ({
    start,
    end: start + value.length,
    kind: isPassword ? "password" : "secret value",
    evidence: isPlain && !isMadeUp(value) && !/^\$\w+\$/.test(value) ? "plain" : "possible",
  });
  if (shape === "random" && (isTelling || value.length >= 12))
    return span(isTelling && (isPassword || value.length >= 16));
  if (shape === null || !isTelling || site.isTranslation) return null;

  const isSetting = site.syntax === "settings" || site.syntax === "shell" || /^[A-Z\d_]+$|^--/.test(name.word);
  if (shape === "mixed") {
    if (isLabel(value, true) && !/\d{2}|[!@#$%^&*]|^\w+\d$/.test(value)) return null;
    const isChosen = isPassword && isAssigned && value.length >= 8 && /[A-Za-z]/.test(value) && /\d/.test(value);
    return isPassword || value.length >= 8 ? span(isChosen) : null;
  }
  // In prose, "password: something" is a sentence.
  if (!isAssigned || (site.syntax === "prose" && !isQuoted && !isSetting) || isLabel(value, !isSetting)) return null;
  if (isPassword) return isSetting || value.length >= 6 ? span(false) : null;
  return /secret/i.test(name.word) && isSetting
    ? value.length >= 8 && !/(tls|pull)secret$/i.test(name.word)
      ? span(false)
      : null
    : isSetting && value.length >= 16 && !isLabel(value, true)
      ? span(false)
      : null;
}

/** The rest of the line, and the lines after it while they are opened by the one before or give a value. */
function reachOf(text: string, from: number): number {
  const ahead = text.slice(from, from + REACH);
  const lineEnd = /(?<![=:(,[{|>\\+-][ \t]*)\n(?!\s*["']?(?:value|default|type|description|sensitive)\b)/.exec(ahead);
  return from + (lineEnd?.index ?? ahead.length);
}

/** The random values that start in a stretch of the text, but for those whose own name says that they are public. */
function randomValues(text: string, from: number, to: number): SecretSpan[] {
  if (to <= from) return [];
  const start = Math.max(0, from - 60);
  const tail = matchAt(/\S{0,2000}/y, text, to)?.[0] ?? "";
  const stretch = text.slice(start, to + tail.length);
  const spans: SecretSpan[] = [];
  LOOSE_VALUE.lastIndex = from - start;
  for (let match = LOOSE_VALUE.exec(stretch); match; match = LOOSE_VALUE.exec(stretch)) {
    const [at, end] = match.indices?.[2] ?? match.indices?.[0] ?? [0, 0];
    const value = stretch.slice(at, end);
    const lead = stretch.slice(Math.max(0, match.index - 60), match.index);
    const isToken = match[2] !== undefined || (/\d/.test(value) && /[A-Za-z\d+/]{16}/.test(value));
    if (value.length < 12 || !isToken || shapeOf(value) !== "random") continue;
    const owner = /([\w.-]+)["']?\]?[ \t]*[:=(> ]+$/.exec(lead)?.[1] ?? "";
    if (isPublicName(owner) || /(:\/|ENC[[(]|sha\d+:|h1:)\S*$|ssh-\w+ $/.test(lead)) continue;
    spans.push({ start: start + at, end: start + end, kind: "secret value", evidence: "possible" });
  }
  return spans;
}
