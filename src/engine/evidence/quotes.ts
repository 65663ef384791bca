import { sha256, splitLines } from "../base/bytes";
import type { Anchor, Citation } from "../model/review";
import type { FileDiff, NamedText } from "../model/subject";
import { fileOf } from "../subject/document/version";
import { type Row, rowsOf } from "../subject/file-diff";
import { renderHeader } from "../subject/render";
import { masksIn, withPlainMasks } from "../subject/secrets/mask";
import { asWritten } from "./as-written";
import { codeOf } from "./code-lines";

const SHORTEST_QUOTE = 12;
/** A quote that stands more often than this is anchored on one of the first places. */
const MOST_PLACES = 10_000;

/** A file of the snapshot, or lines of a piece of evidence. */
export interface QuotableFile extends FileDiff {
  source?: { id: string | null };
}

/** Lines without their indentation, joined for searching. Blank lines are left out. */
interface Haystack {
  file: QuotableFile;
  side: Anchor["side"];
  text: string;
  rows: Row[];
  starts: number[];
}

/** Finds what peers quote in a snapshot's files, and works out the lines itself. */
export class QuoteChecker {
  private readonly byPath = new Map<string, QuotableFile[]>();
  private readonly haystacks = new Map<QuotableFile, Haystack[]>();

  constructor(files: readonly QuotableFile[]) {
    // A series of patches can change a file twice; the later change is tried first.
    for (const file of files) this.register(file.path, file);
    for (const file of files) if (file.source?.id) this.register(file.source.id, file);
    for (const file of files)
      if (file.oldPath !== null && !this.byPath.has(file.oldPath.normalize())) this.register(file.oldPath, file);
  }

  check(path: string, quote: string): Citation {
    const failed = (problem: string): Citation => ({ path, quote, anchor: null, problem });
    const files = pathSpellings(path)
      .map((name) => this.byPath.get(name))
      .find(Boolean);
    if (files === undefined) return failed("that path is not among the files that were shown");

    const haystacks = files.flatMap((file) => this.haystacksOf(file));
    const needles = readings(withPlainMasks(quote));
    for (const needle of needles) {
      const anchor = bestPlace(haystacks, needle, quote);
      if (anchor) return { path: anchor.path, quote, anchor, problem: null };
    }
    for (const needle of needles.filter(({ length }) => length >= SHORTEST_QUOTE)) {
      for (const { rows } of haystacks) {
        const own = asWritten(needle, textOf(rows));
        const anchor = own === null ? null : bestPlace(haystacks, readings(withPlainMasks(own))[0] ?? "", own);
        if (own !== null && anchor) return { path: anchor.path, quote: own, anchor, problem: null };
      }
    }
    const tooShort = needles.every((needle) => needle.length < SHORTEST_QUOTE);
    return failed(
      tooShort ? `a quote needs ${SHORTEST_QUOTE} characters or a whole line` : "the quote is not in that file",
    );
  }

  private register(path: string, file: QuotableFile): void {
    this.byPath.set(path.normalize(), [file, ...(this.byPath.get(path.normalize()) ?? [])]);
  }

  private haystacksOf(file: QuotableFile): Haystack[] {
    const known = this.haystacks.get(file);
    if (known) return known;
    const hunks = file.hunks.map(rowsOf);
    const made = [
      ...hunks.map((rows) =>
        haystack(
          file,
          "new",
          rows.filter((row) => row.marker !== "-"),
        ),
      ),
      ...hunks.map((rows) =>
        haystack(
          file,
          "old",
          rows.filter((row) => row.marker !== "+"),
        ),
      ),
      // As the diff shows it, with removed and added lines together.
      ...hunks.map((rows) => haystack(file, "new", rows)),
    ];
    // "new file mode 100644" could be written without reading anything, so it counts only where there is no more to read.
    const hasLines = hunks.flat().some((row) => row.marker !== " " && row.text.trim() !== "");
    if (
      (!hasLines && !file.source) ||
      file.header.some((line) => /^(rename|copy|old mode|line endings|final line)/.test(line))
    ) {
      const rows = splitLines(renderHeader(file)).map((text) => ({ marker: "+", text, oldLine: 1, newLine: 1 }));
      made.push(haystack(file, "header", rows));
    }
    this.haystacks.set(file, made);
    return made;
  }
}

