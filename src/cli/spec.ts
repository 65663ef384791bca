import type { Engine } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { printReport } from "./output";
import { commonRequest, runRequested } from "./run";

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
  return printReport(await engine.settle(id, [{ finding, verdict: "accept", reason, edits }]), format);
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
