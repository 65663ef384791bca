import { UserError } from "../base/errors";
import type { GitTarget } from "../model/subject";

export interface Refs {
  base?: string;
  head?: string;
  staged?: boolean;
  commit?: string;
}

/** `lead` is what the front end writes before an option's name. */
export function gitTargetOf({ base, head, staged, commit }: Refs, lead = ""): GitTarget {
  const given = Object.entries({ base, staged, commit }).filter(([, value]) => value !== undefined && value !== false);
  if (given.length > 1)
    throw new UserError(`${given.map(([name]) => lead + name).join(" and ")} cannot be used together. Give one.`);
  if (head !== undefined && base === undefined) throw new UserError(`${lead}head needs ${lead}base. Give both.`);
  if (commit !== undefined) return { kind: "commit", ref: commit };
  if (staged) return { kind: "staged" };
  return base !== undefined && head !== undefined ? { kind: "range", base, head } : { kind: "current", base };
}
