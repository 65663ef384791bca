// What became of a spec's placeholders in its plan, and which values only the plan has. An auditor judges them.
import { splitLines } from "../../base/bytes";
import { placeholdersIn } from "../../subject/document/placeholders";

const ALIKE = 0.6;
const MOST_FACTS = 100;
const LONGEST_SHOWN = 300;
const LONGEST_COMPARED = 2000;
const VALUE_KINDS: [kind: string, pattern: RegExp][] = [
  ["version", /^v?\d+\.\d+\.\d+$/],
  ["port or number", /^\d{1,5}$/],
  ["id", /^\d{6,}$/],
  ["hash", /^[0-9a-f]{7,64}$/i],
  ["path", /^[\w@./-]+\/[\w@.-]+\.[a-z]\w*$|^[\w.-]+\.([cm]?[jt]sx?|py|sh|md|json|ya?ml|toml|go|rs|java|rb|sql)$/i],
];

const wordsOf = (line: string): Set<string> => new Set(line.match(/[A-Za-z0-9]{3,}/g));
const shown = (line: string): string => JSON.stringify(line.trim().slice(0, LONGEST_SHOWN));

function backing(line: string): string {
  if (line.includes("<unverified")) return "flagged as unverified";
  const isCited =
    /(?<!\bnot (?:yet )?)\bverified\b|\(see [^)]/i.test(line) || (/\bvia\b/.test(line) && /`[a-z]/.test(line));
  return isCited ? "with a source" : "with no source";
}

function likeness(specLine: string, placeholder: string): (line: string, words: Set<string>) => number {
  const at = specLine.indexOf(placeholder);
  const [before, after] = [specLine.slice(0, at).trimStart(), specLine.slice(at + placeholder.length).trimEnd()];
  const wanted = wordsOf(`${before.slice(-LONGEST_COMPARED)} ${after.slice(0, LONGEST_COMPARED)}`);
  const isTemplate = (before + after).replace(/\s/g, "").length >= 3;
  return (line, words) => {
    const rest = line.includes(before) ? line.slice(line.indexOf(before) + before.length) : "";
    const value = rest.slice(0, after === "" ? 1 : Math.max(0, rest.indexOf(after, 1)));
    if (isTemplate && /^\S+$/.test(value)) return 1;
    const shared = [...words].filter((word) => wanted.has(word)).length;
    return shared && shared / (wanted.size + words.size - shared);
  };
}

function placeholderFacts(spec: string, planLines: string[]): string[] {
  const words = planLines.map(wordsOf);
  const found = splitLines(spec).flatMap((line) => [...new Set(placeholdersIn(line))].map((name) => ({ line, name })));
  return limited(found, ({ line, name }) => {
    const score = likeness(line, name);
    const scores = planLines.map((planLine, index) => score(planLine, words[index] as Set<string>));
    const best = scores.reduce((most, value) => Math.max(most, value), ALIKE);
    const match = planLines[scores.indexOf(best)];
    const opening = `Placeholder ${name} in the spec's line ${shown(line)}`;
    if (match === undefined) return `${opening}: no line of the plan matches.`;
    const isKept = match.split(name).length >= line.split(name).length;
    return `${opening}: ${isKept ? "kept" : `replaced, ${backing(match)},`} in the plan's line ${shown(match)}.`;
  });
}

function valueFacts(spec: string, planLines: string[]): string[] {
  const known = new Set(spec.split(/[^\w@./-]+/).map((word) => word.replace(/\.{1,3}$/, "")));
  const found = planLines.flatMap((line) =>
    [...line.matchAll(/`([^`\s]{1,200})`/g)].flatMap(([, value = ""]) => {
      const kind = VALUE_KINDS.find(([, pattern]) => pattern.test(value))?.[0];
      if (kind === undefined || known.has(value)) return [];
      known.add(value);
      return [{ kind, value, line }];
    }),
  );
  return limited(
    found,
    ({ kind, value, line }) => `The ${kind} ${value} is in the plan only, ${backing(line)}: ${shown(line)}.`,
  );
}

function limited<T>(items: T[], describe: (item: T) => string): string[] {
  const more = items.length > MOST_FACTS ? [`There are ${items.length - MOST_FACTS} more. Check those yourself.`] : [];
  return [...items.slice(0, MOST_FACTS).map(describe), ...more];
}

export function parentFacts(spec: string, plan: string): string[] {
  const planLines = splitLines(plan);
  return [...placeholderFacts(spec, planLines), ...valueFacts(spec, planLines)];
}
