import {
  builtSentence,
  count,
  type Engine,
  oneLine,
  renderEvaluation,
  toJson,
  UserError,
  usualCostLabel,
} from "../engine";
import { type Invocation, limitOf, usageError } from "./arguments";
import { EXIT, plainFormat, print } from "./output";
import { askFirstQuestions, isInteractive } from "./questions";
import { commonRequest } from "./run";

export async function evaluate(
  engine: Engine,
  { operands: [folder = ""], options, format: named }: Invocation,
): Promise<number> {
  const format = plainFormat(named);
  if (options["from-history"]) {
    if (options["dry-run"]) throw usageError("--from-history calls no reviewer, and does not take --dry-run");
    const built = await engine.buildCases(options.repo ?? ".", folder, limitOf(options, 20));
    print(
      format === "json"
        ? toJson(built)
        : `${oneLine(`${builtSentence(built, folder)} Read them, delete those that mislead, and run cross-review eval ${folder}`)}\n`,
    );
    return 0;
  }
  if (options.limit !== undefined)
    throw usageError("--limit counts the fixes of --from-history. Every case in the folder is run");
  const evaluation = await engine.prepareEvaluation(folder, await commonRequest(options));
  const { first, plan } = evaluation;
  if (first.plan.cannotStart !== null) throw new UserError(first.plan.cannotStart);
  const outlook = `${count(plan.cases, "case")}, ${plan.faulty} with a defect. Their first rounds should cost about ${usualCostLabel(plan)}.\n`;
  if (options["dry-run"]) {
    print(format === "json" ? toJson(plan) : outlook);
    return 0;
  }
  process.stderr.write(outlook);
  const answeredUsd = isInteractive(engine) ? await askFirstQuestions(engine, first) : null;
  const stopper = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopper.abort());
  const onCase = (name: string, index: number): boolean =>
    process.stderr.write(`${index + 1} of ${plan.cases}: ${oneLine(name)}\n`);
  const result = await evaluation.run({ answeredUsd, signal: stopper.signal, onCase });
  print(renderEvaluation(result, format));
  return result.stopped === null ? 0 : EXIT.undecided;
}
