import { join } from "node:path";
import { type Engine, plain, renderSetupPlan, toJson } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { plainFormat, print } from "./output";
import { agrees, isInteractive, say } from "./questions";

/** Shows what would change. It is written with --write, or once a person at the terminal agrees. */
export async function setUpAgent(
  engine: Engine,
  { operands: [agent = ""], options, format }: Invocation,
): Promise<number> {
  if (options.hook && (options["no-hook"] || options.undo))
    throw usageError("--hook goes with neither --no-hook nor --undo");
  if (options.write && options["dry-run"]) throw usageError("Give --write or --dry-run, and not both");
  const isJson = plainFormat(format) === "json";
  const plan = engine.planAgentSetup({
    ...{ agent, undo: options.undo, hook: options["no-hook"] ? false : options.hook },
    ...{ packageDir: join(__dirname, ".."), env: process.env },
  });
  const hasSteps = plan.steps.length > 0;
  if (!isJson) print(plain(renderSetupPlan(plan)));
  const asks = isInteractive(engine) && !options["dry-run"] && !isJson;
  const written = hasSteps && (options.write === true || (asks && (await agrees("Write this?").catch(() => false))));
  if (written) plan.write();
  if (isJson) print(toJson({ agent: plan.agent, steps: plan.steps, notes: plan.notes, written }));
  if (written) say(`Written. Restart ${plan.agent} for it to take effect.`);
  else
    say(hasSteps ? `Nothing was written.${asks ? "" : " Pass --write to write it."}` : "There is nothing to change.");
  return 0;
}
