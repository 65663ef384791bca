// A peer's regular expression. RE2 matches in linear time, and git never gets the expression itself.

import { messageOf } from "../base/errors";
import { yieldToEventLoop } from "../base/event-loop";
import type { Declined } from "./items";
import type { Query } from "./search";

const LARGEST_PROGRAM = 500;
const LONGEST_MATCHED_LINE = 2000;
const SHORTEST_LITERAL = 3;
/** In steps of the matcher at worst, which are a line's characters times the program's size. */
const STEPS_AT_ONCE = 1_000_000;
const MOST_MS = 10_000;

export class PatternTooSlow extends Error {}

const TOKEN =
  /\\[pPx]\{[^}]*\}|\\x..|\\[pP].|\\\d+|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>|\(\?[\w-]*:?|\{\d+,?\d*\}|./gsu;

/** Texts of which every match holds one, in some letter case. Null if there are no such. */
export function requiredLiterals(pattern: string): string[] | null {
  const tokens = pattern.includes("\\Q") ? [] : (pattern.match(TOKEN) ?? []);
  let at = 0;
  const shortest = (texts: string[]): number => Math.min(...texts.map(({ length }) => length));
  const branch = (): string[] => {
    let [best, run] = [[""], ""];
    while (at < tokens.length && tokens[at] !== "|" && tokens[at] !== ")") {
      const token = tokens[at++] as string;
      const group = token.startsWith("(") ? alternatives() : null;
      const isOptional = /^([?*]|\{0)/.test(tokens[at] ?? "");
      const literal = /^(?:\\([^\w\s])|([\w !"#%&',/:;<=>@`~-]))$/.exec(token);
      run = literal && !isOptional ? run + (literal[1] ?? literal[2]) : "";
      const texts = group && !isOptional ? group : [run];
      if (shortest(texts) > shortest(best)) best = texts;
    }
    return best;
  };
  const alternatives = (): string[] => {
    const texts = branch();
    while (tokens[at++] === "|") texts.push(...branch());
    return texts;
  };
  const texts = alternatives();
  return shortest(texts) >= SHORTEST_LITERAL ? texts : null;
}

export async function patternQuery(target: string): Promise<Query | Declined> {
  const [, inner, flags = ""] = /^\/(.+)\/([gimsu]*)$/.exec(target) ?? [];
  const source = inner ?? target;
  if (!/^[^\p{Cc}]{1,300}$/u.test(source))
    return { declined: "a pattern takes one line of up to 300 characters, and is matched against each line" };
  const { RE2JS } = await import("re2js");
  let pattern: InstanceType<typeof RE2JS>;
  try {
    pattern = RE2JS.compile(source, flags.includes("i") ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    return {
      declined: `that is no pattern in RE2's syntax, which has no look-around or backreferences (${messageOf(error)})`,
    };
  }
  const size = pattern.programSize();
  if (size > LARGEST_PROGRAM) return { declined: "that pattern is too large. Use smaller counts in {}" };
  const texts = requiredLiterals(source);
  const deadline = performance.now() + MOST_MS;
  let steps = 0;
  return {
    name: `pattern: ${target}`,
    description: `the pattern, within one line${flags.includes("i") || source.includes("(?i") ? "" : " and in its letter case"}`,
    grep: texts && { texts, ignoresCase: true },
    async matches(line) {
      steps += Math.min(line.length, LONGEST_MATCHED_LINE) * size;
      if (steps > STEPS_AT_ONCE) {
        steps = 0;
        if (performance.now() > deadline) throw new PatternTooSlow();
        await yieldToEventLoop();
      }
      return pattern.test(line.slice(0, LONGEST_MATCHED_LINE));
    },
  };
}
