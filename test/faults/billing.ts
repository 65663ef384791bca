// The servers' own count of what a review costs.
import { type ApiPeerId, PEERS } from "../../src/engine";
import type { Behaviour, Received } from "../support/vendors";

/** One peer for each wire protocol. */
export const PANEL: ApiPeerId[] = ["codex", "claude", "gemini", "deepseek"];

const OUTPUT_TOKENS = 1000;
const MICROS_A_TOKEN = { input: 1, output: 2 };

export const TARIFF_ENV: Record<string, string> = Object.fromEntries([
  ["CROSS_REVIEW_MAX_OUTPUT_TOKENS", String(OUTPUT_TOKENS)],
  ["CROSS_REVIEW_MAX_DAILY_COST_USD", "1000"],
  ...PANEL.flatMap((peer) => [
    [`CROSS_REVIEW_${PEERS[peer].variablePart}_INPUT_USD_PER_MILLION`, String(MICROS_A_TOKEN.input)],
    [`CROSS_REVIEW_${PEERS[peer].variablePart}_OUTPUT_USD_PER_MILLION`, String(MICROS_A_TOKEN.output)],
  ]),
]);

export const micros = (usd: number): number => Math.round(usd * 1e6);

export class Bill {
  micros = 0;

  /** A request that is taken costs the most that it could, however its reply ends: a token a byte, and all of the output. */
  charge({ prompt }: Received, behaviour: Behaviour): Behaviour {
    if ("status" in behaviour) return behaviour;
    const tokens = { input: Buffer.byteLength(prompt), output: OUTPUT_TOKENS };
    this.micros += tokens.input * MICROS_A_TOKEN.input + tokens.output * MICROS_A_TOKEN.output;
    return { ...behaviour, tokens };
  }
}
