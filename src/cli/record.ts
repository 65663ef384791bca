import {
  type Choice,
  count,
  type Engine,
  oneLine,
  type PeerListing,
  renderReviewers,
  renderSpending,
  renderStats,
  retirementWarning,
  UserError,
} from "../engine";
import type { Invocation } from "./arguments";
import { plainFormat, print } from "./output";
import { askDollars, isInteractive } from "./questions";

export async function mark(
  engine: Engine,
  { operands: [id = "", finding = "", kind = ""], options }: Invocation,
): Promise<number> {
  await engine.mark(id, finding, kind, options.reason);
  print(`${oneLine(finding.toUpperCase())} is marked.\n`);
  return 0;
}

export async function stats(engine: Engine, { options, format }: Invocation): Promise<number> {
  print(renderStats(await engine.stats(options.repo), plainFormat(format)));
  return 0;
}

export async function spend(engine: Engine, { format }: Invocation): Promise<number> {
  print(renderSpending(engine.spending(), plainFormat(format)));
  return 0;
}

export async function ledger(engine: Engine, { options }: Invocation): Promise<number> {
  const { file, added, updated } = await engine.exportLedger(options.repo ?? ".", options.file);
  print(`${oneLine(file)}: ${count(added, "row")} added, ${updated} updated.\n`);
  return 0;
}

export async function reviewers(engine: Engine, { options: { choose }, format }: Invocation): Promise<number> {
  const all = await engine.reviewers();
  if (choose === undefined) {
    print(renderReviewers(all, plainFormat(format)));
    const presets = all.presets.map(({ name }) => `--choose ${name}, `).join("");
    if (format === "text")
      print(
        `\nChoose with ${presets}${presets && "or "}a list such as --choose codex,claude=claude-opus-5-5. Add one with cross-review add-reviewer.\n`,
      );
    return 0;
  }

  const chosen =
    all.presets.find(({ name }) => name === choose.toLowerCase())?.reviewers ??
    choose.split(",").map((item) => reviewerNamed(item, all.reviewers, all.problems));
  const choices: Choice[] = [];
  for (const reviewer of chosen) {
    const { peer, model, rates, subscription } = reviewer;
    if (reviewer.retiresAt) process.stderr.write(`${oneLine(`${model} ${retirementWarning(reviewer)}.`)}\n`);
    choices.push({ peer, model, ...(rates === null && !subscription && { rates: await askRates(engine, model) }) });
  }
  await engine.saveReviewers(choices);
  await printPanel(engine);
  return 0;
}

export async function printPanel(engine: Engine): Promise<void> {
  const panel = (await engine.panel()).map(({ peer, model }) =>
    peer.endsWith(`:${model}`) ? peer : `${peer} (${model})`,
  );
  print(`${oneLine(`The panel is now ${panel.join(", ")}.`)}\n`);
}

function reviewerNamed(item: string, available: PeerListing[], problems: string[]): PeerListing {
  const [peer = "", model] = item.split("=").map((part) => part.trim());
  const ofPeer = available.filter((reviewer) => reviewer.peer === peer.toLowerCase());
  const [first] = ofPeer;
  // An agent CLI does not list its models.
  const found =
    model === undefined
      ? first
      : first?.kind === "cli"
        ? { ...first, model }
        : ofPeer.find((reviewer) => reviewer.model === model);
  if (found) return found;
  const why = problems.find((problem) => problem.startsWith(`${peer.toLowerCase().split(":")[0]} `));
  throw new UserError(
    `"${item.trim()}" is not available${why ? `: ${why}` : "."} See what is with cross-review reviewers.`,
  );
}

async function askRates(engine: Engine, model: string): Promise<{ input: number; output: number }> {
  if (!isInteractive(engine))
    throw new UserError(
      `${model} has no known price. Choose it in a terminal, which asks for one, or set its rates in config.json.`,
    );
  const askRate = (what: string): Promise<number> =>
    askDollars(`${oneLine(`${model} has no known price. US dollars per million ${what} tokens:`)} `);
  return { input: await askRate("input"), output: await askRate("output") };
}
