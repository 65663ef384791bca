import { basename } from "node:path";
import { gitTargetOf, readPatch, type TargetRequest } from "../engine";
import { type Options, usageError } from "./arguments";

/** `refs` is the command's operand: A..B, A...B or a base. */
export async function targetOf(options: Options, refs?: string): Promise<TargetRequest> {
  const { base, head, staged, commit, patch } = options;
  const named = Object.entries({ base, staged, commit, patch }).find(([, value]) => value !== undefined)?.[0];
  if (refs !== undefined && named) throw usageError(`"${refs}" and --${named} cannot be used together`);
  const target = gitTargetOf({ base: refs ?? base, head, staged, commit }, "--");
  if (patch === undefined) return target;
  const other = Object.entries({ base, head, staged, commit }).find(([, value]) => value !== undefined)?.[0];
  if (other) throw usageError(`--${other} and --patch cannot be used together`);
  return {
    kind: "patch",
    name: patch === "-" ? "on standard input" : basename(patch),
    bytes: await readPatch(patch === "-" ? process.stdin : patch),
  };
}
