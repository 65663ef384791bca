// What goes wrong at a vendor. Each spoils a reply that would have approved, so that counting it shows.
import type { Behaviour } from "../support/vendors";

export const INVENTED = "const invented = neverWritten();";

export const MISHAPS = {
  "401": () => ({ status: 401 }),
  "429": () => ({ status: 429 }),
  "500": () => ({ status: 500 }),
  prose: (reply) => ({ reply: `READY! As asked: ${JSON.stringify(reply)}` }),
  "half of the JSON": (reply) => ({ reply: JSON.stringify(reply).slice(0, -9) }),
  "broken frames": (reply) => ({ reply, breakOff: { frames: "data: {<html>\u0000\n\n" } }),
  hang: (reply) => ({ reply, breakOff: "hang" }),
  dropped: (reply) => ({ reply, breakOff: "drop" }),
  "closed early": (reply) => ({ reply, breakOff: "close" }),
  "cut off": (reply) => ({ reply, ending: "cut_off" }),
  refusal: (reply) => ({ reply, ending: "refusal" }),
  "another model": (reply) => ({ reply, model: "another-model" }),
  "invented quotes": (reply) => ({
    reply: JSON.stringify(reply, (field, value) => (field === "quote" ? INVENTED : value)),
  }),
  /** The user cancels while this call hangs. */
  cancel: (reply) => ({ reply, breakOff: "hang" }),
} satisfies Record<string, (reply: object) => Behaviour>;

export type Mishap = keyof typeof MISHAPS;

export function isTurnedAway(move: string): boolean {
  return ["401", "429", "500"].includes(move);
}
