import { diffArrays, diffWordsWithSpace } from "diff";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";

/** Texts that differ by more are shown as replaced whole. */
const EFFORT = { maxEditLength: 200 };

interface Line {
  change: "none" | "removed" | "added";
  number: number | null;
  content: VNode[];
}

type Span = [from: number, to: number];

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

/** The lines of each text, without the indentation that they all share. */
function outdented(...texts: string[]): string[][] {
  const all = texts.map(linesOf);
  const depth = all
    .flat()
    .filter((line) => line.trim() !== "")
    .reduce((least, line) => Math.min(least, line.search(/\S/)), Number.POSITIVE_INFINITY);
  return all.map((lines) => lines.map((line) => line.slice(depth)));
}

/** Each line in its colours, with the spans `marked` standing out. */
function coloured(lines: string[], language: string, marked: Span[] = []): VNode[][] {
  // Setting highlight.js up takes as long as drawing the list, so it waits for the first code.
  const { highlight } = require("./highlight") as typeof import("./highlight");
  const drawn: VNode[][] = [[]];
  let at = 0;
  for (const { text, kind } of highlight(lines.join("\n"), language)) {
    const [start, end] = [at, at + text.length];
    for (const cut of [...marked.flat().filter((edge) => edge > start && edge < end), end]) {
      const Tag = marked.some(([from, to]) => from <= at && at < to) ? "mark" : "span";
      for (const [nth, piece] of text
        .slice(at - start, cut - start)
        .split("\n")
        .entries()) {
        if (nth > 0) drawn.push([]);
        if (piece) drawn.at(-1)?.push(<Tag class={kind || undefined}>{piece}</Tag>);
      }
      at = cut;
    }
  }
  return drawn;
}

/** Changed words with only spaces between them read as one. */
function extend(spans: Span[], text: string, [from, to]: Span): void {
  const last = spans.at(-1);
  if (last && /^ *$/.test(text.slice(last[1], from))) last[1] = to;
  else spans.push([from, to]);
}

/** The words of each text that the other lacks. None, if little is left that they share. */
function changedWords(before: string, after: string): [Span[], Span[]] {
  const spans: [Span[], Span[]] = [[], []];
  let [old, now, shared] = [0, 0, 0];
  for (const { value, added, removed } of diffWordsWithSpace(before, after, EFFORT) ?? []) {
    if (removed) extend(spans[0], before, [old, old + value.length]);
    else if (added) extend(spans[1], after, [now, now + value.length]);
    else shared += value.length;
    if (!added) old += value.length;
    if (!removed) now += value.length;
  }
  return shared > 0.6 * Math.min(before.length, after.length) ? spans : [[], []];
}

function diffLines(before: string, after: string, language: string, first: number | null): Line[] {
  const [old = [], now = []] = outdented(before, after);
  const [gone, come] = changedWords(old.join("\n"), now.join("\n"));
  const [oldDrawn, nowDrawn] = [coloured(old, language, gone), coloured(now, language, come)];
  const parts = diffArrays(old, now, EFFORT) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  let [oldAt, nowAt] = [0, 0];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((): Line => {
      if (added) return { change: "added", number: null, content: nowDrawn[nowAt++] ?? [] };
      if (!removed) nowAt++;
      const number = first === null ? null : first + oldAt;
      return { change: removed ? "removed" : "none", number, content: oldDrawn[oldAt++] ?? [] };
    }),
  );
}

const ROLES = { none: undefined, removed: "deletion", added: "insertion" } as const;

function Lines({ lines }: { lines: Line[] }): VNode {
  return (
    <pre class="code">
      {lines.map(({ change, number, content }, nth) => (
        <span key={nth} class={`line line-${change}`}>
          <span class="gutter" data-line={number} aria-hidden />
          <span role={ROLES[change]}>{content}</span>
        </span>
      ))}
    </pre>
  );
}

interface Source {
  /** A language's name, or a file's path. */
  language?: string;
  /** The number of its first line. */
  line?: number | null;
}

export function Code({ text, language = "", line = null }: Source & { text: string }): VNode {
  return useMemo(() => {
    const lines = coloured(outdented(text)[0] ?? [], language);
    return <Lines lines={lines.map((content, nth) => ({ change: "none", number: line && line + nth, content }))} />;
  }, [text, language, line]);
}

export function Diff({ before, after, language = "", line = null }: Source & { before: string; after: string }): VNode {
  return useMemo(() => <Lines lines={diffLines(before, after, language, line)} />, [before, after, language, line]);
}
