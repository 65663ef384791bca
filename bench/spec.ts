// The calls and prompt bytes of a spec's review with one auditor and one settler, before any cache. The fix is one line,
// and is verified at once. Real models add calls for look-ups and corrections.
import assert from "node:assert/strict";
import type { SpecRequest } from "../src/engine";
import {
  GAP_EDIT,
  gap,
  type Part,
  parts,
  raises,
  reviewSpec,
  SOUND_SPEC,
  settles,
  worldWithSpec,
} from "../test/support/specs";
import type { Figure, Scope } from "./measure";

const rule = (n: number): string => `Requirement ${n} says what the service does with a request of kind ${n}.\n`;
const section = (n: number): string =>
  `\n## Part ${n}\n\n${Array.from({ length: 14 }, (_, at) => rule(n * 14 + at)).join("")}`;
/** About 20 KB. */
const SPEC = SOUND_SPEC + Array.from({ length: 20 }, (_, n) => section(n)).join("");

const fixOf = (severity: string): Part =>
  parts({ "audit 2": raises(gap({ severity })), settle: settles({ edits: [GAP_EDIT] }) });
const CASES = {
  "Clean spec": undefined,
  "One-section fix of a gap": fixOf("medium"),
  "One-section fix of a blocker": fixOf("high"),
};
const SETUPS: Record<string, Partial<SpecRequest>> = {
  thorough: {},
  "fast (patch)": { mode: "fast", profile: "patch" },
};

export async function specFigures(scope: Scope): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, part] of Object.entries(CASES)) {
    for (const [setup, request] of Object.entries(SETUPS)) {
      const world = await worldWithSpec(scope, SPEC, part);
      const { pipeline } = await reviewSpec(world, request);
      assert.equal(pipeline?.status, part ? "edits_to_accept" : "ready_for_implementation");
      const { calls } = world.vendors;
      const bytes = calls.reduce((sum, { prompt }) => sum + Buffer.byteLength(prompt), 0);
      figures.push({ name: `${name}, ${setup}`, measured: `${calls.length} calls, ${Math.round(bytes / 1000)} KB` });
    }
  }
  return figures;
}
