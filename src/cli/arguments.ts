import { type ParseArgsConfig, parseArgs } from "node:util";
import { FORMATS, type Format, messageOf, UserError } from "../engine";

const OPTIONS = {
  base: { type: "string" },
  head: { type: "string" },
  staged: { type: "boolean" },
  commit: { type: "string" },
  pr: { type: "string" },
  patch: { type: "string" },
  "dry-run": { type: "boolean" },
  "print-prompt": { type: "boolean" },
  check: { type: "string", multiple: true },
  "no-checks": { type: "boolean" },
  attach: { type: "string", multiple: true },
  fresh: { type: "boolean" },
  spec: { type: "string" },
  profile: { type: "string" },
  mode: { type: "string" },
  kind: { type: "string" },
  parent: { type: "string" },
  "no-parent": { type: "boolean" },
  settler: { type: "string" },
  write: { type: "boolean" },
  "take-changes": { type: "boolean" },
  quote: { type: "string", multiple: true },
  with: { type: "string", multiple: true },
  suggested: { type: "boolean" },
  all: { type: "boolean" },
  lead: { type: "string" },
  "from-history": { type: "boolean" },
  "allow-empty": { type: "boolean" },
  choose: { type: "string" },
  set: { type: "string", multiple: true },
  unchecked: { type: "boolean" },
  hook: { type: "boolean" },
  "no-hook": { type: "boolean" },
  undo: { type: "boolean" },
  wait: { type: "string" },
  file: { type: "string" },
  reason: { type: "string" },
  evidence: { type: "string" },
  repo: { type: "string" },
  path: { type: "string", multiple: true },
  peers: { type: "string" },
  author: { type: "string" },
  task: { type: "string" },
  focus: { type: "string" },
  "max-rounds": { type: "string" },
  "max-cost": { type: "string" },
  format: { type: "string" },
  limit: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const satisfies ParseArgsConfig["options"];

type OptionName = keyof typeof OPTIONS;
export type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface Syntax {
  /** Names of the words that follow the command. One in brackets may be left out. */
  operands: readonly string[];
  /** Options that only some commands take. */
  options: readonly OptionName[];
}

/** Every command accepts these, so that a script can pass the same ones to all. */
const COMMON: readonly OptionName[] = [
  "repo",
  "path",
  "peers",
  "author",
  "task",
  "focus",
  "max-rounds",
  "max-cost",
  "format",
];

export interface Invocation {
  operands: string[];
  options: Options;
  format: Format;
}

export function usageError(problem: string): UserError {
  return new UserError(`${problem.replace(/\.$/, "")}. See cross-review --help.`);
}

export function parseArguments(args: string[]): { name: string | undefined; words: string[]; options: Options } {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    return { name: positionals[0], words: positionals.slice(1), options: values };
  } catch (error) {
    throw usageError(messageOf(error).split(/\.\s/)[0] ?? "");
  }
}

export function checkInvocation(name: string, syntax: Syntax, words: string[], options: Options): Invocation {
  const stray = (Object.keys(options) as OptionName[]).find(
    (option) => !COMMON.includes(option) && !syntax.options.includes(option),
  );
  if (stray) throw usageError(`${name} does not take --${stray}`);
  const needed = syntax.operands.filter((operand) => !operand.startsWith("["));
  if (words.length < needed.length) throw usageError(`${name} needs ${needed.join(" and ")}`);
  if (words.length > syntax.operands.length)
    throw usageError(`${name} does not take "${words[syntax.operands.length]}"`);
  const format = FORMATS.find((known) => known === (options.format ?? "text").toLowerCase());
  if (format === undefined)
    throw usageError(`--format is "${options.format}". It must be one of ${FORMATS.join(", ")}`);
  return { operands: words, options, format };
}

export function limitOf({ limit }: Options, byDefault: number): number {
  if (limit === undefined) return byDefault;
  if (/^[1-9]\d{0,8}$/.test(limit)) return Number(limit);
  throw usageError(`--limit is "${limit}". It must be a whole number above 0`);
}
