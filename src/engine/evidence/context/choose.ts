// What of the definitions and uses has room in one shard.

import type { Excerpts } from "../excerpts";
import { sortedBy } from "../search";
import { RELATED } from "./amounts";
import type { Topic } from "./topics";

/** A passage of this size keeps its worth. A larger one loses some, and a smaller one gains. */
const USUAL_BYTES = 600;

/** The names of which there is more to see than is shown, most wanted first. */
export type LeftOut = Record<Topic["kind"], string[]>;

export function choose(topics: readonly Topic[], excerpts: Excerpts): LeftOut {
  const offers = topics.flatMap(({ passages, worth, kind }) =>
    passages
      .filter(({ file, line, lines }) => (kind === "uses" ? [line] : lines).some((one) => !excerpts.has(file, one)))
      .map((passage, index) => {
        const size = Math.max(passage.file.bytesOf(passage.lines), USUAL_BYTES / 2) / USUAL_BYTES;
        return { passage, worth: (worth * passage.worth * RELATED.decay ** index) / size ** 0.3 };
      }),
  );
  for (const { passage, worth } of sortedBy(offers, ({ worth }) => -worth))
    if (worth >= RELATED.leastWorth) excerpts.add(passage.file, passage.lines);

  const unfinished = topics.filter(
    ({ hasMore, passages }) => hasMore || passages.some(({ file, line }) => !excerpts.has(file, line)),
  );
  const namesOf = (wanted: Topic["kind"]): string[] => [
    ...new Set(unfinished.filter(({ kind }) => kind === wanted).map(({ name }) => name)),
  ];
  return { definition: namesOf("definition"), uses: namesOf("uses") };
}
