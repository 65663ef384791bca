// How far the user is with a review's findings. The panel's page gets it too, so this file holds only types.
import type { PlacedFinding } from "../../engine";

export type LivePlace = Pick<PlacedFinding, "line" | "endLine" | "gone" | "fix" | "refusal" | "fixRows">;

export interface WorkState {
  /** The id of the finding that the keys act on, and whose thread is open. */
  current: string | null;
  /** By id, for the open findings that stand in the code. */
  places: Record<string, LivePlace>;
  /** Such as "Undo the fix for F3". */
  undo: string | null;
}
