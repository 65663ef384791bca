import { isInvalidReply } from "../model/problem";
import type { Message } from "../model/prompt";
import { findTurn } from "../model/queries";
import { withoutProse } from "../protocols/shared/prompts/prose";
import { correctionMessage } from "../protocols/shared/prompts/vote";
import type { TurnOutcome, TurnRequest } from "../protocols/shared/run";
import { callPeer } from "./call";
import type { CallContext } from "./writer";

/** The one loop in which a peer answers, has its asks answered and is corrected. */
export async function takeTurn(context: CallContext, turn: TurnRequest): Promise<TurnOutcome> {
  const { run } = context;
  const { key, seat, isFinal } = turn;
  if (findTurn(run.review, key)?.ended !== false)
    run.record({ type: "turns_opened", turns: [{ key, message: null, briefMessage: null, told: [] }] });
  // Resuming a turn that ended on a reply which cannot be counted buys one more correction.
  let corrections = isFinal ? 0 : 1 + (findTurn(run.review, key)?.endings.filter(isInvalidReply).length ?? 0);
  const exchange: Message[] = [];
  for (let stage = 0; ; ) {
    const opening = turn.prompt();
    const prompt = { ...opening, messages: [...opening.messages, ...exchange] };
    const answer = await callPeer(context, { key: { ...key, stage }, seat, prompt, refusesBlank: isFinal });
    if ("problem" in answer) {
      if (answer.problem.kind === "refusal" && turn.soften?.()) continue;
      return { failure: answer.problem, flaws: [] };
    }
    const reaction = await turn.read(withoutProse(answer.text, prompt.messages), stage++);
    if ("flaws" in reaction && (reaction.flaws.length === 0 || corrections-- === 0))
      return { failure: null, ...reaction };
    exchange.push(
      { role: "assistant", text: answer.text.trim() || "(no text)" },
      { role: "user", text: "flaws" in reaction ? correctionMessage(reaction.flaws) : reaction.answer },
    );
  }
}
