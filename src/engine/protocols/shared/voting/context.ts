import type { CheckOutcome } from "../../../evidence/checks";
import type { LookUpTools } from "../../../evidence/look-up-tools";
import type { Check } from "../../../model/review";
import type { Seat } from "../../../model/seat";
import type { Run } from "../run";
import type { PromptInput } from "./prompt-input";

/** All that rounds of votes work with. */
export interface VotingContext {
  run: Run;
  promptInput: PromptInput;
  seats: readonly Seat[];
  lookUps: LookUpTools;
  /** Adds the dismissals that are remembered of the code in the review's evidence. */
  recall?(): Promise<void>;
  runCheck(check: Check, index: number, signal: AbortSignal): Promise<CheckOutcome>;
}
