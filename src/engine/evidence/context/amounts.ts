// How much context a first prompt holds, and how much work may go into finding it.

/** The unchanged lines in the diff itself. */
export const SURROUNDINGS = {
  /** On each side of every edit, whatever the budget. */
  leastLines: 3,
  /** The budget for more: this many bytes, and this share of the size of a plain diff. */
  baseBytes: 4000,
  shareOfDiff: 0.7,
  /** Shown whole in any case. */
  shortFileLines: 25,
  /** Functions up to this long are shown whole first, and those up to that long if the budget allows. */
  shortFunctionLines: 45,
  longFunctionLines: 120,
  /** On each side of an edit in a longer function: first, and if the budget allows. */
  nearLines: 10,
  farLines: 22,
  /** Lines between two edits of one function are shown if they are no more. */
  gapLines: 24,
  /** An edit that is made this often gets the least, but for its first place. */
  repeats: 6,
} as const;

/** The definitions and uses that follow the diff. */
export const RELATED = {
  /** A shard's budget: this many bytes, and this share of its changed lines, up to the most. */
  baseBytes: 3500,
  shareOfChange: 0.45,
  mostBytes: 20_000,
  /** What each shard of a split change keeps free for it. */
  shareOfShard: 0.1,
  /** A longer definition is shown in part, but a function up to the second length whole if there is room. */
  functionLines: 40,
  longFunctionLines: 100,
  typeLines: 24,
  linesAroundUse: 3,
  /** Each further use of a name is worth this much of the one before. */
  decay: 0.6,
  /** What is worth less is left out even where there is room. A call's definition is worth 1. */
  leastWorth: 0.15,
  /** Of each kind that is named as left out. */
  namesLeftOut: 20,
} as const;

export const EFFORT = {
  /** Of the changed files. The rest are outlined by their layout. */
  parsedChangeBytes: 1_000_000,
  parsedChangeFiles: 60,
  /** That are searched for. */
  names: 120,
  /** Of the files that are read for definitions and uses. */
  readFiles: 50,
  readBytes: 1_200_000,
} as const;
