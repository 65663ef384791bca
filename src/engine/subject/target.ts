import { UserError } from "../base/errors";
import type { GitTarget } from "../model/subject";

export interface Refs {
  /** A ref, or two as A..B or A...B. So may `commit` be. */
  base?: string;
  head?: string;
  staged?: boolean;
  commit?: string;
}

/** `lead` is what the front end writes before an option's name. */
export function gitTargetOf({ base, head, staged, commit }: Refs, lead = ""): GitTarget {
  const given = Object.entries({ base: base ?? head, staged, commit })
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([name]) => lead + (name === "base" && base === undefined ? "head" : name));
  if (given.length > 1) throw new UserError(`${given.join(" and ")} cannot be used together. Give one.`);
  const range = rangeOf(base ?? commit ?? head);
  if (range && base !== undefined && head !== undefined)
    throw new UserError(`${base} names a head already. Leave ${lead}head out.`);
  if (range) return range;
  if (commit !== undefined) return { kind: "commit", ref: commit };
  if (staged) return { kind: "staged" };
  return head === undefined ? { kind: "current", base } : { kind: "range", base, head };
}

/** Both forms mean the commits that B has and A lacks. As in git, a side that is left out is HEAD. */
function rangeOf(written = ""): GitTarget | null {
  const [, base, head] = /^(?!:\/|\.+$)([^{]*?(?:\{[^}]*\}[^{]*?)*?)\.\.\.?(.*)$/.exec(written.trim()) ?? [];
  return base === undefined ? null : { kind: "range", base: base || "HEAD", head: head || "HEAD" };
}
