import { relative } from "node:path";
import { diffOf, type Engine, oneLine, plain, toJson } from "../engine";
import type { Invocation } from "./arguments";
import { plainFormat, print } from "./output";

/** Without the user's own words it only proposes some. */
export async function makeRule(engine: Engine, { operands, options, format }: Invocation): Promise<number> {
  const [id = "", finding = "", text] = operands;
  const isJson = plainFormat(format) === "json";
  const draft = engine.draftRule(id, finding);
  const rule = { paths: options.path ?? draft.paths, text: text ?? draft.text };
  const written = text !== undefined && !options["dry-run"];
  const { file, before, after } = await (written ? engine.makeRule : engine.ruleRevision)(id, finding, rule);
  const next = written
    ? "Commit it. The rule holds once it is on the default branch."
    : `Nothing was written. To add a rule, word it: cross-review rule ${id} ${finding} TEXT [--path GLOB]`;
  if (isJson) print(toJson({ file, ...rule, written }));
  else print(`${plain(diffOf(relative(".", file), before, after))}\n\n${oneLine(next)}\n`);
  return 0;
}
