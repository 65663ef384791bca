import type { Found } from "./items";
import type { SourceFile } from "./source-file";

/** A longer line is generated, and tells a reader nothing. */
export const LONGEST_SHOWN_LINE = 500;
/** About what it takes to say where a passage begins. */
const HEADING_BYTES = 25;
/** A gap of no more lines is not worth a heading. */
const WIDEST_FILLED_GAP = 2;

export interface Run {
  file: SourceFile;
  /** Consecutive. */
  lines: number[];
}

/** Lines of several files, gathered up to a size. */
export class Excerpts {
  private readonly chosen = new Map<SourceFile, Set<number>>();
  private used = 0;

  /** `isKnown` tells the lines that the reader has already. */
  constructor(
    private readonly mostBytes: number,
    private readonly isKnown: (path: string, line: number) => boolean = () => false,
  ) {}

  get isEmpty(): boolean {
    return this.chosen.size === 0;
  }

  has(file: SourceFile, line: number): boolean {
    return this.chosen.get(file)?.has(line) === true || this.isKnown(file.path, line);
  }

  /** All of the lines, or none if they do not fit. */
  add(file: SourceFile, lines: readonly number[], mostBytes = this.mostBytes): boolean {
    const fresh = new Set(lines.filter((line) => this.isShowable(file, line) && !this.has(file, line)));
    if (fresh.size === 0) return true;
    const known = this.chosen.get(file);
    const headings = [...fresh].filter((line) => !fresh.has(line - 1) && !known?.has(line - 1)).length;
    const bytes = file.bytesOf(fresh) + headings * HEADING_BYTES + (known ? 0 : file.path.length);
    if (this.used + bytes > mostBytes) return false;
    this.used += bytes;
    this.chosen.set(file, new Set([...(known ?? []), ...fresh]));
    return true;
  }

  /** File by file, in the order in which the files were first added. */
  runs(): Run[] {
    return [...this.chosen].flatMap(([file, chosen]) => {
      const runs: number[][] = [];
      for (const line of [...chosen].sort((a, b) => a - b)) {
        const run = runs.at(-1) ?? [];
        const gap = line - (run.at(-1) ?? Number.NEGATIVE_INFINITY) - 1;
        const between = gap <= WIDEST_FILLED_GAP ? Array.from({ length: gap }, (_, at) => line - gap + at) : null;
        if (between?.every((at) => this.isShowable(file, at))) run.push(...between, line);
        else runs.push([line]);
      }
      return runs.map((lines) => trimmed({ file, lines })).filter(({ lines }) => lines.length > 0);
    });
  }

  private isShowable({ lines }: SourceFile, line: number): boolean {
    return (lines[line]?.length ?? Number.POSITIVE_INFINITY) <= LONGEST_SHOWN_LINE;
  }
}

function trimmed({ file, lines }: Run): Run {
  const hasText = (line: number): boolean => file.lines[line]?.trim() !== "";
  return { file, lines: lines.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1) };
}

export function foundIn(runs: readonly Run[], name: string, note: string): Found {
  return {
    ...{ origin: "repository", name, note },
    text: runs.flatMap(({ file, lines }) => lines.map((line) => `${file.lines[line]}\n`)).join(""),
    excerpts: runs.map(({ file, lines }) => ({ path: file.path, line: (lines[0] ?? 0) + 1, count: lines.length })),
  };
}
