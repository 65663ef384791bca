// What a panel finds on real changes, beside a lone agent. Any model can play the reviewers, the agent and the judge,
// through files. Give each role a fresh context, and the reviewers nothing but their prompts.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { columns, messageOf } from "../../src/engine";
import { CLI } from "../../test/support/world";
import { readCases } from "./cases";
import { askJudge, readJudgment, resultOf } from "./judge";
import { askLoneAgent } from "./lone";
import { reviewCase } from "./panel";
import { scoreTable } from "./score";

const USAGE = `Usage: npm run bench:quality -- STEP --cases FILE --clones FOLDER --work FOLDER [--only 1,2,3]
  panel RUN [--cli FILE]   review each case, and wait for the seats' reply files
  lone                     write the lone agent's prompts
  judge RUN...             write the judge's prompts
  score RUN...             print the figures`;

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { cases: text, clones: text, work: text, only: text, cli: text },
  });
  const [step, ...runs] = positionals;
  const pathOf = (typed: string | undefined): string => {
    if (typed === undefined) throw new Error(USAGE);
    return resolve(process.env.INIT_CWD ?? ".", typed);
  };
  const work = pathOf(values.work);
  const cases = readCases(pathOf(values.cases), pathOf(values.clones), values.only?.split(",").map(Number) ?? null);
  mkdirSync(work, { recursive: true });

  const [run] = runs;
  if (step === "lone") {
    for (const one of cases) askLoneAgent(work, one);
    console.log(`Answer each ID.prompt.txt in ${resolve(work, "lone")} with an ID.reply.txt.`);
  } else if (run === undefined) {
    throw new Error(USAGE);
  } else if (step === "panel") {
    console.log(`Answer each N.prompt.txt below ${resolve(work, "runs", run)} with an N.reply.txt, as it comes.`);
    await Promise.all(cases.map((one) => reviewCase(work, run, pathOf(values.cli ?? CLI), one)));
  } else if (step === "judge") {
    for (const one of cases) askJudge(work, runs, one);
    console.log(`Answer each ID.prompt.txt in ${resolve(work, "judge", runs.join("+"))} with an ID.reply.txt.`);
  } else if (step === "score") {
    const judged = cases.map((one) => ({
      ...readJudgment(work, runs, one),
      results: new Map(runs.map((name) => [name, resultOf(work, name, one)])),
    }));
    console.log(columns(scoreTable(judged, runs)).join("\n"));
  } else {
    throw new Error(USAGE);
  }
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
