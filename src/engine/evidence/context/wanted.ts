// The names that a change makes a reviewer wonder about: those that it calls, and those that it alters.

import { splitLines } from "../../base/bytes";
import { sideText } from "../../subject/file-diff";
import { isTest, type SourceFile } from "../source-file";
import { COMMENT_LINE } from "../syntax/by-layout";
import { languageOf } from "../syntax/languages";
import { isDistinctive, isImport } from "../syntax/names";
import { type Definition, definitionsAt, type Outline, outlineOf, range } from "../syntax/outline";
import type { ChangedFile } from "./changed-files";
import { isKeyword, type Mention, mentionsIn } from "./mentions";

/** What each is worth to a reviewer. */
const WORTH = {
  call: 1,
  constant: 0.6,
  type: 0.4,
  field: 0.35,
  removedCall: 0.5,
  removed: 1.6,
  signature: 1.4,
  value: 1,
  body: 0.9,
  grownType: 0.45,
  added: 0.6,
  /** A factor. */
  inTest: 0.3,
} as const;
const LONGEST_CALL_LINES = 6;
const CONSTRUCTOR = /^(constructor|__init__|__construct|initialize)$/;

/** A name in new code, whose definition is wanted. */
export interface Reference extends Mention {
  from: SourceFile;
  worth: number;
}

/** A definition whose uses are wanted. */
export interface Alteration {
  name: string;
  from: SourceFile;
  definition: Definition;
  how: "removed" | "signature" | "value" | "body" | "grownType" | "added";
  worth: number;
}

export function referencesOf({ source, edits }: ChangedFile, { code, definitions }: Outline): Reference[] {
  const found = new Map<string, Reference>();
  const hasBareCalls = languageOf(source.path)?.grammar === "ruby";
  const own = new Set(definitions.map(({ name }) => name));
  const defining = new Set(definitions.map(({ name, line }) => `${line} ${name}`));
  const worthOf = ({ name, qualifier, isCall }: Mention): number => {
    if (isCall || (hasBareCalls && /^[a-z]/.test(name) && (qualifier !== null || name.includes("_"))))
      return WORTH.call;
    if (/^[A-Z][A-Z\d_]+$/.test(name)) return WORTH.constant;
    if (/^[A-Z]|_t$/.test(name)) return WORTH.type;
    return own.has(name) || (qualifier !== null && isDistinctive(name)) ? WORTH.field : 0;
  };
  const note = (mention: Mention, worth: number): void => {
    const key = `${mention.qualifier} ${mention.name}`;
    const scaled = worth * (isTest(source.path) ? WORTH.inTest : 1);
    if (scaled > (found.get(key)?.worth ?? 0)) found.set(key, { ...mention, from: source, worth: scaled });
  };
  for (const { line, added, removed } of edits) {
    // New arguments belong to a call that begins above them.
    let first = line;
    while (first > line - LONGEST_CALL_LINES && /[(,]\s*$/.test(code[first - 1] ?? "")) first--;
    for (const at of range(first, line + added.length - 1)) {
      if (isImport(source.lines[at] ?? "")) continue;
      for (const mention of mentionsIn(code[at] ?? ""))
        if (!defining.has(`${at} ${mention.name}`) && (at >= line || mention.isCall)) note(mention, worthOf(mention));
    }
    // What a few lines did before tells whether their successors do the same.
    const isProse = added.length > 0 && added.every((_, index) => !code[line + index]?.trim());
    for (const text of removed.length <= LONGEST_CALL_LINES && !isProse ? removed.filter(isCode) : [])
      for (const mention of mentionsIn(text)) if (mention.isCall) note(mention, WORTH.removedCall);
  }
  return [...found.values()];
}

function isCode(line: string): boolean {
  return line.trim() !== "" && !COMMENT_LINE.test(line);
}

export async function alterationsOf(file: ChangedFile, outline: Outline): Promise<Alteration[]> {
  const { source, edits, diff } = file;
  const before = await oldDefinitions(file, outline);
  const keyOf = ({ owner, name }: Definition): string => `${owner} ${name}`;
  const added = new Set(edits.flatMap(({ line, added }) => range(line, line + added.length - 1)));
  const removedWords = new Set(edits.flatMap(({ removed }) => removed.join("\n").match(/[\p{L}\d_]+/gu) ?? []));
  const cuts = new Set(edits.flatMap(({ line, removed }) => (removed.some(isCode) ? line : [])));
  const isEdited = (first: number, last: number): boolean =>
    range(first, last).some(
      (line) => (added.has(line) && outline.code[line]?.trim()) || (line > first && cuts.has(line)),
    );

  const howOf = (definition: Definition): Alteration["how"] | null => {
    const { name, kind, line, signatureEnd, end } = definition;
    if (diff.change === "added" || (added.has(line) && !removedWords.has(name))) return "added";
    // Python and Ruby lose the last line of a function after its end.
    if (!isEdited(line, end) && !(kind === "function" && cuts.has(end + 1) && !added.has(end + 1))) return null;
    if (kind === "value") return "value";
    if (isEdited(line, signatureEnd)) return "signature";
    if (kind === "function") return "body";
    const members = outline.definitions.filter((member) => member.line > line && member.end <= end);
    return members.some(({ kind }) => kind === "function") ? null : "grownType";
  };
  const present = new Set(outline.definitions.map(keyOf));
  const gone = before.filter((definition) => removedWords.has(definition.name) && !present.has(keyOf(definition)));
  const goneTypes = new Set(gone.map(({ name }) => name));
  const all = [
    ...gone.map((definition) => ({ definition, how: "removed" as const })),
    ...outline.definitions.map((definition) => ({
      definition,
      how: definition.name === "" ? null : howOf(definition),
    })),
  ];
  return all.flatMap(({ definition: own, how }) => {
    const definition = CONSTRUCTOR.test(own.name) ? { ...own, name: own.owner, owner: "" } : own;
    if (how === null || definition.name === "" || isKeyword(definition.name)) return [];
    const factor = (isTest(source.path) ? WORTH.inTest : 1) * (goneTypes.has(own.owner) ? 0.3 : 1);
    return { name: definition.name.replace(/[?!]$/, ""), from: source, definition, how, worth: WORTH[how] * factor };
  });
}

/** The old version is parsed only if a removed line may have defined something. */
async function oldDefinitions({ diff, edits }: ChangedFile, outline: Outline): Promise<Definition[]> {
  const mayHaveDefined = edits.some(({ line, removed }) => {
    const holder = definitionsAt(outline, line).findLast(({ kind, name }) => kind === "function" && name !== "");
    const isInBody = holder !== undefined && holder.signatureEnd < line;
    return removed.some(isCode) && (!isInBody || removed.length > 3 || CONSTRUCTOR.test(holder.name));
  });
  if (!mayHaveDefined) return [];
  return (await outlineOf(diff.oldPath ?? diff.path, splitLines(sideText(diff, "old")))).definitions;
}
