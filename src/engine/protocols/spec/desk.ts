import { addEvidence } from "../../calls/add-evidence";
import type { Reply } from "../../prompts/reply";
import { evidenceSection } from "../../prompts/round";
import type { Evidence, TurnKey } from "../../review/model";
import { windowBytes } from "../panel/material";
import type { SpecContext } from "./context";

/** For each slice of each audit. */
const MOST_LOOK_UPS = 12;
const MOST_ASKING_REPLIES = 3;
const MOST_LOOKED_UP_BYTES = 200_000;

/** Answers one turn's asks from the repository, as far as its limits and the peer's window allow. */
export class Desk {
  readonly given: Evidence[] = [];
  private replies = 0;
  private lookUps = 0;
  private room: number;

  constructor(
    private readonly context: SpecContext,
    { peer }: TurnKey,
    usedBytes: number,
  ) {
    const window = windowBytes(context.seats.filter((seat) => seat.peer === peer));
    this.room = Math.min(MOST_LOOKED_UP_BYTES, window * 0.9 - usedBytes);
  }

  /** Null if there is nothing to answer, or no answer left to give. */
  async answer(asks: Reply["asks"]): Promise<string | null> {
    if (asks.length === 0 || ++this.replies > MOST_ASKING_REPLIES) return null;
    const answers: string[] = [];
    for (const ask of asks)
      answers.push(`Your ask (${ask.kind}) for ${JSON.stringify(ask.target)} ${await this.lookUp(ask)}`);
    return [...answers, "Answer again, in full, with the JSON object."].join("\n\n");
  }

  private async lookUp({ kind, target }: Reply["asks"][number]): Promise<string> {
    const { run, lookUps } = this.context;
    if (kind !== "file" && kind !== "search")
      return "was declined: only files and searches are looked up. What the document leaves open is a finding.";
    if (++this.lookUps > MOST_LOOK_UPS) return `was declined: you have had your ${MOST_LOOK_UPS} look-ups.`;
    const found = await lookUps[kind](target);
    if ("declined" in found) return `was declined: ${found.declined}.`;
    if (Buffer.byteLength(found.text) > this.room) return "was declined: there is no room for it. Ask for fewer lines.";
    const added = run.store.transaction(() => {
      const event = addEvidence(run, found, false);
      run.record(event);
      return event;
    });
    this.given.push(added.evidence);
    this.room -= added.evidence.bytes;
    return `is answered.\n${evidenceSection({ item: added.evidence, text: found.text })}`;
  }
}
