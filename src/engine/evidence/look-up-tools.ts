// The look-ups that a peer can ask for, and how many it gets.

import { formatBytes } from "../base/format";
import type { Declined, Found } from "./items";
import type { LookUps } from "./look-ups";

/** For one peer on one shard or slice. */
export const MOST_LOOK_UPS = 12;
/** In one turn. Each costs a call. */
export const MOST_ASKING_REPLIES = 3;
const MOST_LOOKED_UP_BYTES = 200_000;
/** The rest of a window is kept for votes and corrections. */
const WINDOW_SHARE = 0.9;

const KINDS = ["file", "definition", "uses", "search", "pattern"] as const;

export type LookUpTools = Pick<LookUps, (typeof KINDS)[number]>;

export function isLookUp(kind: string): kind is keyof LookUpTools {
  return KINDS.some((known) => known === kind);
}

export interface Allowance {
  /** How many look-ups the peer has had, and their bytes. */
  count: number;
  bytes: number;
  windowBytes: number;
  /** Of its prompt as it stands, with the answers that it is still to get. */
  promptBytes: number;
}

export function roomForLookUps({ bytes, windowBytes, promptBytes }: Omit<Allowance, "count">): number {
  return Math.max(0, Math.min(MOST_LOOKED_UP_BYTES - bytes, windowBytes * WINDOW_SHARE - promptBytes));
}

export async function answerLookUp(
  tools: LookUpTools,
  { kind, target }: { kind: keyof LookUpTools; target: string },
  used: Allowance,
): Promise<Found | Declined> {
  if (used.count >= MOST_LOOK_UPS)
    return { declined: `you have had your ${MOST_LOOK_UPS} look-ups. Decide on what you have` };
  const found = await tools[kind](target);
  const room = roomForLookUps(used);
  return "declined" in found || Buffer.byteLength(found.text) <= room
    ? found
    : { declined: `only ${formatBytes(room)} of room is left for look-ups. Ask for fewer lines` };
}
