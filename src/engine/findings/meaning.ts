// How alike two reports are in what they say. The weights were chosen on the cases of `npm run bench:merge`.
import { stemmer } from "stemmer";

/** From this average similarity on, two peers' reports are merged unasked. */
export const SURELY_SAME = 0.3;
/** From this similarity on, two reports are likely of one defect: a raiser is asked, and one peer has said it twice. */
export const LIKELY_SAME = 0.17;

/** A piece of an identifier says less than the identifier does. */
const PART_WEIGHT = 0.45;
const REPEAT_WEIGHT = 0.7;
/** A report names its defect first, and then turns to effects and advice. */
const FADE_PER_WORD = 0.02;
const TITLE_WEIGHT = 2;
/** Short reports can be alike by one word. With fewer shared terms than this, a similarity counts in part. */
const ENOUGH_SHARED = 5;

const FILLER = new Set(
  `after all also an any are as at be because been before being both but by can cause caused causes causing code could did
  do does due each either even file for from had has have if in instead into is issue issues it its lead leading leads line
  lines make makes making may might need needed needs new no not now of on only or other potential potentially problem rather
  should so some still such than that the their them then there they this to use used uses using via was we what when where
  which while will with without would`.split(/\s+/),
);

export type WordWeights = Map<string, number>;

/** Word stems and whole identifiers, each with a weight. */
export function termsOf(title: string, detail = ""): WordWeights {
  const terms: WordWeights = new Map();
  let position = 0;
  const add = (term: string, weight: number): void => {
    const faded = weight / (1 + FADE_PER_WORD * position);
    const earlier = terms.get(term);
    terms.set(term, earlier === undefined ? faded : Math.hypot(earlier, faded * REPEAT_WEIGHT));
  };
  for (const [text, weight] of [
    [title, TITLE_WEIGHT],
    [detail, 1],
  ] as const) {
    for (const word of text.match(/[\p{L}\p{N}_]{1,100}/gu) ?? []) {
      const parts = word
        .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_")
        .toLowerCase()
        .split("_")
        .filter(Boolean);
      if (parts.length > 1) add(`#${parts.join("")}`, weight);
      for (const part of parts) {
        if (part.length < 2 || FILLER.has(part) || /^\d+$/.test(part)) continue;
        position++;
        add(stemmer(part), parts.length > 1 ? weight * PART_WEIGHT : weight);
      }
    }
  }
  return terms;
}

/** At least half of the first title's words are in the second. */
export function saysTheSame(title: string, other: string): boolean {
  const [own, known] = [[...termsOf(title).keys()], termsOf(other)];
  return own.filter((term) => known.has(term)).length >= own.length / 2;
}

export interface Similarity {
  /** From the words alone. */
  overall(a: WordWeights, b: WordWeights): number;
  /** For two reports that are known to share a place, and with it these terms. */
  beyond(a: WordWeights, b: WordWeights, ignored: ReadonlySet<string>): number;
}

/** Cosine similarity among these reports, in which a term counts the more, the fewer of them have it. */
export function similarityAmong(all: readonly WordWeights[]): Similarity {
  const holders = new Map<string, number>();
  for (const terms of all) for (const term of terms.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
  const rarity = new Map([...holders].map(([term, count]) => [term, Math.log(1 + all.length / count) ** 2]));
  const cosine = (a: WordWeights, b: WordWeights, ignored?: ReadonlySet<string>): number => {
    const product = (x: WordWeights, y: WordWeights): number => {
      let sum = 0;
      for (const [term, weight] of x)
        if (!ignored?.has(term)) sum += weight * (y.get(term) ?? 0) * (rarity.get(term) ?? 0);
      return sum;
    };
    const shared = product(a, b);
    return shared === 0 ? 0 : shared / Math.sqrt(product(a, a) * product(b, b));
  };
  return {
    overall: (a, b) => cosine(a, b) * Math.min(1, [...a.keys()].filter((term) => b.has(term)).length / ENOUGH_SHARED),
    beyond: cosine,
  };
}
