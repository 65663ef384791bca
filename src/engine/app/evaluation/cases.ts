// A folder of cases: NAME.patch, and beside it NAME.json with the places of its defects.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { decodeText } from "../../base/bytes";
import { codeOf, UserError } from "../../base/errors";
import type { FileDiff } from "../../model/subject";
import { parseSettingsFile } from "../../settings/json-file";
import { readValue } from "../../settings/values";
import { capturePatch } from "../../subject/capture-patch";
import { rowsOf } from "../../subject/file-diff";
import { LIMITS } from "../../subject/limits";
import { readLimited } from "../../subject/read-limited";

const MOST_CASES = 1000;

const place = z.strictObject({ path: z.string().min(1), line: z.int().min(1), endLine: z.int().min(1).optional() });
const LABEL = {
  schema: z.strictObject({
    defects: z.array(z.strictObject({ places: z.array(place).min(1), note: z.string().optional() })),
    task: z.string().optional(),
    source: z.string().optional(),
  }),
  expected: '{ "defects": [{ "places": [{ "path": "src/a.ts", "line": 12 }] }] }, with no defects for a clean case',
  // So that an error names the field, and does not print the start of the file.
  hidden: true,
};

export type Place = z.output<typeof place>;
export type Label = z.output<typeof LABEL.schema>;

export interface Case extends Label {
  name: string;
  patch: Buffer;
}

export async function diffsOf(name: string, patch: Buffer): Promise<FileDiff[]> {
  const { files } = await capturePatch(
    name,
    patch,
    { root: null, target: { kind: "patch", name }, paths: [], prefix: "" },
    { exclude: [] },
  );
  return files.flatMap(({ diff }) => diff ?? []);
}

/** No peer could be credited with a defect that is said to lie where the patch shows nothing. */
async function requirePlacesShown({ name, patch, defects }: Case): Promise<void> {
  const diffs = await diffsOf(name, patch);
  for (const { path, line, endLine = line } of defects.flatMap(({ places }) => places)) {
    const rows = diffs.filter((file) => file.path === path).flatMap(({ hunks }) => hunks.flatMap(rowsOf));
    if (!rows.some(({ newLine }) => line <= newLine && newLine <= endLine))
      throw new UserError(`${name}.json names ${path}:${line}, which its patch does not show. Correct it.`);
  }
}

export async function readCases(folder: string): Promise<Case[]> {
  let files: string[];
  try {
    files = readdirSync(folder).sort();
  } catch (error) {
    throw new UserError(
      `${folder} cannot be read (${codeOf(error)}). Name a folder of cases, or build one from the repository's history.`,
    );
  }
  const patches = files.filter((file) => /\.(patch|diff)$/i.test(file));
  if (patches.length === 0)
    throw new UserError(`${folder} holds no .patch file. Build cases from the repository's history (--from-history).`);
  if (patches.length > MOST_CASES) throw new UserError(`${folder} holds more than ${MOST_CASES} cases. Use fewer.`);
  const cases: Case[] = [];
  for (const file of patches) {
    const name = file.replace(/\.\w+$/, "");
    const labelFile = files.find((other) => other.toLowerCase() === `${name}.json`.toLowerCase());
    // A missing label must not pass for a clean case.
    if (labelFile === undefined)
      throw new UserError(`${file} has no ${name}.json. For a clean case, write { "defects": [] } into it.`);
    const text = decodeText(await readLimited(labelFile, join(folder, labelFile), LIMITS.attachmentBytes));
    const label = readValue(LABEL, parseSettingsFile(labelFile, text), labelFile);
    const one = { name, ...label, patch: await readLimited(file, join(folder, file), LIMITS.changeBytes) };
    await requirePlacesShown(one);
    cases.push(one);
  }
  return cases;
}
