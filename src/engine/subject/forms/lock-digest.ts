// A lock file's digest is a choice of its own lines, so quotes and line numbers hold. Only what is known to be routine is left out.
import { posix } from "node:path";
import type { FileDiff, Hunk } from "../../model/subject";
import { type LockEntry, type LockLine, type LockSide, lockSide } from "./lock-entries";

const ADDRESS = /[a-z][a-z+]{1,20}:\/\/[^\s"',}]+/g;
/** A source that no registry vouches for, or another package under this one's name. */
const OWN_SOURCE =
  /\bgit[+@]|codeload|\b(github|file|link|portal|patch):\S|npm:[@a-z]|\b(tarball|directory|repo|commit|git|path|editable)"?\s*[:=]|:\s*['"]?@?[a-z][^\s(:@]{0,200}@/;
const STEERS_INSTALL = /\b(resolved|resolution|integrity|hasInstallScript|requiresBuild|bin)"?\s*[:=]/;
const HASH = /\b(sha\d+[-:]|h1:|zh:)|[0-9a-f]{32}|[\w+/]{43}=/;
const HASH_SECTION = /^(integrity|checksum|resolution|hash(es)?|files|contentHash|description|source|dist)$/;
const NEEDS_SECTION =
  /^((dev|optional|peer|bundled?|transitivePeer)?-?dependencies(Meta)?|requires?(-dev)?|extras|metadata(\..+)?|suggest|conflict|provide)$/i;
const ABOUT_SECTION =
  /^(license|engines|funding|deprecated|cpu|os|libc|conditions|dev|optional|devOptional|peer|authors|homepage|keywords|support|time|groups|category|markers|python-versions|requires_python|summary)$/;
const BOILERPLATE =
  /^(languageName: node|linkType: hard|"type": "(git|zip|library|Transitive)"|"shasum": ""|source: hosted|dependency: transitive|resolution: "<name>@npm:<version>"|name: "?<name>"?)$/;

const LONGEST_ROUTINE_LINE = 5000;

const LEFT_OUT = {
  fetching: "hashes and usual addresses of other versions",
  about: "requirements, licences and the like",
  layout: "brackets, and lines that moved or repeat",
};
type Verdict = keyof typeof LEFT_OUT | "show";
type Detail = LockEntry["details"][number];

const hasWord = ({ text }: LockLine): boolean => /[^\s{}[\]]/.test(text);
const factOf = ({ line, section }: Detail): string => `${section} ${line.parent?.key} ${line.text}`;
/** An entry's heading can hold its version, which is no part of what a line under it says. */
const factsOf = (entry: LockEntry): string[] => entry.details.map((detail) => factIn(entry, detail));
const factIn = ({ head }: LockEntry, detail: Detail): string =>
  detail.line.parent === head ? detail.line.text : factOf(detail);

export function lockDigest(diff: FileDiff): FileDiff {
  const [before, after] = [lockSide(diff.hunks, "+"), lockSide(diff.hunks, "-")];
  const verdicts = new Map<number, Verdict>();
  judgeSide(before, after, null, verdicts);
  judgeSide(after, before, usualAddresses(before, after), verdicts);

  const changed = diff.hunks.flatMap(({ lines }) => lines).flatMap((line, row) => (line.startsWith(" ") ? [] : row));
  if (changed.length === 0) return diff;
  // A peer must quote something in order to approve.
  if (![...verdicts.values()].includes("show")) for (const row of changed.slice(0, 10)) verdicts.set(row, "show");
  const counts = Object.entries(LEFT_OUT).flatMap(([kind, words]) => {
    const { length } = changed.filter((row) => (verdicts.get(row) ?? "layout") === kind);
    return length === 0 ? [] : `${words} (${length})`;
  });
  const note =
    counts.length === 0
      ? "lock file digest: every changed line is shown"
      : `lock file digest: packages, versions and every other change of source. Changed lines left out, which you can look up or search: ${counts.join("; ")}`;
  const { hunks, shown } = withVersionsTogether(diff.hunks, (row) => verdicts.get(row) === "show");
  return { ...diff, form: "digest", header: [...diff.header, note], hunks, shown };
}

/** Moves the new version's line up to the old one's, past removed lines that are left out. Each side keeps its order. */
function withVersionsTogether(hunks: Hunk[], isShown: (row: number) => boolean): { hunks: Hunk[]; shown: number[] } {
  const shown: number[] = [];
  let first = 0;
  const reordered = hunks.map((hunk) => {
    const order: number[] = [];
    let waiting: number[] = [];
    for (const [index, line] of hunk.lines.entries()) {
      const passes = line.startsWith("+") && isShown(first + index);
      if (line.startsWith("-") && (waiting.length > 0 || !isShown(first + index))) waiting.push(index);
      else if (passes) order.push(index);
      else {
        for (const held of [...waiting, index]) order.push(held);
        waiting = [];
      }
    }
    const rows = order.concat(waiting);
    for (const [at, index] of rows.entries()) if (isShown(first + index)) shown.push(first + at);
    first += rows.length;
    return { ...hunk, lines: rows.map((index) => hunk.lines[index] as string) };
  });
  return { hunks: reordered, shown };
}

/** `isUsual` judges the addresses of a package that the other side lacks. Without it, they do not matter. */
function judgeSide(
  side: LockSide,
  other: LockSide,
  isUsual: ((shape: string) => boolean) | null,
  verdicts: Map<number, Verdict>,
): void {
  const record = (line: LockLine, verdict: Verdict, top: LockLine | null = null): void => {
    if (verdicts.get(line.row) !== "show") verdicts.set(line.row, verdict);
    if (verdict === "show") for (const { row } of labelsOf(line, top)) verdicts.set(row, "show");
  };
  const isRoutineSum = routineGoSums(side, other);
  for (const line of side.loose)
    if (line.isChanged && hasWord(line)) record(line, isRoutineSum(line) ? "fetching" : "show");

  const [byId, byName] = [profiles(other, ({ id }) => id), profiles(other, ({ name }) => name)];
  const byRelease = profiles(other, releaseOf);
  const [ownIds, ownReleases] = [new Set(side.entries.map(({ id }) => id)), new Set(side.entries.map(releaseOf))];
  const updated = new Set([
    ...side.entries.filter((entry) => !byRelease.has(releaseOf(entry))).map(({ name }) => name),
    ...other.entries.filter((entry) => !ownIds.has(entry.id) && !ownReleases.has(releaseOf(entry))).map((e) => e.name),
  ]);
  for (const entry of side.entries) {
    const [twin, release, namesake] = [byId.get(entry.id), byRelease.get(releaseOf(entry)), byName.get(entry.name)];
    const judge = (detail: Detail): Verdict => {
      const { line, section } = detail;
      const known = twin ?? release ?? namesake;
      if (!hasWord(line) || known?.facts.has(factIn(entry, detail))) return "layout";
      if (line.text.length > LONGEST_ROUTINE_LINE) return "show";
      if (twin) return NEEDS_SECTION.test(section) && updated.has(neededBy(line)) && isAbout(detail) ? "about" : "show";
      if (line.children.length > 0 && /^[^:=]*[:=]?\s*[{[]?$/.test(line.text)) return "layout";
      if (isAbout(detail)) return "about";
      if (release) return "show";
      if (namesake) return judgeFetching(entry, detail, (shape) => namesake.shapes.has(shape), namesake.hasHash);
      return isUsual ? judgeFetching(entry, detail, isUsual, true) : "fetching";
    };
    // pnpm lists each package once more, with what it needs.
    let isShown = !twin && entry.head.parent?.key !== "snapshots";
    for (const detail of entry.details) {
      const verdict = judge(detail);
      record(detail.line, verdict, entry.head);
      isShown ||= verdict === "show";
    }
    if (isShown) for (const { row } of entry.title) verdicts.set(row, "show");
    if (isShown && entry.head.parent?.parent?.parent) record(entry.head, "show");
  }
}

const releaseOf = ({ name, version }: LockEntry): string => `${name} ${version}`;
const neededBy = ({ key }: LockLine): string => key.replace(/ .*/, "");

function isAbout({ line, section }: Detail): boolean {
  if (STEERS_INSTALL.test(line.text) && line.parent?.key !== "dependencies") return false;
  if (NEEDS_SECTION.test(section)) return !OWN_SOURCE.test(line.text) && !line.text.includes("://");
  // Composer runs an autoloaded file at every start. Dart keeps a package's address under "description".
  if (section === "autoload") return line.parent?.key !== "files";
  return ABOUT_SECTION.test(section) || (section === "description" && line.key === section);
}

/** A line of a new version is routine if it fetches that version in the way that is known already. */
function judgeFetching(
  entry: LockEntry,
  detail: Detail,
  isKnown: (shape: string) => boolean,
  hadHash: boolean,
): Verdict {
  const { text } = detail.line;
  if (BOILERPLATE.test(withPlaceholders(text, entry))) return "about";
  if (OWN_SOURCE.test(text)) return "show";
  const shapes = shapesOf(entry, text);
  if (shapes.length > 0) return shapes.map(isKnown).every(Boolean) ? "fetching" : "show";
  return hadHash && isHash(detail) ? "fetching" : "show";
}

function isHash({ line, section }: Detail): boolean {
  return HASH_SECTION.test(section) && HASH.test(line.text);
}

function withPlaceholders(text: string, { name, version }: Pick<LockEntry, "name" | "version">): string {
  const parts = { "<name>": name, "<unscoped>": posix.basename(name), "<version>": version };
  return Object.entries(parts).reduce((rest, [mark, part]) => (part ? rest.replaceAll(part, mark) : rest), text);
}

/** A line's addresses, with all that follows from the package's name and version taken out. */
function shapesOf({ name, version }: LockEntry, text: string): string[] {
  return (text.match(ADDRESS) ?? []).map((address) => {
    const origin = originOf(address);
    const path = address.slice(origin.length).replace(/(\/[0-9a-f]{2}){2}\/[0-9a-f]{60}|[0-9a-f]{32,}/g, "<hash>");
    const isPython = /\.(whl|tar\.gz)$/.test(path);
    const tidy = (part: string): string => (isPython ? part.toLowerCase().replace(/[_.]/g, "-") : part);
    const shape = withPlaceholders(tidy(path), { name: tidy(name), version: tidy(version) });
    return origin + (isPython ? shape.replace(/(?<=<version>)-[\w+-]+$/, "") : shape);
  });
}

function originOf(address: string): string {
  return address.split("/", 3).join("/");
}

function allShapes(entry: LockEntry): string[] {
  return entry.details.flatMap((detail) =>
    detail.line.text.length > LONGEST_ROUTINE_LINE || isAbout(detail) ? [] : shapesOf(entry, detail.line.text),
  );
}

/** An address is usual on a host that serves most packages, in a shape that the file had or that has been shown. */
function usualAddresses(before: LockSide, after: LockSide): (shape: string) => boolean {
  const { entries } = before.entries.length > 0 ? before : after;
  const served = new Map<string, number>();
  for (const entry of entries)
    for (const origin of new Set(allShapes(entry).map(originOf))) served.set(origin, (served.get(origin) ?? 0) + 1);
  const seen = new Set(before.entries.flatMap(allShapes));
  return (shape) => {
    const wasSeen = seen.has(shape);
    seen.add(shape);
    return wasSeen && (served.get(originOf(shape)) ?? 0) > entries.length / 2;
  };
}

interface Profile {
  facts: Set<string>;
  shapes: Set<string>;
  hasHash: boolean;
}

function profiles({ entries }: LockSide, keyOf: (entry: LockEntry) => string): Map<string, Profile> {
  const all = new Map<string, Profile>();
  for (const entry of entries) {
    const profile = all.get(keyOf(entry)) ?? { facts: new Set(), shapes: new Set(), hasHash: false };
    for (const fact of factsOf(entry)) profile.facts.add(fact);
    for (const shape of allShapes(entry)) profile.shapes.add(shape);
    profile.hasHash ||= entry.details.some(isHash);
    all.set(keyOf(entry), profile);
  }
  return all;
}

/** go.sum has a second line for each version, with the hash of its go.mod. */
function routineGoSums(side: LockSide, other: LockSide): (line: LockLine) => boolean {
  const moduleOf = ({ text }: LockLine): string => text.split(" h1:")[0] as string;
  const changed = new Set(side.loose.filter(({ isChanged }) => isChanged).map(moduleOf));
  const known = new Set(other.loose.map(moduleOf));
  return (line) =>
    moduleOf(line).endsWith("/go.mod") && !known.has(moduleOf(line)) && changed.has(moduleOf(line).slice(0, -7));
}

/** The lines above this one, up to `top`, that say what it belongs to. */
function labelsOf(line: LockLine, top: LockLine | null): LockLine[] {
  const labels: LockLine[] = [];
  for (let above = line.parent; above && above !== top; above = above.parent) {
    if (hasWord(above)) labels.push(above);
    if (above.parent || hasWord(above))
      labels.push(...above.children.slice(0, 3).filter(({ key }) => /^(identity|package|remote)$/.test(key)));
  }
  return labels;
}
