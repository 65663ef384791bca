// The names in a line of code, and how sure it is that one of them means a certain definition.

import { posix } from "node:path";
import { isTest, type SourceFile } from "../source-file";
import { extensionOf, languageOf } from "../syntax/languages";
import { isDistinctive, isImport } from "../syntax/names";
import type { Definition } from "../syntax/outline";

export interface Mention {
  name: string;
  /** What stands before the dot: a name, "" for any other expression, or null if there is no dot. */
  qualifier: string | null;
  isCall: boolean;
}

export const NAME = /[\p{L}_][\p{L}\d_]*/gu;
const LONGEST_LINE = 500;
const SELF = /^(this|self|Self|cls|static|super|base|parent)$/;

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const KEYWORDS =
  setOf(`if elif else for foreach while switch match case catch return sizeof typeof nameof function func fn
  def async await yield new not and or in is super this self Self defined assert using lock when unless until do try throw
  true false True False TRUE FALSE None NULL null nil Some Ok Err int void let var const pub impl class struct main`);

/** Names that the libraries of most languages have, so that a definition in the repository is seldom the one meant. */
const COMMON = setOf(`get set add put has map new len str int run log call bind next name type size push pop keys values
  items value find filter reduce each join split slice trim test exec then error errorf string tostring to_string equals
  hashcode append insert remove delete clear clone copy close open read write send print printf println sprintf format
  parse from into iter collect unwrap expect default length count contains includes replace update create build init
  start stop list dict object array number promise result option vec context isempty is_empty as_ref as_str foreach lock
  unlock debug info warn data path key any all first last min max sort apply resolve reject describe it require free`);

export function isKeyword(name: string): boolean {
  return name.length < 2 || KEYWORDS.has(name);
}

export function isCommon(name: string): boolean {
  return name.length < 3 || COMMON.has(name.toLowerCase());
}

export function mentionsIn(code: string): Mention[] {
  return [...(code.length > LONGEST_LINE ? [] : code.matchAll(NAME))].flatMap(({ 0: name, index }) => {
    if (isKeyword(name)) return [];
    const before = code.slice(Math.max(0, index - 60), index);
    const dotted = /(?<!\.)(?:[?!&]?\.|\??->|::)$/.exec(before);
    const receiver = dotted && (/(\w+)(?:\(\))?$/.exec(before.slice(0, dotted.index))?.[1] ?? "");
    const isCall = /^(?:!|(?:::)?<[\w\s,.<>[\]?]*>)? ?\(/.test(code.slice(index + name.length)) || before.endsWith("<");
    return {
      name,
      qualifier: receiver,
      isCall: isCall && (!before.endsWith("<") || /^[A-Z]\w*(\s|\/>|$)/.test(code.slice(index))),
    };
  });
}

const plain = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");

/** The name that other files import this one by. */
export function moduleOf(path: string): string {
  const stem = posix.basename(path).replace(/\..*/, "");
  const isOfFolder = extensionOf(path) === "go" || /^(index|mod|lib|__init__)$/.test(stem);
  return isOfFolder ? posix.basename(posix.dirname(path).replace(/\/src$/, "")) : stem;
}

interface Vocabulary {
  words: Set<string>;
  imported: Set<string>;
}

const vocabularies = new WeakMap<SourceFile, Vocabulary>();

function vocabularyOf(file: SourceFile): Vocabulary {
  const known = vocabularies.get(file);
  if (known) return known;
  const imports = file.lines.filter((line) => line.length <= LONGEST_LINE && isImport(line)).join("\n");
  const made = {
    words: new Set(file.lines.join("\n").match(/\w+/g)),
    imported: new Set(imports.match(/[\w-]+/g)?.map(plain)),
  };
  vocabularies.set(file, made);
  return made;
}

/** As `_userManager` does IUserManager. */
function resembles(qualifier: string | null, type: string): boolean {
  const [variable, name] = [plain(qualifier ?? ""), plain(type)];
  if (variable === "" || name === "") return false;
  return (
    variable === name ||
    (Math.min(variable.length, name.length) >= 4 && (name.endsWith(variable) || variable.endsWith(name)))
  );
}

/** From 0 up: how likely a mention's definition is in that file, by the file's name alone. */
export function pullOf(user: SourceFile, { qualifier }: Mention, home: string): number {
  const { words, imported } = vocabularyOf(user);
  const module = moduleOf(home);
  const byImport = imported.has(plain(module)) ? 3 : words.has(module) ? 2 : 0;
  // Of two modules with one name, the import names the folder.
  const byFolder = Number(imported.has(plain(posix.basename(posix.dirname(home)))));
  return (resembles(qualifier, module) ? 4 : 0) + byImport + byFolder;
}

export const SURE = 9;
export const LIKELY = 3;

/** From 0 to `SURE`. It is 0 where the mention is taken to mean something else. */
export function certaintyOf(user: SourceFile, mention: Mention, definition: Definition, home: string): number {
  if (user.path !== home && (definition.isPrivate || (isTest(home) && !isTest(user.path)))) return 0;
  const isMember = definition.owner !== "" && definition.owner !== definition.name;
  const certainty = (isMember ? ofMember : ofFreeName)(user, mention, definition, home);
  const needed = isCommon(mention.name) ? 5 : isDistinctive(mention.name) ? 1 : LIKELY;
  return certainty >= needed ? certainty : 0;
}

function ofFreeName(user: SourceFile, { name, qualifier }: Mention, _definition: Definition, home: string): number {
  const { imported } = vocabularyOf(user);
  const language = languageOf(home);
  const isImported = imported.has(plain(moduleOf(home)));
  if (qualifier !== null) {
    if (resembles(qualifier, moduleOf(home))) return 6;
    if (SELF.test(qualifier)) return user.path === home ? 4 : 0;
    // A module under another name, or a language whose members are not known.
    return language === null || imported.has(plain(qualifier)) ? (isImported ? LIKELY : 1) : 0;
  }
  if (user.path === home) return SURE;
  const isBeside = posix.dirname(user.path) === posix.dirname(home);
  if (language?.grammar === "go") return isBeside ? 6 : 0;
  if (isImported || (isBeside && language?.sharesFolder)) return 5;
  // In these, a name is in reach of the whole program.
  const isGlobal = language === null || /^(cpp|php|ruby|c-sharp)$/.test(language.grammar);
  return isGlobal || imported.has(plain(name)) ? LIKELY : 1;
}

function ofMember(
  user: SourceFile,
  { name, qualifier, isCall }: Mention,
  { owner, kind }: Definition,
  home: string,
): number {
  const { words, imported } = vocabularyOf(user);
  const language = languageOf(home);
  const knowsOwner = words.has(owner);
  if (qualifier === null && !(language?.hasImplicitThis && (kind !== "value" || !isC(home) || /^[A-Z]/.test(name))))
    // As a field is named where its struct is made.
    return kind !== "function" && !isCall && knowsOwner && !isC(home) ? 2 : 0;
  if (qualifier === null || SELF.test(qualifier)) return user.path === home ? SURE : knowsOwner || isC(home) ? 4 : 1;
  if (resembles(qualifier, owner)) return 7;
  // Another type's static member, or a package's function.
  if (/^[A-Z][a-z]/.test(qualifier) && language?.grammar !== "c-sharp" && language?.grammar !== "go") return 0;
  if (language?.grammar === "go" && imported.has(plain(qualifier))) return 0;
  return 1 + (knowsOwner ? 2 : 0) + Number(imported.has(plain(moduleOf(home))));
}

function isC(path: string): boolean {
  return /^[ch]$/.test(extensionOf(path));
}
