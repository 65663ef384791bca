import { yieldToEventLoop } from "../../base/event-loop";
import type { Codebase } from "../codebase";
import { sortedBy } from "../search";
import { kindredExtensions } from "../syntax/languages";
import type { Outline } from "../syntax/outline";
import { EFFORT, RELATED } from "./amounts";
import type { ChangedFile } from "./changed-files";
import { holdersOf, type Reach } from "./holders";
import { companionOf, definitionLead, type Lead, type ReadFile, type Topic, usesLead } from "./topics";
import { type Alteration, alterationsOf, type Reference, referencesOf } from "./wanted";

/** Many files call the same names, and a few of them are enough to resolve each. */
const MOST_WANTS = 1000;

/** The definitions and uses that bear on a change, from one search of the repository and one reading of files. */
export async function gatherTopics(codebase: Codebase, files: readonly ChangedFile[], reach: Reach): Promise<Topic[]> {
  const all: ((Reference & { outline: Outline }) | Alteration)[] = [];
  for (const file of files) {
    if (!file.mayParse || file.edits.length === 0 || kindredExtensions(file.diff.path).length === 0) continue;
    const outline = await file.outline();
    await yieldToEventLoop();
    for (const reference of referencesOf(file, outline)) all.push({ ...reference, outline });
    for (const alteration of await alterationsOf(file, outline)) all.push(alteration);
  }
  const ranked = sortedBy(all, ({ worth }) => -worth).filter(({ worth }) => worth >= RELATED.leastWorth);
  const names = new Set([...new Set(ranked.map(({ name }) => name))].slice(0, EFFORT.names));
  const wants = ranked.filter(({ name }) => names.has(name)).slice(0, MOST_WANTS);
  const companions = wants.flatMap((want) => ("how" in want && want.how !== "added" && companionOf(want)) || []);
  const holders = await holdersOf(codebase, [...new Set([...names, ...companions.filter(isWord)])], reach);

  const changed = new Set(codebase.changed.map(({ path }) => path));
  const leads: Lead[] = [];
  for (const want of wants) {
    await yieldToEventLoop();
    leads.push(
      "how" in want
        ? usesLead(want, holders, (path) => changed.has(path))
        : definitionLead(want, want.outline, holders),
    );
  }
  const read = await readFor(codebase, leads);
  const topics: Topic[] = [];
  for (const lead of leads) {
    await yieldToEventLoop();
    topics.push(lead.follow(lead.paths.flatMap((path) => read.get(path) ?? [])));
  }
  const unsought = ranked.flatMap((want): Topic | [] => {
    if (names.has(want.name) || !("how" in want) || want.how === "added") return [];
    return { kind: "uses", name: want.name, from: want.from.path, worth: want.worth, passages: [], hasMore: true };
  });
  return [...topics, ...unsought];
}

function isWord(text: string): boolean {
  return /^\w+$/.test(text);
}

/** Each lead's likeliest file comes before another's second, if they are worth the same. */
async function readFor(codebase: Codebase, leads: readonly Lead[]): Promise<Map<string, ReadFile>> {
  const steps = leads.flatMap(({ paths, worth }) =>
    paths.map((path, index) => ({ path, worth: worth * RELATED.decay ** index })),
  );
  const paths = [...new Set(sortedBy(steps, ({ worth }) => -worth).map(({ path }) => path))];
  const changed = new Map(codebase.changed.map((diff) => [diff.path, diff]));
  const unchanged = paths.filter((path) => !changed.has(path)).slice(0, EFFORT.readFiles);
  const { open } = await codebase.fetch(unchanged, EFFORT.readBytes);
  const read = new Map<string, ReadFile>();
  let room = EFFORT.readBytes / 4;
  for (const path of paths) {
    const diff = changed.get(path);
    const file = diff ? codebase.sourceOf(diff) : await open.get(path)?.();
    if (file?.isChanged && !file.isParsed) {
      if (file.bytesOf() > room) continue;
      room -= file.bytesOf();
    }
    if (file) read.set(path, { file, outline: await file.outline() });
  }
  return read;
}
