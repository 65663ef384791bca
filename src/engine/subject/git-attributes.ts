import { nullIfUserError } from "../base/errors";
import type { Comparison } from "./comparison";
import type { Repository } from "./git";

const NAMES = ["filter", "encoding", "working-tree-encoding"] as const;

export type Attributes = Partial<Record<(typeof NAMES)[number], string>>;

/** What .gitattributes says of how each file is stored. */
export async function readAttributes(
  repository: Repository,
  paths: string[],
  at: Comparison["to"] = "worktree",
): Promise<Map<string, Attributes>> {
  const attributes = new Map<string, Attributes>();
  if (paths.length === 0) return attributes;
  const input = paths.map((path) => `${path}\0`).join("");
  const ask = (...flags: string[]) =>
    repository.fields(["check-attr", "-z", "--stdin", ...flags, ...NAMES], input).catch(nullIfUserError);
  // Git before 2.40 knows only the attributes that are checked out.
  const own = at === "worktree" ? null : await ask(at === "index" ? "--cached" : `--source=${at.commit}`);
  const fields = own ?? (await ask()) ?? [];
  for (let next = 0; next < fields.length; next += 3) {
    const [path = "", name = "", value = ""] = fields.slice(next, next + 3);
    if (!/^(unspecified|unset|set)$/.test(value)) attributes.set(path, { ...attributes.get(path), [name]: value });
  }
  return attributes;
}
