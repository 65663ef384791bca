// A folder of cases. NAME.json has the places of the defects, and names a commit or has NAME.patch beside it.
import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import * as z from "zod";
import { decodeText, splitLines } from "../../base/bytes";
import { fileProblem, nullIfUserError, UserError } from "../../base/errors";
import type { FileDiff, GitTarget } from "../../model/subject";
import { parseSettingsFile } from "../../settings/json-file";
import { readValue } from "../../settings/values";
import type { TargetRequest } from "../../subject/capture";
import { capturePatch } from "../../subject/capture-patch";
import { findCommit } from "../../subject/comparison";
import { rowsOf } from "../../subject/file-diff";
import type { Repository } from "../../subject/git";
import { LIMITS } from "../../subject/limits";
import { readLimited } from "../../subject/read-limited";

const MOST_CASES = 1000;

/** From the root, and from 1 in the new file, with `endLine` included. Removed code is at the line that follows it. */
const place = z.strictObject({ path: z.string().min(1), line: z.int().min(1), endLine: z.int().min(1).optional() });
/** A branch would move on, and come to hold the fix. */
const hash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{7,64}$/);
const LABEL = {
  schema: z.strictObject({
    commit: hash.optional(),
    base: hash.optional(),
    // A finding at any one of its places finds a defect. Peers see no `note` or `source`.
    defects: z.array(z.strictObject({ places: z.array(place).min(1), note: z.string().optional() })),
    task: z.string().optional(),
    source: z.string().optional(),
  }),
  expected:
    '{ "defects": [{ "places": [{ "path": "src/a.ts", "line": 12 }] }] }, with no defects for a clean case, and a hash in any "commit" or "base"',
  // So that an error names the field, and does not print the start of the file.
  hidden: true,
};

export type Place = z.output<typeof place>;
export type Label = z.output<typeof LABEL.schema>;

export interface Case extends Label {
  name: string;
  target: TargetRequest;
}

export function targetOfCommit({ commit, base }: { commit: string; base?: string }): GitTarget {
  return base === undefined ? { kind: "commit", ref: commit } : { kind: "range", base, head: commit };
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

/** The case's name could give its answer away, and so stays out of the patch's. */
async function patchCase(name: string, label: Label, patch: Buffer): Promise<Case> {
  if (label.commit !== undefined || label.base !== undefined)
    throw new UserError(`${name}.json names a commit, and has a patch too. Keep one of them.`);
  const diffs = await diffsOf(name, patch);
  // No peer could be credited with a defect that is said to lie where the patch shows nothing.
  for (const { path, line, endLine = line } of label.defects.flatMap(({ places }) => places)) {
    const rows = diffs.filter((file) => file.path === path).flatMap(({ hunks }) => hunks.flatMap(rowsOf));
    if (!rows.some(({ newLine }) => line <= newLine && newLine <= endLine))
      throw new UserError(`${name}.json names ${path}:${line}, which its patch does not show. Correct it.`);
  }
  return { name, ...label, target: { kind: "patch", name: "of a case", bytes: patch } };
}

/** Its defect may lie in any file of that commit, since peers can look them up. */
async function commitCase(name: string, label: Label, repository: Repository): Promise<Case> {
  const whole = async (ref: string): Promise<string> => {
    const found = await findCommit(repository, ref);
    if (found !== null) return found;
    throw new UserError(
      `${name}.json names the commit ${ref}, which ${repository.root} lacks. Fetch it, or name its repository with --repo.`,
    );
  };
  const [commit, base] = [await whole(label.commit ?? ""), label.base && (await whole(label.base))];
  for (const { path, line, endLine = line } of label.defects.flatMap(({ places }) => places)) {
    const bytes = await repository.bytes(["cat-file", "blob", `${commit}:${path}`]).catch(nullIfUserError);
    // Code that was removed from a file's end has the line after the last.
    const isThere = bytes !== null && line <= Math.min(endLine, splitLines(decodeText(bytes)).length + 1);
    if (!isThere || posix.normalize(path) !== path)
      throw new UserError(`${name}.json names ${path}:${line}, which its commit does not have. Correct it.`);
  }
  return { name, ...label, target: targetOfCommit({ commit, base }) };
}

/** `repository` is opened only if a case is a commit. */
export async function readCases(folder: string, repository: () => Promise<Repository>): Promise<Case[]> {
  let files: string[];
  try {
    files = readdirSync(folder).sort();
  } catch (error) {
    throw new UserError(
      `${folder} cannot be read (${fileProblem(error)}). Name a folder of cases, or build one from the repository's history.`,
    );
  }
  const nameOf = (file: string): string => file.replace(/\.\w+$/, "");
  const textOf = async (file: string): Promise<string> =>
    decodeText(await readLimited(file, join(folder, file), LIMITS.attachmentBytes));
  const labelIn = (file: string, text: string): Label => readValue(LABEL, parseSettingsFile(file, text), file);
  const isPatch = (file: string): boolean => /\.(patch|diff)$/i.test(file);
  const patched = new Set(files.filter(isPatch).map((file) => nameOf(file).toLowerCase()));
  const isLoneLabel = (file: string): boolean => /\.json$/i.test(file) && !patched.has(nameOf(file).toLowerCase());
  const candidates = files.filter((file) => isPatch(file) || isLoneLabel(file));
  if (candidates.length > MOST_CASES) throw new UserError(`${folder} holds more than ${MOST_CASES} cases. Use fewer.`);

  const cases: Case[] = [];
  let opened: Repository | undefined;
  for (const file of candidates) {
    const name = nameOf(file);
    if (isPatch(file)) {
      const labelFile = files.find((other) => other.toLowerCase() === `${name}.json`.toLowerCase());
      // A missing label must not pass for a clean case.
      if (labelFile === undefined)
        throw new UserError(`${file} has no ${name}.json. For a clean case, write { "defects": [] } into it.`);
      const label = labelIn(labelFile, await textOf(labelFile));
      cases.push(await patchCase(name, label, await readLimited(file, join(folder, file), LIMITS.changeBytes)));
      continue;
    }
    // Other JSON may be a saved result, or the label of a patch that was deleted.
    const text = (await textOf(file).catch(nullIfUserError)) ?? "";
    if (!/"commit"\s*:/i.test(text)) continue;
    const label = labelIn(file, text);
    opened ??= await repository();
    cases.push(await commitCase(name, label, opened));
  }
  if (cases.length === 0)
    throw new UserError(
      `${folder} holds no .patch file, and no .json file that names a commit. Build cases from the repository's history (--from-history).`,
    );
  return cases;
}
