import type { CallContext } from "../../calls/run";
import type { CheckOutcome } from "../../evidence/checks";
import type { LookUps } from "../../evidence/look-ups";
import type { Seat } from "../../peers/seats";
import type { Check } from "../../review/model";
import type { Material } from "./material";

/** All that the panel works with. */
export interface PanelContext extends CallContext {
  material: Material;
  seats: readonly Seat[];
  lookUps: Pick<LookUps, "file" | "search">;
  runCheck(check: Check, index: number, signal: AbortSignal): Promise<CheckOutcome>;
}
