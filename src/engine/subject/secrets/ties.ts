// How the languages tie a literal to a name.
import type { Syntax } from "./file-roles";
import { isConstant, type Mention } from "./names";
import { isRandom } from "./randomness";
import { matchAt } from "./span";

const TYPE =
  /(?:[ \t]?: ?[\w&'<>[\]|.?]{1,30}(?: [\w|]{1,12}){0,2}| (?:string|\[\]byte|As String|[A-Z]{0,4}CHAR2?\(\d+\))| \{ get;[\w ;]{0,20}\})/;
const OPERATOR = new RegExp(
  `(?:\\\\?["'])?(?:\\[\\w*\\]|\\])?(?:${TYPE.source} ?=(?![=>])|[ \\t]{0,40}(?::=|=>|<-|(?:\\?\\??|\\|\\|)?=(?!=)|:(?!:)))[ \\t]{0,40}`,
  "y",
);
/** What else leads from a name to its value: a call, a default, a comparison, a second field. */
const GLUE =
  /(?:\\?["'](?=[\s,)\]>}]))?(?:[\s,()[\]{}<>=!?|:.&/@-]|\b(?:(?:\w+:)?value|q|default(?:_?value)?|or(?:_?else)?|(?:get|unwrap)_?or(?:_?else)?|equals|to|by|is|as|with|new|str(?:ing)?|from|byte|key|secret(?:str)?|some|cdata|type|\w+_password)\b){1,120}/iy;
/** With a prefix such as b or @; in one or three quotes. */
const QUOTED = /(?:[bruLN]{1,2}|@)?("""|'''|\\?["'`])((?:(?!\1)(?:\\.|[^\\\n])){1,2000})\1/dy;
const QUOTED_START = /(["'`])([\w+/=-]{2000})/dy;
const BARE = /[^\s"'`]\S{0,2000}/y;
/** YAML can put the value on the next line. */
const SETTING_OPERATOR = /=(?![>\s])|: [|>][+-]?\n[ \t]+/y;

export interface Source {
  text: string;
  syntax: Syntax;
}

interface Value {
  start: number;
  value: string;
  isQuoted: boolean;
}

export interface TiedValue extends Value {
  /** False if it only follows the name, as a second argument or in a comparison, and may be another name. */
  isAssigned: boolean;
}

/** The literals that may be a name's value, the likeliest first. */
export function* tiedValues(source: Source, name: Mention): Generator<TiedValue> {
  const { text, syntax } = source;
  const { before, end } = name;
  // `a ? "password" : "text"` assigns nothing.
  if (/(\? |case )["']?$|\?["']$|::$/.test(before)) return;
  const setting = syntax === "settings" ? matchAt(SETTING_OPERATOR, text, end) : null;
  const operator = (setting ?? matchAt(OPERATOR, text, end))?.[0] ?? "";
  if (operator) {
    const at = end + operator.length;
    // In `"password: " + name + "…"` the quote that follows the name closes a string.
    if (/["'`]$/.test(before) && !/["']/.test(operator) && text[at] === before.at(-1)) return;
    const value = quotedAt(text, at) ?? bareAssigned(source, name, operator, at);
    if (value) yield { ...value, isAssigned: true };
    if (value?.isQuoted) return;
  }
  const joint = operator + (matchAt(GLUE, text, end + operator.length)?.[0] ?? "");
  const isSecond = /^["']?[)\]}]*,\s*$/.test(joint);
  // A list of names, a block after `if token:`, and the next entry of a table give no value.
  const isListed = isSecond && !/(\(|\(\s*\w+, ?)\s*["':]$|^\s*["']$/.test(before);
  const isNextEntry = joint.includes("\n") && !/value|default|string|[=(]\s*$|^["']:\s*$/i.test(joint);
  const isVerb = name.word === "pass" && joint.trim() === "";
  if (joint === "" || isVerb || isListed || isNextEntry) return;
  const value = quotedAt(text, end + joint.length) ?? bareJoined(source, name, joint, end + joint.length);
  const isAssigned = isSecond
    ? /(env\w*(\.\w+)?|define|setProperty)\(\s*["']$/i.test(before)
    : !/[=!]=/.test(joint) &&
      (isConstant(name.word) || /(^|\.)(set|with)/.test(name.word) || /value|default|^>$|^ +$|=\s*$/.test(joint));
  if (value) yield { ...value, isAssigned };
}

const LONGEST_EXPRESSION = 300;
/** What leads to the value that is taken when another is missing: an operator, a method, or a look-up's second argument. */
const FALLBACK =
  /(?:\|\||\?\?|\?:|\bor|\b(?:or_?else|unwrap_or|get_?or_?else|or_?default)[({]|\bdefault(?:_?value)? ?[=:(]|(?:env\w*|get|fetch|getProperty|getOrDefault|config|coalesce)\([^(),]+,)\s*$/i;
const BRANCH = /(?: \?| \? .* :|\belse)\s*$/s;
const OPEN_END = /(?:[|?:=]|\bor)\s*$/;
const GOES_ON = /\s*(?:\|\||[?:.]|or\b)/y;

/** The literals that an expression falls back on, where it is assigned to the name: `password = given || "…"`. */
export function* fallbacksOf({ text, syntax }: Source, { before, end }: Mention): Generator<TiedValue> {
  const operator = matchAt(OPERATOR, text, end)?.[0];
  // A name in a string, as in "Password: ", is assigned nothing.
  if (!operator || (/["'`]$/.test(before) && !/["']/.test(operator))) return;
  const isWrapped = syntax === "code" && operator.includes("=") && text[end + operator.length] === "\n";
  const from = end + operator.length + Number(isWrapped);
  for (let at = from, depth = 0; at < Math.min(text.length, from + LONGEST_EXPRESSION) && depth >= 0; at++) {
    const character = text.charAt(at);
    const literal = /["'`]/.test(character) ? quotedAt(text, at) : null;
    if (literal) {
      const lead = text.slice(from, at).replace(/(?<!\w)[bru@]$/, "");
      // A literal among the arguments of another call, or one that is compared, is not the name's value.
      const isAssigned = FALLBACK.test(lead) && depth <= Number(/[({,=:]\s*$/.test(lead));
      if (isAssigned || FALLBACK.test(lead) || BRANCH.test(lead)) yield { ...literal, isAssigned };
      at = literal.start + literal.value.length;
    } else if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
    else if (character === ";" || (depth === 0 && matchAt(/,| =[ >]/y, text, at))) return;
    else if (character === "\n" && depth === 0 && !OPEN_END.test(text.slice(from, at)) && !matchAt(GOES_ON, text, at))
      return;
  }
}

function quotedAt(text: string, at: number): Value | null {
  const quoted = matchAt(QUOTED, text, at) ?? matchAt(QUOTED_START, text, at);
  return quoted && { start: quoted.indices?.[2]?.[0] ?? 0, value: quoted[2] ?? "", isQuoted: true };
}

function bareAt(text: string, start: number, ending: RegExp): Value | null {
  const value = matchAt(BARE, text, start)?.[0].replace(ending, "");
  return value ? { start, value, isQuoted: false } : null;
}

/** What ends a value that stands inside a string, a list or a sentence. */
const IN_TEXT = /(?:\\n|\\?["'`]).*|[,;.]$/;

function bareAssigned({ text, syntax }: Source, { word, before }: Mention, operator: string, at: number): Value | null {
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

function bareJoined({ text, syntax }: Source, { word, before }: Mention, joint: string, at: number): Value | null {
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
  const isArgument = word.startsWith("-") || /\b(ENV|ARG|setenv|setx|set(?: -\w+)?) +$/.test(before);
  const value = space && (isDirective || isArgument) ? bareAt(text, from(space), /["'`].*|;$/) : null;
  return value && !/^--?[a-z-]+(=|$)/.test(value.value) ? value : null;
}