function pathSpellings(path: string): string[] {
  const tidy = path
    .trim()
    .replaceAll("\\", "/")
    .replace(/^["`]|["`]$/g, "")
    .replace(/:\d+(-\d+)?$/, "")
    .replace(/^\.?\//, "");
  return [path, tidy, tidy.replace(/^[ab]\//, "")].map((name) => name.normalize());
}

/** The quote as it is; without its diff markers; and without those of all lines but the first. */
export function readings(quote: string): string[] {
  const lines = splitLines(quote);
  const unmarked = lines.filter((line) => !/^@@ -\d/.test(line)).map((line) => line.replace(/^[+-]/, ""));
  const join = (parts: string[]): string =>
    parts
      .map((line) => line.trim())
      .filter(Boolean)
      .join("\n");
  return [...new Set([join(lines), join(unmarked), join([...lines.slice(0, 1), ...unmarked.slice(1)])])].filter(
    Boolean,
  );
}

function haystack(file: QuotableFile, side: Anchor["side"], all: Row[]): Haystack {
  const rows = all.filter((row) => row.text.trim() !== "");
  const lines = rows.map((row) => withPlainMasks(row.text.trim()));
  let offset = 0;
  const starts = lines.map((line) => {
    offset += line.length + 1;
    return offset - line.length - 1;
  });
  return { file, side, text: lines.join("\n"), rows, starts };
}

function textOf(rows: Row[]): string {
  return rows.map((row) => row.text).join("\n");
}

/**
 * A place on added lines beats one on removed lines, which beats one on unchanged lines. Among those alike, one with the
 * quote's own masks is best.
 */
function bestPlace(haystacks: Haystack[], needle: string, quote: string): Anchor | null {
  const masks = masksIn(quote);
  const spanned = needle.split("\n").length;
  let best: { stack: Haystack; rows: Row[]; rank: number } | null = null;
  for (const stack of haystacks) {
    let first = 0;
    let at = stack.text.indexOf(needle);
    for (let places = 0; at !== -1 && places < MOST_PLACES; places++, at = stack.text.indexOf(needle, at + 1)) {
      while ((stack.starts[first + 1] ?? Number.POSITIVE_INFINITY) <= at) first++;
      const wholeLines = stack.starts[first] === at && (stack.text[at + needle.length] ?? "\n") === "\n";
      if (needle.length < SHORTEST_QUOTE && !wholeLines) continue;
      const rows = stack.rows.slice(first, first + spanned);
      const side = rows.some((row) => row.marker === "+") ? 2 : Number(rows.some((row) => row.marker === "-"));
      const rank = side * 2 + Number(masks.every((mask) => textOf(rows).includes(mask)));
      if (rank === 5) return anchorAt(stack, rows, needle);
      if (best === null || rank > best.rank) best = { stack, rows, rank };
    }
  }
  return best && anchorAt(best.stack, best.rows, needle);
}

function anchorAt({ file, side, text }: Haystack, rows: Row[], needle: string): Anchor {
  const [first, last] = [rows[0] as Row, rows.at(-1) as Row];
  // Removed lines at a file's end have no line that follows them.
  const lastLine = Math.max(
    1,
    ...file.hunks.map((hunk) => hunk.newStart + hunk.lines.filter((line) => !line.startsWith("-")).length - 1),
  );
  return {
    path: file.path,
    side,
    line: Math.min(first.newLine, lastLine),
    endLine: Math.min(last.newLine, lastLine),
    oldLine: side === "old" ? first.oldLine : null,
    evidence: file.source?.id ?? null,
    places: text.split(needle).length - 1,
    inChange: rows.some((row) => row.marker !== " "),
    sha256: sha256(withPlainMasks(textOf(rows))),
    code: sha256(rows.map((row) => codeOf(file.path, row.text)).join("\n")),
  };
}

/** Finds quotes in these texts, and in any evidence. */
export function quotesIn(texts: readonly NamedText[], evidence: readonly QuotableFile[] = []): QuoteChecker {
  return new QuoteChecker([...evidence, ...texts.map(fileOf)]);
}
