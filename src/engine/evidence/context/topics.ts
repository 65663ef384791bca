// For each name that is wanted: the files to read, and the passages in them.

import { sortedBy } from "../search";
import { isForeign, isTest, nearness, type SourceFile } from "../source-file";
import { extensionOf, kindredExtensions } from "../syntax/languages";
import { isDistinctive, isImport } from "../syntax/names";
import { type Definition, lengthOf, type Outline } from "../syntax/outline";
import { definitionLines, linesAround } from "../syntax/passages";
import { RELATED } from "./amounts";
import { definersOf, type Holders } from "./holders";
import { certaintyOf, isCommon, LIKELY, mentionsIn, moduleOf, pullOf, SURE } from "./mentions";
import type { Alteration, Reference } from "./wanted";

/** The files that are read for one name. */
const MOST_FILES = { definitions: 3, uses: 5, tests: 1, changed: 8 };
const MOST_USES_IN_A_FILE = 4;
/** A name that more files define is not resolved by a guess. */
const MOST_NAMESAKES = 2;
/** What more files use is a staple of the repository, and seldom holds a surprise. */
const WELL_KNOWN_FILES = 40;

export interface Passage {
  file: SourceFile;
  /** The line that it is shown for. */
  line: number;
  lines: number[];
  /** A factor. */
  worth: number;
}

export interface Topic {
  kind: "definition" | "uses";
  name: string;
  /** The changed file that raises it. */
  from: string;
  worth: number;
  /** Best first. */
  passages: Passage[];
  /** There is more to it than its passages. */
  hasMore: boolean;
}

export interface ReadFile {
  file: SourceFile;
  outline: Outline;
}

/** A name with the files that may answer it, likeliest first. */
export interface Lead {
  worth: number;
  paths: string[];
  /** `read` has those of the paths that there was time for. */
  follow(read: ReadFile[]): Topic;
}

function isKindred(from: SourceFile, path: string): boolean {
  return kindredExtensions(from.path).includes(extensionOf(path));
}

const isNamed = (definition: Definition, name: string): boolean => definition.name.replace(/[?!]$/, "") === name;

export function definitionLead(reference: Reference, own: Outline, holders: Holders): Lead {
  const { name, from, isCall } = reference;
  const worth = reference.worth * ((holders.get(name)?.size ?? 0) > WELL_KNOWN_FILES ? 0.5 : 1);
  const isOwn = own.definitions.some(
    (found) => isNamed(found, name) && !found.isDeclaration && certaintyOf(from, reference, found, from.path) === SURE,
  );
  const definers = (isOwn ? [] : definersOf(name, holders)).filter(
    ({ path }) => path !== from.path && isKindred(from, path) && (!isTest(path) || isTest(from.path)),
  );
  const namesakes = definers.filter(({ likeness }) => likeness === 2).length;
  const ranked = sortedBy(
    definers,
    ({ path, likeness }) =>
      (isForeign(path) ? 2 : 0) - 3 * likeness - pullOf(from, reference, path) - 2 * nearness(from.path, path),
  );
  const paths = ranked.slice(0, MOST_FILES.definitions).map(({ path }) => path);

  const follow = (read: ReadFile[]): Topic => {
    const found = [{ file: from, outline: own }, ...read].flatMap(({ file, outline }) =>
      outline.definitions
        .filter((definition) => isNamed(definition, name) && !(definition.kind === "type" && definition.isDeclaration))
        .map((definition) => ({
          file,
          outline,
          definition,
          certainty: certaintyOf(from, reference, definition, file.path),
        }))
        .filter(({ certainty }) => certainty >= (namesakes > MOST_NAMESAKES ? LIKELY : 1)),
    );
    const [best, ...others] = sortedBy(
      found,
      ({ file, definition, certainty }) =>
        (definition.isDeclaration ? 3.5 : 0) +
        (isForeign(file.path) ? 1 : 0) +
        (isCall === (definition.kind === "function") ? 0 : 1.5) -
        certainty -
        (file.isChanged ? 0.5 : 0) -
        pullOf(from, reference, file.path) / 8 -
        nearness(from.path, file.path),
    );
    // Beside the best: an overload, what implements an interface, or a prototype for the sake of its comment.
    const second = others.find(
      ({ file, definition }) =>
        definition.kind === "function" &&
        (definition.isDeclaration
          ? definition.start < definition.line && file !== best?.file
          : best?.definition.isDeclaration || (file === best?.file && definition.owner === best.definition.owner)),
    );
    const mostOf = ({ kind }: Definition): number => (kind === "function" ? RELATED.functionLines : RELATED.typeLines);
    const passages = [best ?? [], second ?? []].flat().map(({ file, outline, definition }) => ({
      file,
      line: definition.line,
      lines: definitionLines(outline, definition, mostOf(definition)),
      worth:
        (isForeign(file.path) ? 0.5 : 1) *
        (definition.kind === "type" && lengthOf(definition) > mostOf(definition) ? 0.4 : 1),
    }));
    const isUnresolved =
      namesakes > 0 &&
      isCall &&
      !isTest(from.path) &&
      !isCommon(name) &&
      (read.length < paths.length || namesakes > MOST_NAMESAKES);
    const isCut = best !== undefined && lengthOf(best.definition) > mostOf(best.definition);
    const mayBeWhole = best?.definition.kind === "function" && lengthOf(best.definition) <= RELATED.longFunctionLines;
    if (isCut && mayBeWhole) {
      const { file, outline, definition } = best;
      passages.push({
        file,
        line: definition.end,
        lines: definitionLines(outline, definition, RELATED.longFunctionLines),
        worth: 1,
      });
    }
    const hasMore = best ? isCut && !mayBeWhole && isCall : isUnresolved;
    return { kind: "definition", name, from: from.path, worth, passages, hasMore };
  };
  return { worth, paths, follow };
}

