// The files in which other tools keep a team's rules, and what each of them covers.

import * as z from "zod";
import type { ReviewRule } from "../../model/subject";
import { inAnyFolder } from "./coverage";
import { frontMatterOf } from "./front-matter";
import { parseYaml } from "./yaml";

type Rules = Pick<ReviewRule, "text" | "globs">[];

export interface Format {
  /** Its first group, if any, is the folder that the file covers. */
  name: RegExp;
  /** Null if the text is not of this format. */
  read(text: string): Promise<Rules | null>;
}

const whole = async (text: string): Promise<Rules> => [{ text }];

/** Those that are written for reviews come first, and so are the last to be left out for their size. */
export const FORMATS: Format[] = [
  // In lower case, review.md is a page of a manual or an agent's command.
  { name: /^(.*\/)?REVIEW\.[mM][dD]$|^[Rr]eview\.[mM][dD]$/, read: whole },
  { name: /^(.*\/)?\.cursor\/bugbot\.md$/i, read: whole },
  { name: /^\.coderabbit\.ya?ml$/i, read: codeRabbitRules },
  { name: /^(.*\/)?\.github\/instructions\/.*\.instructions\.md$/i, read: copilotRules },
  { name: /^(.*\/)?\.cursor\/rules\/.+\.mdc?$/i, read: cursorRules },
  {
    name: /^\.github\/(?:copilot-instructions|agents|claude)\.md$|^(.*\/)?(?:agents|claude|gemini)\.md$/i,
    read: whole,
  },
];

/** A rule with neither globs nor alwaysApply is one that a person or an agent calls up, and covers no file. */
async function cursorRules(text: string): Promise<Rules> {
  const { body, list } = frontMatterOf(text);
  if (/^true$/i.test(String(await list("alwaysApply")))) return [{ text: body }];
  return forGlobs(body, await list("globs"));
}

async function copilotRules(text: string): Promise<Rules> {
  const { body, list } = frontMatterOf(text);
  return (await list("excludeAgent")).includes("code-review") ? [] : forGlobs(body, await list("applyTo"));
}

function forGlobs(text: string, globs: string[]): Rules {
  return globs.length === 0 ? [] : [{ text, globs: globs.map(inAnyFolder) }];
}

const pathInstruction = z.object({ path: z.string().trim().nullish(), instructions: z.string().trim().nullish() });
const codeRabbitFile = z
  .object({ reviews: z.object({ path_instructions: z.array(pathInstruction).nullish() }).nullish() })
  .nullable();

async function codeRabbitRules(text: string): Promise<Rules | null> {
  const { success, data } = codeRabbitFile.safeParse(await parseYaml(text));
  if (!success) return null;
  return (data?.reviews?.path_instructions ?? []).flatMap(({ path, instructions }) =>
    path && instructions ? { text: instructions, globs: [path] } : [],
  );
}
