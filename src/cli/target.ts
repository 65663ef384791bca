import { basename } from "node:path";
import { gitTargetOf, readPatch, type TargetRequest } from "../engine";
import { type Options, usageError } from "./arguments";

export async function targetOf({ base, head, staged, commit, patch }: Options): Promise<TargetRequest> {
  const target = gitTargetOf({ base, head, staged, commit }, "--");
  if (patch === undefined) return target;
  const other = Object.entries({ base, staged, commit }).find(([, value]) => value !== undefined)?.[0];
  if (other) throw usageError(`--${other} and --patch cannot be used together`);
  return {
    kind: "patch",
    name: patch === "-" ? "on standard input" : basename(patch),
    bytes: await readPatch(patch === "-" ? process.stdin : patch),
  };
}
