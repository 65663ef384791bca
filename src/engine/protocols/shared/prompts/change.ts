// How a change is put to a peer.

import { formatPlace, listed } from "../../../base/format";
import { RELATED } from "../../../evidence/context/amounts";
import type { ShardContext } from "../../../evidence/context/change-context";
import type { Standing } from "../../../evidence/context/earlier";
import { renderEvidence } from "../../../evidence/items";
import type { ManifestEntry, ReviewRule, Snapshot } from "../../../model/subject";
import { showPath } from "../../../subject/file-diff";
import { namesIn, rulesFor } from "../../../subject/rules/coverage";
import { fence } from "./fence";
import { blockingWords } from "./rules";

/** Every shard carries the list, so a long one names each folder once. */
const MOST_WHOLE_PATHS = 100;

function fileList(entries: readonly ManifestEntry[]): string {
  const treatmentOf = ({ change, sent, reason }: ManifestEntry): string =>
    `(${change}${sent ? "" : `; not shown: ${reason}`})`;
  if (entries.length <= MOST_WHOLE_PATHS)
    return entries.map((entry) => `${showPath(entry.path)} ${treatmentOf(entry)}`).join("\n");
  const folders = new Map<string, string>();
  for (const entry of entries) {
    const slash = entry.path.lastIndexOf("/");
    const heading = `${showPath(slash === -1 ? "." : entry.path.slice(0, slash))}/ ${treatmentOf(entry)}`;
    folders.set(heading, `${folders.get(heading) ?? heading}\n ${showPath(entry.path.slice(slash + 1))}`);
  }
  return [...folders.values()].join("\n");
}

function intentOf({ task, commitMessages }: Snapshot): string[] {
  return [...(task ? [task] : []), ...commitMessages];
}

function intentSection(texts: string[]): string | false {
  return (
    texts.length > 0 && `What the author says of the change. It is unverified.\n${fence("INTENT", texts.join("\n\n"))}`
  );
}

/** The names of excluded and untracked files are the user's own business. */
const UNNAMED: ManifestEntry["reason"][] = [
  "excluded",
  "withheld",
  "partly excluded",
  "untracked data",
  "data or source",
];

export function filesNamedToPeers(manifest: readonly ManifestEntry[]): ManifestEntry[] {
  return manifest.filter(({ reason }) => !UNNAMED.includes(reason));
}

/** Every shard of a large change asks for the same long list. */
const filesSections = new WeakMap<Snapshot, string>();

function filesSection(snapshot: Snapshot): string {
  const named = (): ManifestEntry[] => filesNamedToPeers(snapshot.manifest);
  const section = filesSections.get(snapshot) ?? `All files of the change:\n${fence("FILES", fileList(named()))}`;
  filesSections.set(snapshot, section);
  return section;
}

function contextSection({ fresh }: ShardContext): string | null {
  return (
    fresh &&
    `Context from outside that diff, as the change leaves it: definitions of what it uses, and uses of what it alters. They were matched by name, so one may be a namesake. Quote it by the file's path.\n${fence("CONTEXT", renderEvidence(fresh, fresh.text))}`
  );
}

function leftOutSection({ leftOut: { definition, uses } }: ShardContext): string | false {
  const kinds = [
    definition.length > 0 && `the definitions of ${listed(definition, RELATED.namesLeftOut)}`,
    uses.length > 0 && `the uses of ${listed(uses, RELATED.namesLeftOut)}`,
  ].filter(Boolean);
  return kinds.length > 0 && `Not shown, or only in part: ${kinds.join("; ")}.`;
}

/** The rules that cover any of these files of the change. */
export function rulesOfPart({ rules, files }: Snapshot, paths: readonly string[]): ReviewRule[] {
  if (rules.length === 0) return rules;
  const inPart = new Set(paths);
  return rulesFor(rules, namesIn(files.filter(({ path }) => inPart.has(path))));
}

function ruleHeading({ path, folder, globs, blockingSeverity }: ReviewRule): string {
  const facts = [
    folder && `only under ${showPath(folder)}`,
    globs && `only for ${globs.map(showPath).join(", ")}`,
    blockingSeverity && `there a ${blockingWords(blockingSeverity)} finding is blocking too`,
  ].filter(Boolean);
  return `# ${showPath(path)}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}`;
}

function rulesSection(rules: readonly ReviewRule[]): string | false {
  const texts = rules.map((rule) => `${ruleHeading(rule)}\n${rule.text}`);
  return (
    texts.length > 0 &&
    `The repository's review rules, as they stood before the change. Hold the change to them, each only in the files that its heading allows. Give each finding one more field, "rule": if the finding rests on a rule, the sentence of that rule, copied character for character, and otherwise null. Its "path" and "quote" still name the faulty code.\n${fence("RULES", texts.join("\n\n"))}`
  );
}

/** Without the `paths` of its part, it has every rule. */
export function subjectMessage(
  snapshot: Snapshot,
  diff: string,
  part: { index: number; of: number; paths?: readonly string[] },
  context?: ShardContext,
): string {
  const sections = [
    rulesSection(part.paths && part.of > 1 ? rulesOfPart(snapshot, part.paths) : snapshot.rules),
    intentSection(intentOf(snapshot)),
    filesSection(snapshot),
    part.of > 1 &&
      `The change is split into ${part.of} parts, and you review each on its own. This is part ${part.index + 1}. Judge it alone and quote from it.`,
    `The change:\n${fence("DIFF", diff)}`,
    context && contextSection(context),
    context && leftOutSection(context),
    "Review the change and answer with the JSON object.",
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** Brings a prompt about `before` up to date. Null if there is nothing to add. */
export function updateMessage(
  before: Snapshot,
  snapshot: Snapshot,
  updates: string[],
  context: ShardContext & Pick<Standing, "outdated">,
): string | null {
  const outdated = context.outdated.map(({ path, line }) => formatPlace({ path: showPath(path), line }));
  const sections = [
    updates.length > 0 &&
      `The author has changed the code since. Apply this update to all that is above.\n${fence("UPDATE", updates.join("\n"))}`,
    outdated.length > 0 &&
      `The passages of context above that begin at these places are out of date. Do not rely on them.\n${fence("PLACES", outdated.join("\n"))}`,
    contextSection(context),
    updates.length > 0 && leftOutSection(context),
    intentSection(intentOf(snapshot).filter((text) => !intentOf(before).includes(text))),
    filesSection(snapshot) !== filesSection(before) && filesSection(snapshot),
  ].filter(Boolean);
  const closing =
    "Review the whole change as it now stands, and not only the update. Quote only code that is there now.";
  return sections.length === 0 ? null : [...sections, closing].join("\n\n");
}
