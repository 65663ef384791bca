import { callPeer } from "../../calls/call";
import type { CallContext } from "../../calls/run";
import type { Prompt } from "../../peers/peer";
import type { Problem } from "../../peers/problem";
import type { Seat } from "../../peers/seats";
import { correctionMessage } from "../../prompts/panel";
import type { CheckedReply, Turn, TurnKey } from "../../review/model";
import { findTurn } from "../../review/queries";
import { type CheckContext, checkReply } from "./check";

export interface TurnPlan extends Pick<CheckContext, "quotes" | "isInShard"> {
  key: TurnKey;
  seat: Seat;
  prompt: Prompt;
}

/** A peer answers, and is corrected once if its status does not follow from its reply. */
export async function takeTurn(context: CallContext, plan: TurnPlan): Promise<void> {
  const problem = await converse(context, plan);
  context.run.record({ type: "turn_ended", turn: plan.key, problem });
}

async function converse(context: CallContext, plan: TurnPlan): Promise<Problem | null> {
  const { run } = context;
  const { key, seat } = plan;
  const turn = (): Turn => findTurn(run.review, key) as Turn;
  // Resuming a turn that ended on a reply which cannot be counted buys one more correction.
  const corrections =
    1 + turn().endings.filter((ending) => ending?.kind === "unreadable" || ending?.kind === "unsupported").length;

  let { prompt } = plan;
  for (let stage = 0; ; stage++) {
    const answer = await callPeer(context, { key: { ...key, stage }, seat, prompt });
    if ("problem" in answer) return answer.problem;
    if (turn().replies[stage] === undefined)
      run.record(checkReply(answer.text, { ...plan, review: run.review, turn: key, stage }));

    const reply = turn().replies[stage] as CheckedReply;
    if (reply.flaws.length === 0) return null;
    if (stage >= corrections) return problemOfFlawed(reply);
    const exchange = [
      { role: "assistant", text: answer.text.trim() || "(no text)" },
      { role: "user", text: correctionMessage(reply.flaws) },
    ] as const;
    prompt = { ...prompt, messages: [...prompt.messages, ...exchange] };
  }
}

/** An objection or an ask stands as it is, flawed or not. */
function problemOfFlawed({ status, flaws }: CheckedReply): Problem | null {
  if (status === null) return { kind: "unreadable", message: `gave an unreadable reply (${flaws[0]})` };
  return status === "READY"
    ? { kind: "unsupported", message: "said ready, but its reply does not bear that out" }
    : null;
}
