// A sample spec with one contradiction, and scripted auditors and settlers for it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ApiPeerId, Report, SpecRequest } from "../../src/engine";
import type { Behaviour, Received, Streamed } from "./vendors";
import { PROJECT, World } from "./world";

export const SPEC_PATH = "specs/uploads.md";
export const FAULTY_LINE = "A file over 10 MB is refused with status 413.";
export const MENDED_LINE = "A file over 5 MB is refused with status 413.";
export const FAULTY_SPEC = readFileSync(join(PROJECT, "examples", "uploads.spec.md"), "utf8");
export const SOUND_SPEC = FAULTY_SPEC.replace(FAULTY_LINE, MENDED_LINE);

export type TaskKind = "audit" | "verify" | "final audit" | "final check" | "self review" | "appeal" | "settle";

/** What a call of the pipeline asks for, read from its prompt. */
export interface Asked {
  task: TaskKind;
  slice: number | null;
  path: string;
  document: string;
  /** The ids of the findings to judge or settle. */
  findings: string[];
  /** How many replies this conversation has had. */
  replies: number;
  call: Received;
}

export function asked(call: Received): Asked {
  const [, subject = "", task = ""] = call.texts;
  const slice = /^Your angle, slice (\d)/m.exec(task)?.[1];
  return {
    task: /^Task: ([a-z ]+)\./.exec(task)?.[1] as TaskKind,
    slice: slice === undefined ? null : Number(slice),
    path: /under review, "(.*)":$/m.exec(subject)?.[1] ?? "",
    document: /<<<BEGIN DOCUMENT \w+>>>\n([\s\S]*)\n<<<END DOCUMENT/.exec(subject)?.[1] ?? "",
    findings: [...new Set([...task.matchAll(/^(F\d+) \(/gm)].map(([, id]) => id as string))],
    replies: (call.texts.length - 3) / 2,
    call,
  };
}

const firstLine = ({ document }: Asked): string => document.trim().split("\n")[0] ?? "";

/** Reports these findings, and gives one vote on all that it is asked about. */
export function audited(
  task: Asked,
  findings: object[] = [],
  vote = task.task === "appeal" ? "uphold" : "fixed",
): Streamed {
  const cited = { path: task.path, quote: firstLine(task) };
  const votes = task.findings.map((finding) => ({ finding, vote, reason: "I read the text as it is now.", ...cited }));
  const objects = findings.length > 0 || votes.some(() => vote === "uphold");
  return {
    reply: {
      status: objects ? "NOT_READY" : "READY",
      summary: objects ? "It cannot be built as it stands." : "Nothing to report from this angle.",
      findings: findings.map((finding) => ({ path: task.path, ...finding })),
      evidence: [cited],
      votes,
    },
  };
}

export function contradiction(overrides: object = {}): object {
  return {
    severity: "high",
    title: "The size limit is both 5 MB and 10 MB",
    detail: "Limits allows 5 MB, and Errors refuses only what is over 10 MB. A 7 MB file has no defined result.",
    quote: FAULTY_LINE,
    fix: MENDED_LINE,
    ...overrides,
  };
}

/** One disposition for every finding that it is asked about. */
export function settled({ findings }: Asked, overrides: object = {}): Streamed {
  const disposition = {
    verdict: "accept",
    reason: "Limits has the intended size.",
    edits: [{ quote: FAULTY_LINE, replacement: MENDED_LINE }],
    criterion: "Both sections name one size.",
    alsoAffects: [],
    selfReview: "No other passage names a size.",
    ...overrides,
  };
  return { reply: { dispositions: findings.map((finding) => ({ finding, ...disposition })) } };
}

export type Part = (task: Asked) => Behaviour | undefined | false | Promise<Behaviour | undefined | false>;

/** Unless `part` answers: slice 4 of the first audit reports the contradiction if it is there, and the settler mends it. */
export function pipelineScript(part?: Part): (call: Received) => Promise<Behaviour> {
  return async (call) => {
    const task = asked(call);
    const finds = task.task === "audit" && task.slice === 4 && task.document.includes(FAULTY_LINE);
    return (
      (await part?.(task)) || (task.task === "settle" ? settled(task) : audited(task, finds ? [contradiction()] : []))
    );
  };
}

/** By default codex audits, and claude settles. */
export async function worldWithSpec(
  t: { after(release: () => unknown): void },
  text: string | Buffer = FAULTY_SPEC,
  part?: Part,
  peers?: readonly ApiPeerId[],
): Promise<World> {
  const world = await World.empty(t, peers);
  world.repo.commit({ [SPEC_PATH]: text });
  world.vendors.scripts.all = pipelineScript(part);
  return world;
}

export function specRequest({ repo }: World, request: Partial<SpecRequest> = {}): SpecRequest {
  return { protocol: "spec", folder: repo.root, file: repo.path(SPEC_PATH), ...request };
}

export async function reviewSpec(world: World, request: Partial<SpecRequest> = {}): Promise<Report> {
  return (await (await world.engine.prepare(specRequest(world, request))).start()).done;
}

/** A gap in another section than the contradiction, with the edit that fills it. */
export const GAP_LINE = "A refused upload leaves the old avatar in place.";
export const GAP_EDIT = { quote: GAP_LINE, replacement: `${GAP_LINE}\n- An empty file is refused.` };

export function gap(overrides: object = {}): object {
  const detail = "Nothing says what an upload of zero bytes does.";
  return { severity: "medium", title: "Empty uploads are not covered", detail, quote: GAP_LINE, ...overrides };
}

export const REJECTION = { verdict: "reject", reason: "The proxy enforces the other limit.", edits: [] };

/** For each kind of task, what answers it. A number after the kind narrows it to that slice. */
export function parts(byTask: Partial<Record<TaskKind | `${TaskKind} ${number}`, Part>>): Part {
  return (task) => (byTask[`${task.task} ${task.slice ?? 0}`] ?? byTask[task.task])?.(task);
}

export function raises(...findings: object[]): Part {
  return (task) => audited(task, findings);
}

export function votes(vote: string): Part {
  return (task) => audited(task, [], vote);
}

export function settles(overrides: object): Part {
  return (task) => settled(task, overrides);
}

/** A scripted reply with some of its fields changed. */
export function amended({ reply }: Streamed, fields: object): Streamed {
  return { reply: { ...(reply as object), ...fields } };
}

export function callsFor({ vendors }: World, task: TaskKind): Asked[] {
  return vendors.calls.map(asked).filter((call) => call.task === task);
}

export function outcome({ verdict, pipeline }: Report): string {
  return `${verdict} ${pipeline?.status}`;
}

export function findingStatusesIn({ findings }: Report): string[] {
  return findings.map(({ id, fate }) => `${id} ${fate}`).sort();
}

export function specOnDisk({ repo }: World): string {
  return readFileSync(repo.path(SPEC_PATH), "utf8");
}
