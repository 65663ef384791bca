// Pairwise precision and recall of merging by meaning: it gets the comments' texts, without places or authors.
// The figures in docs/tested.md are of 12 tools on 35 pull requests, derived from withmartian/code-review-benchmark.
// Those cases are not in this project, and the term weights were chosen on them.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { columns } from "../src/engine";
import { decodeText, splitLines } from "../src/engine/base/bytes";
import { cluster } from "../src/engine/findings/cluster";
import { LIKELY_SAME, SURELY_SAME, similarityAmong, termsOf } from "../src/engine/findings/meaning";

interface Comment {
  tool: string;
  text: string;
  /** Whether it matches a known issue. */
  label: "matched" | "unmatched" | "unknown";
  /** The ids of the known issues that it matches. */
  golden: string[];
}

/** One pull request, and one line of JSON in the file of cases. */
interface Case {
  project: string;
  comments: Comment[];
}

interface Tally {
  same: number;
  rightlyMerged: number;
  wronglyMerged: number;
}

/**
 * Only pairs from different tools count. They are the same if each matches only the same issue. They differ if each
 * matches only another, or if one is unmatched and its tool has no match for the other's issue. Otherwise null.
 */
function areSame(a: Comment, b: Comment, all: Comment[]): boolean | null {
  if (a.tool === b.tool) return null;
  if (a.golden.length === 1 && b.golden.length === 1) return a.golden[0] === b.golden[0];
  const [known, other] = a.golden.length === 1 ? [a, b] : [b, a];
  if (known.golden.length !== 1 || other.label !== "unmatched") return null;
  return all.some(({ tool, golden }) => tool === other.tool && golden.includes(known.golden[0] as string))
    ? null
    : false;
}

/** The merger sees only the texts of `given`. */
function tally({ comments }: Case, given: Comment[], threshold: number): Tally {
  const items = given.map((comment) => ({ comment, terms: termsOf(comment.text) }));
  const similarity = similarityAmong(items.map(({ terms }) => terms));
  const groups = cluster(items, (a, b) => similarity.overall(a.terms, b.terms), threshold);
  const groupOf = new Map(groups.flatMap((group) => group.map(({ comment }) => [comment, group] as const)));
  return sum(
    given.flatMap((a, index) =>
      given.slice(index + 1).map((b) => {
        const [same, merged] = [areSame(a, b, comments), groupOf.get(a) === groupOf.get(b)];
        return {
          same: Number(same === true),
          rightlyMerged: Number(same === true && merged),
          wronglyMerged: Number(same === false && merged),
        };
      }),
    ),
  );
}

function sum(tallies: Tally[]): Tally {
  const total = (name: keyof Tally): number => tallies.reduce((all, one) => all + one[name], 0);
  return { same: total("same"), rightlyMerged: total("rightlyMerged"), wronglyMerged: total("wronglyMerged") };
}

const precision = ({ rightlyMerged, wronglyMerged }: Tally): number => rightlyMerged / (rightlyMerged + wronglyMerged);
const score = (cases: Case[], threshold: number): Tally => sum(cases.map((one) => tally(one, one.comments, threshold)));
const row = (name: string, threshold: number, result: Tally): string[] => [
  name,
  String(threshold),
  precision(result).toFixed(3),
  (result.rightlyMerged / result.same).toFixed(3),
  String(result.same),
];

/** Panels of three: each tool with the next two. */
function inThrees(one: Case): Tally {
  const tools = [...new Set(one.comments.map(({ tool }) => tool))];
  const panels = tools.map((_, first) => [0, 1, 2].map((next) => tools[(first + next) % tools.length]));
  return sum(
    panels.map((panel) =>
      tally(
        one,
        one.comments.filter(({ tool }) => panel.includes(tool)),
        SURELY_SAME,
      ),
    ),
  );
}

const [file] = process.argv.slice(2);
if (file === undefined) {
  console.error("Give the path of the cases: npm run bench:merge -- FILE");
  process.exit(2);
}
const lines = splitLines(decodeText(readFileSync(resolve(process.env.INIT_CWD ?? ".", file))));
const cases = lines.filter((line) => line.trim() !== "").map((line): Case => JSON.parse(line));
const rows = [
  row("Merged unasked", SURELY_SAME, score(cases, SURELY_SAME)),
  row("Merged unasked, in panels of three", SURELY_SAME, sum(cases.map(inThrees))),
  row("Merged, or put to a raiser", LIKELY_SAME, score(cases, LIKELY_SAME)),
];
console.log(columns([["", "Threshold", "Precision", "Recall", "Same pairs"], ...rows]).join("\n"));
