import { basename } from "node:path";
import { readPatch, type TargetRequest } from "../engine";
import { type Options, usageError } from "./arguments";

export async function targetOf({ base, head, staged, commit, patch }: Options): Promise<TargetRequest> {
  const given = Object.entries({ base, staged, commit, patch }).filter(([, value]) => value !== undefined);
  if (given.length > 1) throw usageError(`${given.map(([name]) => `--${name}`).join(" and ")} cannot be used together`);
  if (head !== undefined && base === undefined) throw usageError("--head needs --base");

  if (patch !== undefined)
    return {
      kind: "patch",
      name: patch === "-" ? "on standard input" : basename(patch),
      bytes: await readPatch(patch === "-" ? process.stdin : patch),
    };
  if (commit !== undefined) return { kind: "commit", ref: commit };
  if (staged) return { kind: "staged" };
  return base !== undefined && head !== undefined ? { kind: "range", base, head } : { kind: "current", base };
}
