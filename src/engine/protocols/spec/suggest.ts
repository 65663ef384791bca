// Which profile and mode suit a document, from its text alone. The suggestion is shown, and never applied.

import { splitLines } from "../../base/bytes";
import { listed } from "../../base/format";
import type { DocumentKind } from "../../subject/document/kinds";
import { pathsIn } from "../../subject/document/paths";
import { sectionsOf } from "../../subject/document/sections";
import { PROFILES, type Profile, type Suggestion } from "./state";

const CREATION = /\bcreate (a )?new\b|\bnew (module|package|directory|subsystem)\b|from scratch|greenfield|scaffold/i;
const ARCHITECTURE = /^(architecture|components?|data flow|system design|overview)\b/i;
const TEST_PATH = /(^|\/)(test_[^/]*|[^/]*[_.](test|spec)\.(?!md$)\w+)$|(^|\/)tests?\//;
const DOC_PATH = /\.md$|(^|\/)docs\//i;

type Rule = [name: string, profile: Profile, reason: string, fires: boolean];

function rulesFor(text: string, kind: DocumentKind): Rule[] {
  const mentions = pathsIn(text);
  const paths = [...new Set(mentions.map(({ path }) => path))];
  const anchored = mentions.filter((mention) => mention.anchored).length;
  const isDense = anchored >= 5 || (paths.length >= 3 && anchored / paths.length >= 0.5);
  const creates = CREATION.test(text);
  const all = (isIt: (path: string) => boolean): boolean => paths.length > 0 && paths.every(isIt);
  const common: Rule[] = [
    ["new-subsystem", "greenfield", "it creates something new", creates],
    ["docs-only", "patch", "it names only documents", all((path) => DOC_PATH.test(path) && !TEST_PATH.test(path))],
  ];
  const cites = "it cites many lines of existing code";
  if (kind === "spec") {
    const designs = sectionsOf(text).some(({ heading, level }) => level <= 4 && ARCHITECTURE.test(heading));
    return [
      ...common,
      ["architecture-proposal", "greenfield", "it lays out a design and cites no code", designs && anchored === 0],
      ["feature-spec", "feature", "it lays out a design on existing code", designs && anchored > 0],
      ["targeted-spec", "patch", cites, isDense && !designs && !creates],
    ];
  }
  const lines = splitLines(text).filter((line) => /^\s*[^#\s]/.test(line));
  const tasks = lines.filter((line) => /^\s*[-*+] \[[ x]\]/i.test(line)).length;
  const isChecklist = tasks >= 3 && lines.length - tasks <= tasks;
  const documents = paths.filter((path) => /(^|\/)docs\/(specs|plans)\//i.test(path));
  const folders = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/"))));
  return [
    ...common,
    ["cross-document", "feature", "it depends on several specs or plans", documents.length >= 2],
    ["tests-only", "patch", "it names only tests", all((path) => TEST_PATH.test(path))],
    ["broad-fan-out", "feature", "it touches four folders or more", !creates && folders.size >= 4],
    ["targeted-plan", "patch", cites, !creates && isDense],
    ["small-checklist", "patch", "it is a short checklist", !creates && isChecklist && paths.length <= 3],
  ];
}

/** The broadest vote wins. */
export function suggest(text: string, kind: DocumentKind): Suggestion {
  const votes = rulesFor(text, kind).filter(([, , , fires]) => fires);
  const profile = PROFILES.findLast((known) => votes.some(([, voted]) => voted === known)) ?? "greenfield";
  const reasons = (won: boolean): string =>
    listed(votes.flatMap(([, voted, reason]) => ((voted === profile) === won ? [reason] : [])));
  const reason = [reasons(true) || "nothing in it points to a smaller change", reasons(false)];
  return {
    profile,
    mode: profile === "patch" ? "fast" : "thorough",
    reason: reason.filter(Boolean).join(", though "),
    rules: votes.map(([name]) => name),
  };
}
