// Which secrets a change surely adds. Masking is generous; this judgement is not.
import { sha256 } from "../../base/bytes";
import type { AddedSecret, FileDiff } from "../../model/subject";
import { rowsOf } from "../file-diff";
import { isSecretFile } from "../file-kinds";
import { holdsExamples } from "./file-roles";
import { MASK, withPlainMasks } from "./mask";
import type { ScannedFile } from "./mask-file";
import type { ScannedText } from "./masker";
import type { SecretSpan } from "./span";
import { KnownValues } from "./traces";

/** It holds examples, as a manual does. */
const DOC_COMMENT = /^\s*(\* |\/\*\*|\/\/[/!]|>>> )/;

/** One change to one file. A series of patches, like a range of commits, can have several for a path. */
export interface Step {
  scan: ScannedFile;
  /** Null if its lines are never shown. */
  masked(): FileDiff | null;
  commit: string | undefined;
}

/** A line with secrets, or the lines of a private key. */
export interface Sighting {
  step: Step;
  kind: string;
  /** Among the lines of the new side. */
  index: number;
  values: string[];
}

function sureSpans({ spans }: ScannedText, path: string): SecretSpan[] {
  const isExample = holdsExamples(path);
  return spans
    .filter(({ evidence }) => evidence === "issued" || (evidence === "plain" && !isExample))
    .sort((a, b) => a.start - b.start);
}

const newRows = (diff: FileDiff) => diff.hunks.flatMap(rowsOf).filter((row) => row.marker !== "-");

function sightingsIn(step: Step): Sighting[] {
  const { diff, after } = step.scan;
  const spans = sureSpans(after, diff.path);
  if (spans.length === 0) return [];
  const rows = newRows(diff);
  const sightings: Sighting[] = [];
  let [index, lastIndex] = [0, -2];
  let lineEnd = after.text.indexOf("\n");
  for (const { start, end, kind, evidence } of spans) {
    for (; lineEnd !== -1 && lineEnd < start; lineEnd = after.text.indexOf("\n", lineEnd + 1)) index++;
    const row = rows[index];
    if (row?.marker !== "+" || (evidence !== "issued" && DOC_COMMENT.test(row.text))) continue;
    const last = sightings.at(-1);
    const continues = index === lastIndex || (index === lastIndex + 1 && kind === "private key" && last?.kind === kind);
    if (last && continues) last.values.push(after.text.slice(start, end));
    else sightings.push({ step, kind, index, values: [after.text.slice(start, end)] });
    lastIndex = index;
  }
  return sightings;
}

/** The secrets on added lines that were not there before the first step. The old sides of `atBase` were there too. */
export function newSecrets(steps: readonly Step[], atBase: readonly Step[] = []): Sighting[] {
  const sightings = steps.flatMap(sightingsIn);
  if (sightings.length === 0) return [];
  const known = new KnownValues(sightings.flatMap(({ values }) => values));
  const older = new Set<string>();
  const brought = new Set<string>();
  const at = (path: string, value: string): string => `${path}\0${value}`;
  for (const [index, { scan }] of [...atBase, ...steps].entries()) {
    const { path, oldPath } = scan.diff;
    const held = known.foundIn(scan.before.text);
    for (const value of held) {
      if (brought.has(at(oldPath ?? path, value))) brought.add(at(path, value));
      // A secret that moves out of a secret file is new to the place where it lands.
      else older.add(isSecretFile(oldPath ?? path) ? at(path, value) : value);
    }
    if (index < atBase.length) continue;
    for (const value of known.foundIn(scan.after.text)) if (!held.has(value)) brought.add(at(path, value));
  }
  return sightings.flatMap((sighting) => {
    const { path } = sighting.step.scan.diff;
    const values = [...new Set(sighting.values)].filter((value) => !older.has(value) && !older.has(at(path, value)));
    return values.length === 0 ? [] : [{ ...sighting, values }];
  });
}

/** Of the commits' secrets, those that the change as a whole does not show, each where it first came in. */
export function onlyInHistory(past: readonly Sighting[], present: readonly Sighting[]): Sighting[] {
  const seen = new Set(present.flatMap(({ values }) => values));
  return past.filter(({ values }) => {
    const isNew = values.some((value) => !seen.has(value));
    for (const value of values) seen.add(value);
    return isNew;
  });
}

export function describeSecrets(sightings: readonly Sighting[]): AddedSecret[] {
  const shown = new Map(
    [...new Set(sightings.map(({ step }) => step))].map((step) => {
      const masked = step.masked();
      return [step, { rows: newRows(masked ?? step.scan.diff), isShown: masked !== null }];
    }),
  );
  const secrets = sightings.map(({ step, kind, index, values }) => {
    const { rows, isShown } = shown.get(step) ?? {};
    const { newLine = 1, text = "" } = rows?.[index] ?? {};
    const secret = { kind, path: step.scan.diff.path, line: newLine, quote: isShown ? text.trim() : MASK };
    return { ...secret, tag: sha256(values.join("\n")), ...(step.commit !== undefined && { commit: step.commit }) };
  });
  return withShortTags(secrets);
}

/** A tag is cut to four digits, or to eight where four do not tell two values on like lines apart. */
function withShortTags(secrets: AddedSecret[]): AddedSecret[] {
  const keyOf = ({ path, quote, tag }: AddedSecret): string => `${path}\0${withPlainMasks(quote)}\0${tag.slice(0, 4)}`;
  const tags = new Map<string, Set<string>>();
  for (const secret of secrets) tags.set(keyOf(secret), (tags.get(keyOf(secret)) ?? new Set<string>()).add(secret.tag));
  return secrets.map((secret) => ({
    ...secret,
    tag: secret.tag.slice(0, tags.get(keyOf(secret))?.size === 1 ? 4 : 8),
  }));
}
