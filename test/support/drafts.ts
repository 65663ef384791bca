// A sample text with one wrong line, and scripted voters and writers for it.
import { readFileSync } from "node:fs";
import type { AnyRequest, ApiPeerId, Report } from "../../src/engine";
import type { Behaviour, Received, Streamed } from "./vendors";
import { World } from "./world";

export const TEXT_PATH = "notes/backups.md";
export const WRONG_LINE = "Backups are kept for 7 days, which is one month.";
export const RIGHT_LINE = "Backups are kept for 30 days, which is one month.";
export const OTHER_LINE = "A restore takes about an hour.";
export const WRONG_TEXT = `# Backups\n\nThe database is copied every night.\n\n${WRONG_LINE}\n\n## Restoring\n\n${OTHER_LINE}\n`;
export const RIGHT_TEXT = WRONG_TEXT.replace(WRONG_LINE, RIGHT_LINE);
export const MEND = { quote: WRONG_LINE, replacement: RIGHT_LINE };

/** What a call asks for, read from its prompt. */
export interface Turn {
  peer: ApiPeerId;
  writes: boolean;
  path: string;
  /** The text, or the part of it that this call shows. */
  text: string;
  /** The open findings that the conversation names. */
  findings: { id: string; title: string; isOwn: boolean }[];
  call: Received;
}

export function turnOf(call: Received): Turn {
  const [system = "", subject = "", ...rest] = call.texts;
  const shown = [...rest.join("\n").matchAll(/^(F\d+) \((.*?)\): (.*)$/gm)].map(
    ([, id = "", marks = "", title = ""]) => ({
      id,
      title,
      isOwn: marks.includes("yours"),
    }),
  );
  return {
    peer: call.peer,
    writes: system.startsWith("You write"),
    path: /whose path is "(.*?)"/.exec(subject)?.[1] ?? "",
    text: /<<<BEGIN TEXT \w+>>>\n([\s\S]*)\n<<<END TEXT/.exec(subject)?.[1] ?? "",
    findings: [...new Map(shown.map((finding) => [finding.id, finding])).values()],
    call,
  };
}

const firstLine = ({ text }: Turn): string => text.trim().split("\n")[0] ?? "";

/** Gives one vote on every finding that it is shown. */
export function votes(turn: Turn, vote = "fixed", findings: object[] = []): Streamed {
  const cited = { path: turn.path, quote: firstLine(turn) };
  const cast = turn.findings.map(({ id }) => ({ finding: id, vote, reason: "I read it again.", ...cited }));
  const objects = findings.length > 0 || (vote === "uphold" && cast.length > 0);
  return {
    reply: {
      status: objects ? "NOT_READY" : "READY",
      summary: objects ? "It cannot go out yet." : "It holds together.",
      findings: findings.map((finding) => ({ path: turn.path, severity: "high", detail: "", ...finding })),
      evidence: [cited],
      votes: cast,
    },
  };
}

export const WRONG_SPAN = { title: "Seven days are not a month", detail: "The two spans differ.", quote: WRONG_LINE };

export function revises(...edits: object[]): Streamed {
  return { reply: { note: "A month has 30 days.", edits } };
}

export function leaves(turn: Turn, rest: object = {}): Streamed {
  return { reply: { note: "It is sound.", quote: firstLine(turn), ...rest } };
}

export type Part = (turn: Turn) => Behaviour | undefined | false | Promise<Behaviour | undefined | false>;

/** Unless `part` answers: claude objects to the wrong line while it is there, and any writer mends it. */
export function draftScript(part?: Part): (call: Received) => Promise<Behaviour> {
  return async (call) => {
    const turn = turnOf(call);
    const isWrong = turn.text.includes(WRONG_LINE);
    const given = await part?.(turn);
    if (given) return given;
    if (turn.writes) return isWrong ? revises(MEND) : leaves(turn);
    if (!isWrong) return votes(turn);
    return votes(turn, "uphold", turn.peer === "claude" && turn.findings.length === 0 ? [WRONG_SPAN] : []);
  };
}

export async function worldWithText(
  t: { after(release: () => unknown): void },
  part?: Part,
  { text = WRONG_TEXT as string | Buffer, peers = ["codex", "claude", "gemini"] as ApiPeerId[] } = {},
): Promise<World> {
  const world = await World.empty(t, peers);
  world.repo.write({ [TEXT_PATH]: text });
  world.vendors.scripts.all = draftScript(part);
  return world;
}

type Request = Partial<Extract<AnyRequest, { protocol: "refine" }>>;

/** In ship mode codex leads, unless the request says otherwise. */
export function refineRequest({ repo }: World, request: Request = {}): AnyRequest {
  const lead = request.mode === "circular" ? undefined : "codex";
  return { protocol: "refine", folder: repo.root, file: repo.path(TEXT_PATH), lead, ...request };
}

export async function refine(world: World, request?: Request): Promise<Report> {
  return (await (await world.engine.prepare(refineRequest(world, request))).start()).done;
}

/** The calls from this one on, as "codex writes" or "claude votes". Votes that run side by side are sorted. */
export function story({ vendors }: World, from = 0): string[] {
  const steps: string[][] = [];
  for (const { peer, writes } of vendors.calls.slice(from).map(turnOf)) {
    if (!writes && steps.at(-1)?.[0]?.endsWith("votes")) steps.at(-1)?.push(`${peer} votes`);
    else steps.push([`${peer} ${writes ? "writes" : "votes"}`]);
  }
  return steps.flatMap((step) => step.sort());
}

export function textOnDisk({ repo }: World): string {
  return readFileSync(repo.path(TEXT_PATH), "utf8");
}

export function actions({ nextSteps }: Report): string[] {
  return nextSteps.map(({ action }) => action);
}
