// The form in which a spec's state and its own events are stored.

import * as z from "zod";
import { STORED_PARTS, storedAs } from "../../model/stored";
import type { StoredForm } from "../shared/protocol";
import type { SpecEvent, SpecState } from "./state";

const { text, texts, number, flag, maybeText, eventOf, snapshot } = STORED_PARTS;

const stage = z.enum(["1a", "1b", "2a", "2b", "3a", "3b", "3c"]);
const profile = z.enum(["patch", "feature", "greenfield"]);
const mode = z.enum(["thorough", "fast"]);
const edits = z.array(z.object({ quote: text, replacement: text }));
const original = z.object({ snapshot: text, document: text, parent: maybeText });
const pending = z.array(z.object({ finding: text, edits }));
const step = z.object({
  ...{ stage, kind: z.enum(["audit", "self_review", "settle", "appeal", "auto_settle"]), snapshot: text, ended: flag },
  route: z.object({ scope: z.enum(["broad", "narrow"]), slices: z.array(number), reasons: texts }).nullable(),
});
const settlements = z.array(
  z.object({
    ...{ finding: text, by: text, stage, round: number, reason: text, edits },
    ...{ verdict: z.enum(["accept", "reject", "ask", "answer"]), question: text.optional(), options: texts.optional() },
    ...{ criterion: text, selfReview: text, alsoAffects: z.array(number).nullable(), editedSections: texts },
    ...{ findingSection: maybeText, snapshot: text, lapsed: flag },
  }),
);

export const STORED_SPEC: StoredForm = {
  stateField: "pipeline",
  state: storedAs<SpecState>()(() =>
    z.object({
      ...{ kind: z.enum(["spec", "plan"]), profile: profile.nullable(), mode, settler: maybeText, original, pending },
      ...{ steps: z.array(step), settlements, takenInAfter: number.nullable(), wantsNoParent: flag.optional() },
      suggestion: z.object({ profile, mode, reason: text, rules: texts }),
      slices: z.array(z.object({ number, concern: text, definition: text, sections: texts })),
    }),
  ),
  events: storedAs<SpecEvent>()(() =>
    z.discriminatedUnion("type", [
      eventOf("step_opened", { step }),
      eventOf("step_ended", {}),
      eventOf("acceptance_undone", {}),
      eventOf("findings_settled", { settlements }),
      eventOf("draft_changed", { snapshots: z.array(snapshot), original, pending, lapsed: texts, takenIn: flag }),
    ]),
  ),
};
