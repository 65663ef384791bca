import type { Review } from "../model/review";

const MOST_SHARDS = 3;
const LONGEST = 600;

/** What the change does: of each of its first shards, the words of the first peer whose reply shows that it read it. */
export function overviewOf({ turns }: Review): string | null {
  const byShard = new Map<number, string>();
  for (const { key, replies } of turns) {
    const overview = replies.find(({ cited, overview }) => cited && overview)?.overview;
    if (overview && !byShard.has(key.shard)) byShard.set(key.shard, shortened(overview.replace(/\s+/g, " ")));
  }
  return [...new Set(byShard.values())].slice(0, MOST_SHARDS).join(" ") || null;
}

function shortened(text: string): string {
  return text.length <= LONGEST ? text : `${text.slice(0, LONGEST).replace(/ \S*$/, "").toWellFormed()}…`;
}
