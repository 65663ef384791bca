import { type Engine, goesOnAfterAnswer } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { printReport } from "./output";
import { answer as answerAsk } from "./review";
import { commonRequest, runRequest, runRequested, runToEnd } from "./run";

export async function spec(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [file = ""],
    options,
  } = invocation;
  const { kind, profile, mode, settler } = options;
  if (options["no-parent"] && options.parent !== undefined)
    throw usageError("--parent and --no-parent cannot be used together");
  const parent = options["no-parent"] ? null : options.parent;
  const request = {
    ...(await commonRequest(options)),
    protocol: "spec" as const,
    file,
    kind,
    parent,
    profile,
    mode,
    settler,
  };
  return runRequested(engine, request, invocation);
}

export async function accept(
  engine: Engine,
  { operands: [id = "", finding = ""], options, format }: Invocation,
): Promise<number> {
  const { quote: quotes, with: replacements = [], reason, suggested } = options;
  if ((quotes?.length ?? 0) !== replacements.length) throw usageError("Each --quote needs one --with");
  if (suggested && quotes) throw usageError("--suggested and --quote cannot be used together");
  const edits = suggested
    ? "suggested"
    : quotes?.map((quote, index) => ({ quote, replacement: replacements[index] ?? "" }));
  return printReport(engine, await engine.settle(id, [{ finding, verdict: "accept", reason, edits }]), format);
}

export async function ask(
  engine: Engine,
  { operands: [id = "", finding = "", question], format }: Invocation,
): Promise<number> {
  return printReport(engine, await engine.settle(id, [{ finding, verdict: "ask", question }]), format);
}

export function answerAskOrQuestion(engine: Engine, invocation: Invocation): Promise<number> {
  if (engine.report(invocation.operands[0] ?? "").pipeline) return answerQuestion(engine, invocation);
  if (invocation.options.write) throw usageError("answer takes --write only for a spec's question");
  return answerAsk(engine, invocation);
}

async function answerQuestion(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [id = "", finding = "", answer],
    options,
  } = invocation;
  if (answer === undefined || options.attach) throw usageError("A spec's question is answered in words");
  const report = await engine.settle(id, [{ finding, verdict: "answer", answer }]);
  if (!goesOnAfterAnswer(report) && !options.write) return printReport(engine, report, invocation.format);
  return runToEnd(engine, await engine.prepareResume(id, await runRequest(options)), invocation);
}

export async function refine(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [file = ""],
    options,
  } = invocation;
  const request = {
    ...(await commonRequest(options)),
    protocol: "refine" as const,
    file,
    mode: options.mode,
    lead: options.lead,
  };
  return runRequested(engine, request, invocation);
}
