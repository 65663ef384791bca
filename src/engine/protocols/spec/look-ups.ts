import { evidenceFor } from "../../evidence/items";
import { type Allowance, answerLookUp, isLookUp, MOST_ASKING_REPLIES } from "../../evidence/look-up-tools";
import { type Prompt, promptBytes } from "../../model/prompt";
import type { Evidence } from "../../model/review";
import type { Seat } from "../../model/seat";
import { addEvidence } from "../shared/add-evidence";
import type { PeerReply } from "../shared/prompts/reply";
import { evidenceSection } from "../shared/prompts/round";
import { windowBytes } from "../shared/voting/prompt-input";
import type { SpecContext } from "./context";

/** Answers an auditor's asks within its turn. */
export class TurnLookUps {
  readonly given: Evidence[] = [];
  private replies = 0;
  private readonly used: Allowance;

  constructor(
    private readonly context: SpecContext,
    seat: Seat,
    prompt: Prompt,
  ) {
    this.used = { count: 0, bytes: 0, windowBytes: windowBytes([seat]), promptBytes: promptBytes(prompt) };
  }

  /** Null if there is nothing to answer, or no answer left to give. */
  async answer(asks: PeerReply["asks"]): Promise<string | null> {
    if (asks.length === 0 || ++this.replies > MOST_ASKING_REPLIES) return null;
    const answers: string[] = [];
    for (const ask of asks)
      answers.push(`Your ask (${ask.kind}) for ${JSON.stringify(ask.target)} ${await this.lookUp(ask)}`);
    return [...answers, "Answer again, in full, with the JSON object."].join("\n\n");
  }

  private async lookUp({ kind, target }: PeerReply["asks"][number]): Promise<string> {
    const { run, lookUps } = this.context;
    if (!isLookUp(kind))
      return "was declined: only the repository is looked up. What the document leaves open is a finding.";
    const found = await answerLookUp(lookUps, { kind, target }, this.used);
    this.used.count++;
    if ("declined" in found) return `was declined: ${found.declined}.`;
    const item = evidenceFor(run.review.evidence, found, false);
    run.recordWith(() => [addEvidence(run, found, false)]);
    this.given.push(item);
    this.used.bytes += item.bytes;
    this.used.promptBytes += item.bytes;
    return `is answered.\n${evidenceSection({ item, text: found.text })}`;
  }
}
