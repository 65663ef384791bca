// A starter's arguments as a request for a round.
import { randomUUID } from "node:crypto";
import { type StartedRound, startRound } from "../../engine";
import type { Context } from "./context";
import { type Args, type loop, type round, SIX_PEERS } from "./schemas";

const SPARE_ROUNDS = 2;

export type RoundArgs = Args<typeof round>;
export type LoopArgs = Args<typeof loop> & { session_id?: string };

export async function start(
  context: Context,
  args: RoundArgs | LoopArgs,
  jobKind: string | null,
): Promise<StartedRound> {
  const looping = "mode" in args ? args : null;
  const byPerson = args.caller === "operator";
  const lead = (byPerson && looping?.lead_peer) || null;
  const efforts = Object.entries(args.reasoning_effort_overrides ?? {});
  const started = await startRound(context, {
    ...{
      session: args.session_id,
      by: args.caller,
      task: args.task,
      focus: args.review_focus,
      evidence: args.evidence,
    },
    draft: "mode" in args ? (args.initial_draft?.trim() ? args.initial_draft : undefined) : args.draft,
    isLoop: looping !== null,
    mode: looping?.mode ?? "vote",
    lead,
    preferredLead: byPerson ? "codex" : null,
    callerStatus: "mode" in args ? "READY" : args.caller_status,
    spareRounds: looping?.allow_auto_extension ? SPARE_ROUNDS : 0,
    maxRounds: looping?.max_rounds,
    untilStopped: looping?.until_stopped ?? false,
    maxCostUsd: looping?.max_cost_usd,
    efforts: Object.fromEntries(efforts.map(([peer, effort]) => [peer, effort === "ultra" ? "max" : effort])),
    job: jobKind === null ? null : { id: randomUUID(), kind: jobKind },
  });
  const ignored = [
    new Set(args.peers).size < SIX_PEERS.length && "peers is ignored: the user chooses the reviewers.",
    looping?.lead_peer && !lead && "lead_peer is ignored: the lead is drawn at random.",
  ].filter((notice) => typeof notice === "string");
  return { ...started, notices: [...ignored, ...started.notices] };
}