/** A word that the users of a name that is not distinctive are likely to hold too. */
export function companionOf({ name, definition, from }: Alteration): string | null {
  return isDistinctive(name) || definition.isPrivate ? null : definition.owner || moduleOf(from.path);
}

export function usesLead(alteration: Alteration, holders: Holders, isChanged: (path: string) => boolean): Lead {
  const { name, from, definition, how, worth } = alteration;
  const companions = holders.get(companionOf(alteration) ?? "");
  const users = [...(holders.get(name) ?? [])]
    .filter(([path]) => isKindred(from, path))
    .filter(([path]) => path === from.path || (!definition.isPrivate && (how !== "added" || isChanged(path))))
    .filter(([, lines]) => how === "removed" || !lines.every(isImport))
    .map(([path]) => path);
  const ranked = sortedBy(
    users,
    (path) => (isForeign(path) ? 4 : 0) - (companions?.has(path) ? 2 : 0) - nearness(from.path, path),
  );
  const unchanged = ranked.filter((path) => !isChanged(path));
  const product = unchanged.filter((path) => !isTest(path)).slice(0, MOST_FILES.uses);
  const tests = unchanged.filter(isTest).slice(0, MOST_FILES.tests + Number(product.length === 0));
  const changed = ranked.filter(isChanged).slice(0, MOST_FILES.changed);
  const paths = [...product.slice(0, 2), ...tests, ...product.slice(2), ...changed];

  const follow = (read: ReadFile[]): Topic => {
    const found = read.map((user) => ({ ...user, lines: usesIn(user, alteration) }));
    const turns = found.flatMap(({ file, outline, lines }) =>
      lines.slice(0, MOST_USES_IN_A_FILE).map((line, turn) => ({
        ...{ file, line, turn: turn + (isTest(file.path) ? 0.5 : 0) },
        lines: isImport(file.lines[line] ?? "") ? [line] : linesAround(outline, line, RELATED.linesAroundUse),
        worth: isForeign(file.path) ? 0.3 : isTest(file.path) ? 0.55 : 1,
      })),
    );
    const hasMore =
      how !== "added" && (read.length < users.length || found.some(({ lines }) => lines.length > MOST_USES_IN_A_FILE));
    return { kind: "uses", name, from: from.path, worth, passages: sortedBy(turns, ({ turn }) => turn), hasMore };
  };
  return { worth, paths, follow };
}

/** Imports come last. */
function usesIn({ file, outline }: ReadFile, { name, definition, from, how }: Alteration): number[] {
  const namesakes = outline.definitions.filter((other) => isNamed(other, name));
  const breaksOthers = how === "signature" || how === "removed";
  const lines = outline.code.flatMap((code, line) => {
    if (!code.includes(name) || (how !== "removed" && isImport(file.lines[line] ?? ""))) return [];
    const defined = namesakes.find((other) => other.line <= line && line <= other.signatureEnd);
    // A prototype or an override has to follow a new signature.
    const qualifier = definition.owner === "" ? null : "this";
    if (defined) {
      const mustFollow = breaksOthers && file !== from && (defined.isDeclaration || definition.owner !== "");
      return mustFollow && certaintyOf(file, { name, qualifier, isCall: true }, definition, from.path) > LIKELY
        ? line
        : [];
    }
    const isUse = mentionsIn(code).some((mention) => {
      const certainty = mention.name === name ? certaintyOf(file, mention, definition, from.path) : 0;
      const isRival = (other: Definition): boolean =>
        !other.isDeclaration && certaintyOf(file, mention, other, file.path) > certainty;
      return certainty > 0 && !namesakes.some(isRival);
    });
    return isUse ? line : [];
  });
  return sortedBy(lines, (line) => Number(isImport(file.lines[line] ?? "")));
}
