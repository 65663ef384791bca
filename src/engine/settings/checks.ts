import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import * as z from "zod";
import { withLowerKeys } from "./json-file";
import type { ValueKind } from "./values";

const text = z.string().trim().min(1);
const entry = z.strictObject({
  repository: text.transform((path) => path.replace(/^~(?=$|[\\/])/, homedir())).refine(isAbsolute),
  /** Run only if a file that matches this is in the change. */
  path: text.optional(),
  command: text,
  /** Run in reviews that an agent asks for, too. */
  agents: z.boolean().optional(),
});

export type ListedCheck = z.output<typeof entry>;

export const CHECKS: ValueKind<ListedCheck[]> = {
  schema: z.array(z.preprocess(withLowerKeys, entry)),
  expected: 'a list of { "repository": an absolute path, "command": …, and optionally "path" and "agents" }',
  hidden: true,
};

export function isForRepository({ repository }: ListedCheck, root: string): boolean {
  try {
    return relative(realpathSync.native(repository), realpathSync.native(root)) === "";
  } catch {
    // Listed for a folder that is not on this machine.
    return false;
  }
}
