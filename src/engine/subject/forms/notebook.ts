// A Jupyter notebook as its cells and outputs. Each line keeps the number of the line of JSON that holds it.
import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { sha256, splitLines } from "../../base/bytes";
import type { FileDiff, Hunk } from "../../model/subject";
import { diffMarkers } from "../line-diff";
import { rowsAroundChanges } from "../render";

export interface NotebookLine {
  text: string;
  number: number;
  /** The rest of a long output: it can be looked up, and is not sent unasked. */
  isFolded: boolean;
}

const SHORT_OUTPUT = { lines: 20, characters: 2000 };
const RUNS_CODE = /<(script|iframe|object|embed)\b|<[^<>]{1,500}[\s/"']on[a-z]+\s*=|javascript:|"_esm"/i;
const INLINE_PICTURE = /(data:image\/(?:png|jpe?g|gif|webp);base64,)[A-Za-z0-9+/=]{100}[A-Za-z0-9+/=]*/g;
const BOOKKEEPING =
  /^(id|cell_type|output_type|execution_count|execution|ExecuteTime|executionInfo|outputId|collapsed|scrolled)$/;
const NOTE = "notebook: cells and short text outputs are shown decoded, without pictures or run counts. Give no fix";

export function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** Null if the text is no notebook of format 4. */
export function notebookLines(json: string): NotebookLine[] | null {
  try {
    return json.isWellFormed() && Array.isArray(JSON.parse(json).cells) ? new NotebookReader(json).lines : null;
  } catch {
    return null;
  }
}

function membersOf(node: Node): [key: string, value: Node][] {
  if (node.type !== "object") throw new Error("not a notebook");
  return (node.children ?? []).map(({ children = [] }) => [children[0]?.value, children[1] as Node]);
}

function itemsOf(node: Node): Node[] {
  if (node.type !== "array") throw new Error("not a notebook");
  return node.children ?? [];
}

interface Piece {
  text: string;
  offset: number;
}

/** Text is one string, or a list of strings that need not end where lines do. */
function piecesOf(node: Node): Piece[] {
  const strings = node.type === "array" ? itemsOf(node) : [node];
  if (strings.some(({ type }) => type !== "string"))
    return [{ text: JSON.stringify(getNodeValue(node)), offset: node.offset }];
  const pieces: Piece[] = [];
  let isOpen = false;
  for (const { value, offset } of strings.filter(({ value }) => value !== "")) {
    for (const [index, text] of splitLines(value).entries()) {
      if (index === 0 && isOpen) (pieces.at(-1) as Piece).text += text;
      else pieces.push({ text, offset });
    }
    isOpen = !/[\r\n]$/.test(value);
  }
  return pieces;
}

const withoutPictures = (piece: Piece): Piece => ({ ...piece, text: piece.text.replace(INLINE_PICTURE, "$1…") });

class NotebookReader {
  readonly lines: NotebookLine[] = [];
  private readonly lineStarts: number[];

  constructor(json: string) {
    this.lineStarts = [0, ...Array.from(json.matchAll(/\r\n|\r|\n/g), (end) => end.index + end[0].length)];
    for (const [key, value] of membersOf(parseTree(json) as Node)) {
      if (key === "cells") for (const cell of itemsOf(value)) this.cell(cell);
      else this.other(key, value);
    }
  }

  private cell(cell: Node): void {
    const members = membersOf(cell);
    const kind = members.findLast(([key]) => key === "cell_type")?.[1].value;
    this.add({ text: `# %% [${kind} cell]`, offset: cell.offset });
    for (const [key, value] of members) {
      if (key === "outputs") for (const output of itemsOf(value)) this.output(output);
      else if (key === "attachments") for (const [, bundle] of membersOf(value)) this.bundle(bundle);
      else if (key !== "source") this.other(key, value);
      else {
        const isSetOff = this.lines.at(-1)?.text.startsWith("# %% [");
        if (!isSetOff) this.add({ text: "# [source]", offset: value.offset });
        for (const piece of piecesOf(value)) this.add(kind === "markdown" ? withoutPictures(piece) : piece);
      }
    }
  }

  private output(output: Node): void {
    for (const [key, value] of membersOf(output)) {
      if (key === "data") this.bundle(value);
      else if (/^(text|traceback|evalue)$/.test(key)) this.text(key, value, false);
      else if (!/^(metadata|name)$/.test(key)) this.other(key, value);
    }
  }

  private bundle(bundle: Node): void {
    for (const [type, value] of membersOf(bundle)) {
      const content = piecesOf(value).map(({ text }) => text);
      const runs = /(java|ecma)script/i.test(type) || (type !== "text/plain" && RUNS_CODE.test(content.join("\n")));
      if (runs || /^text\/(?!html)/.test(type)) this.text(type, value, runs);
      else this.add({ text: `# [output: ${type}, left out]`, offset: value.offset });
    }
  }

  private text(label: string, value: Node, isWhole: boolean): void {
    const pieces = piecesOf(value).map(withoutPictures);
    let characters = 0;
    const firstFolded = pieces.findIndex(({ text }, index) => {
      characters += text.length;
      return !isWhole && (index >= SHORT_OUTPUT.lines || characters > SHORT_OUTPUT.characters);
    });
    const rest = firstFolded === -1 ? [] : pieces.slice(firstFolded).map(({ text }) => text);
    // By its hash, a change of the rest alone shows too.
    const more =
      rest.length === 0 ? "" : `, less its last ${rest.length} lines (${sha256(rest.join("\n")).slice(0, 6)})`;
    this.add({ text: `# [output: ${label}${more}]`, offset: value.offset });
    for (const [index, piece] of pieces.entries()) this.add(piece, index >= pieces.length - rest.length);
  }

  private other(key: string, value: Node): void {
    if (BOOKKEEPING.test(key)) return;
    if (key === "metadata") {
      for (const [name, inner] of membersOf(value))
        this.other(BOOKKEEPING.test(name) ? name : `metadata.${name}`, inner);
      return;
    }
    const json = JSON.stringify(getNodeValue(value));
    const isLeftOut = /^metadata\.(widgets|colab)$/.test(key) && !RUNS_CODE.test(json);
    this.add({
      text: `# [${JSON.stringify(key).slice(1, -1)}: ${isLeftOut ? "left out" : json}]`,
      offset: value.offset,
    });
  }

  private add({ text, offset }: Piece, isFolded = false): void {
    let number = this.lines.at(-1)?.number ?? 0;
    // A heading takes the line above what it heads; lines of one string follow each other.
    const own = text.startsWith("# [") ? offset - 1 : offset;
    for (number++; (this.lineStarts[number] ?? Number.POSITIVE_INFINITY) <= own; ) number++;
    this.lines.push({ text: text.toWellFormed(), number, isFolded });
  }
}

export function notebookDiff(start: Omit<FileDiff, "hunks">, before: NotebookLine[], after: NotebookLine[]): FileDiff {
  // The same text is another thing in a cell's source than in the unsent rest of an output.
  const keyOf = ({ text, isFolded }: NotebookLine): string => `${Number(isFolded)}${text}`;
  const hunks: Hunk[] = [];
  const unfolded: { row: number; marker: string }[] = [];
  let [oldAt, newAt, oldNext, newNext] = [0, 0, 1, 1];
  for (const [row, marker] of diffMarkers(before.map(keyOf), after.map(keyOf)).entries()) {
    const [was, is] = [marker === "+" ? undefined : before[oldAt++], marker === "-" ? undefined : after[newAt++]];
    const [oldStart, newStart] = [was?.number ?? oldNext, is?.number ?? newNext];
    if (row === 0 || oldStart !== oldNext || newStart !== newNext) hunks.push({ oldStart, newStart, lines: [] });
    const { text, isFolded } = (is ?? was) as NotebookLine;
    hunks.at(-1)?.lines.push(marker + text);
    if (!isFolded) unfolded.push({ row, marker });
    [oldNext, newNext] = [oldStart + (was ? 1 : 0), newStart + (is ? 1 : 0)];
  }
  const shown = rowsAroundChanges(unfolded).flatMap((run) => run.map(({ row }) => row));
  return { ...start, header: [...start.header, NOTE], form: "notebook", hunks, shown };
}

/** A patch holds only parts of the JSON, so all that can be done is to take the pictures out. */
export function withoutPictureData(diff: FileDiff): FileDiff {
  const picture = /^(.\s*"image\/(?:png|jpeg|gif|webp)": ")[A-Za-z0-9+/=]+(?:\\n)?(",?)$/;
  const hunks = diff.hunks.map((hunk) => ({
    ...hunk,
    lines: hunk.lines.map((line) => line.replace(picture, "$1left out$2")),
  }));
  return { ...diff, form: "notebook", hunks };
}
