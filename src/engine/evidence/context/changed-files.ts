import { yieldToEventLoop } from "../../base/event-loop";
import type { FileDiff } from "../../model/subject";
import type { Codebase } from "../codebase";
import { sortedBy } from "../search";
import { isForeign, isTest, type SourceFile } from "../source-file";
import { outlineByLayout } from "../syntax/by-layout";
import { kindredExtensions } from "../syntax/languages";
import type { Outline } from "../syntax/outline";
import { EFFORT, SURROUNDINGS } from "./amounts";
import { type Edit, editsOf, gistOf } from "./edits";

/** Past these a file is data, and an outline would hold the thread. */
const MOST_OUTLINED = { lines: 40_000, edits: 1000 };

/** A changed file that is shown as a plain diff. */
export class ChangedFile {
  /** Those that are made in many other places too. */
  readonly repeats = new Set<Edit>();
  /** It is among the files that a large change has the time to parse. */
  mayParse = false;

  constructor(
    readonly diff: FileDiff,
    readonly edits: Edit[],
    private readonly codebase: Codebase,
  ) {}

  get source(): SourceFile {
    return this.codebase.sourceOf(this.diff);
  }

  get rowCount(): number {
    return this.diff.hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  }

  async outline(): Promise<Outline> {
    const { path, lines } = this.source;
    if (lines.length > MOST_OUTLINED.lines || this.edits.length > MOST_OUTLINED.edits)
      return { definitions: [], code: [] };
    return this.mayParse ? this.source.outline() : outlineByLayout(path, lines);
  }
}

/** Lower for what matters more to a review. */
export function rankOf(path: string): number {
  return isForeign(path) ? 2 : Number(isTest(path));
}

/** The product's own code first. */
export async function changedFiles(codebase: Codebase): Promise<ChangedFile[]> {
  const plain = codebase.sources.snapshot.files.filter(({ form, shown }) => form === undefined && shown === undefined);
  const files: ChangedFile[] = [];
  const alike = new Map<string, { file: ChangedFile; edit: Edit }[]>();
  let [bytes, parsed] = [0, 0];
  for (const diff of sortedBy(plain, ({ path }) => rankOf(path))) {
    await yieldToEventLoop();
    const file = new ChangedFile(diff, editsOf(diff), codebase);
    files.push(file);
    const size = diff.hunks.reduce((sum, { lines }) => lines.reduce((all, { length }) => all + length, sum), 0);
    file.mayParse = parsed < EFFORT.parsedChangeFiles && bytes + size <= EFFORT.parsedChangeBytes;
    if (file.mayParse && kindredExtensions(diff.path).length > 0) [bytes, parsed] = [bytes + size, parsed + 1];
    for (const [index, edit] of file.edits.entries()) {
      if (index % 2000 === 1999) await yieldToEventLoop();
      const gist = gistOf(edit);
      if (gist !== null && !alike.get(gist)?.push({ file, edit })) alike.set(gist, [{ file, edit }]);
    }
  }
  for (const places of alike.values())
    if (places.length >= SURROUNDINGS.repeats) for (const { file, edit } of places.slice(1)) file.repeats.add(edit);
  return files;
}
