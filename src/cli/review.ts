import type { Engine } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { commonRequest, runRequest, runRequested, runToEnd } from "./run";
import { targetOf } from "./target";

export const diff = (engine: Engine, invocation: Invocation): Promise<number> => review(engine, invocation, "panel");
export const opinion = (engine: Engine, invocation: Invocation): Promise<number> =>
  review(engine, invocation, "opinion");

async function review(engine: Engine, invocation: Invocation, protocol: "panel" | "opinion"): Promise<number> {
  const { options } = invocation;
  const request = {
    ...(await commonRequest(options)),
    protocol,
    target: await targetOf(engine, options, invocation.operands[0]),
    paths: options.path,
    spec: options.spec,
    checks: options.check,
    noChecks: options["no-checks"],
    allowEmpty: options["allow-empty"],
  };
  return runRequested(engine, request, invocation);
}

export async function resume(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [id = ""],
    options,
  } = invocation;
  const request = { ...(await runRequest(options)), takeChanges: options["take-changes"] };
  const prepared = await engine.prepareResume(id, request);
  if (options.write && engine.report(id).target.kind !== "document")
    throw usageError("--write is for the review of a document");
  return runToEnd(engine, prepared, invocation);
}

export async function answer(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [id = "", ask, text],
    options,
  } = invocation;
  const request = await runRequest(options);
  const attachments = [
    ...(text === undefined ? [] : [{ name: "answer", bytes: Buffer.from(text) }]),
    ...(request.attachments ?? []),
  ];
  if (attachments.length === 0) throw usageError("answer needs a text, or --attach");
  return runToEnd(engine, await engine.prepareResume(id, { ...request, ask, attachments }), invocation);
}

export async function reply(engine: Engine, invocation: Invocation): Promise<number> {
  const {
    operands: [id = "", finding = "", text = ""],
    options,
  } = invocation;
  const request = { ...(await runRequest(options)), replies: [{ finding, text }] };
  return runToEnd(engine, await engine.prepareResume(id, request), invocation);
}
