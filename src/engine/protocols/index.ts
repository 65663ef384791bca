import type { Decision, Review, Stop } from "../review/model";
import { decideOpinion } from "./opinion/gate";
import { runOpinion } from "./opinion/opinion";
import type { PanelContext } from "./panel/context";
import { decide } from "./panel/gate";
import { runPanel } from "./panel/panel";

interface Protocol {
  run(context: PanelContext): Promise<Stop | null>;
  /** Pure. */
  decide(review: Review): Decision;
}

export const PROTOCOLS: Record<Review["protocol"], Protocol> = {
  panel: { run: runPanel, decide },
  opinion: { run: runOpinion, decide: decideOpinion },
};
