// What a file's name says of it.
import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const SUFFIX = /(^|[-_.])(design|spec|specification|requirements|plan|tasks)$/;
/** Of two candidates, the earlier is the parent. */
const PARENT_SUFFIXES = ["spec", "specification", "design", "requirements", ""];

function parts(name: string): { slug: string; suffix: string } {
  const stem = name.toLowerCase().replace(/\.(md|markdown|mdx|txt)$/, "");
  return { slug: stem.replace(SUFFIX, ""), suffix: SUFFIX.exec(stem)?.[2] ?? "" };
}

export function kindOf(file: string): DocumentKind {
  const { suffix } = parts(basename(file));
  const isInPlans = basename(dirname(file)).toLowerCase() === "plans";
  return suffix === "plan" || suffix === "tasks" || (suffix === "" && isInPlans) ? "plan" : "spec";
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The spec with a plan's name, beside it or in the specs folder beside its plans folder. A link is never followed. */
export function parentOf(plan: string): string | null {
  const folder = dirname(plan);
  const siblings = basename(folder).toLowerCase() === "plans" ? entriesOf(dirname(folder)) : [];
  const specs = siblings.filter((path) => basename(path).toLowerCase() === "specs" && lstatSync(path).isDirectory());
  const { slug } = parts(basename(plan));
  const candidates = [folder, ...specs]
    .flatMap(entriesOf)
    .filter((file) => /\.(md|markdown|mdx)$/i.test(file) && parts(basename(file)).slug === slug)
    .filter((file) => file !== plan && kindOf(file) === "spec" && lstatSync(file).isFile());
  return (
    PARENT_SUFFIXES.flatMap((suffix) => candidates.filter((file) => parts(basename(file)).suffix === suffix))[0] ?? null
  );
}

export const DOCUMENT_KINDS = ["spec", "plan"] as const;

export type DocumentKind = (typeof DOCUMENT_KINDS)[number];
