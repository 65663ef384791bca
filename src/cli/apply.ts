import { relative } from "node:path";
import { diffOf, type Engine, plain, type Revision, UserError } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { print } from "./output";
import { say } from "./questions";

export async function apply(engine: Engine, { operands: [id = "", finding], options }: Invocation): Promise<number> {
  if ((finding === undefined) === !options.all) throw usageError("apply needs either a FINDING or --all");
  const isDry = options["dry-run"];
  if (finding !== undefined) {
    printDiff(await (isDry ? engine.fixRevision(id, finding) : engine.applyFix(id, finding)));
    return 0;
  }
  const { revisions, leftOut } = await (isDry ? engine.allFixes(id) : engine.applyAllFixes(id));
  for (const revision of revisions) printDiff(revision);
  for (const left of leftOut) say(`${left.finding} is left out: ${left.why}.`);
  if (revisions.length === 0) throw new UserError("No fix of this review applies. Nothing was changed.");
  return 0;
}

function printDiff({ file, before, after }: Revision): void {
  print(`${plain(diffOf(relative(".", file), before, after))}\n`);
}
