import { basename } from "node:path";
import { type Engine, gitTargetOf, readPatch, type TargetRequest } from "../engine";
import { type Options, usageError } from "./arguments";

function firstGiven(options: Options): string | undefined {
  return Object.entries(options).find(([, value]) => value !== undefined)?.[0];
}

/** `refs` is the command's operand: A..B, A...B or a base. */
export async function targetOf(engine: Engine, options: Options, refs?: string): Promise<TargetRequest> {
  const { base, head, staged, commit, pr, patch } = options;
  const named = firstGiven({ base, staged, commit, pr, patch });
  if (refs !== undefined && named) throw usageError(`"${refs}" and --${named} cannot be used together`);
  const target = gitTargetOf({ base: refs ?? base, head, staged, commit }, "--");
  const [other, whole] = [firstGiven({ base, head, staged, commit, pr }), firstGiven({ patch, pr })];
  if (whole && other && other !== whole) throw usageError(`--${other} and --${whole} cannot be used together`);
  if (pr !== undefined) return engine.pullRequestTarget(options.repo ?? ".", pr);
  if (patch === undefined) return target;
  return {
    kind: "patch",
    name: patch === "-" ? "on standard input" : basename(patch),
    bytes: await readPatch(patch === "-" ? process.stdin : patch),
  };
}
