// The form in which the state of a text's review and its own events are stored.

import * as z from "zod";
import { STORED_PARTS, storedAs } from "../../model/stored";
import type { StoredForm } from "../shared/protocol";
import type { RefineEvent, RefineState } from "./state";

const { text, texts, number, flag, maybeText, eventOf, snapshot, findings, replyStatus, problem, decision, citation } =
  STORED_PARTS;

const job = z.object({ id: text, kind: text });
const submission = z.object({
  ...{ mode: z.enum(["vote", "ship", "review", "circular"]), lead: maybeText, callerStatus: replyStatus },
  ...{ claimsWork: flag, spareRounds: number, job: job.nullable() },
});
const due = z.enum(["vote", "revise"]);
const voter = z.object({
  ...{ peer: text, status: text, problem, said: replyStatus.nullable(), replies: texts, summary: text, flaws: texts },
  ...{ citations: z.array(citation), findings: texts, asked: texts },
});
const round = z.object({
  ...{ snapshot: text, startedAt: number, lastTurn: number, calls: z.array(number), callerStatus: replyStatus },
  ...{ decision, peers: z.array(voter) },
});
const edits = z.array(z.object({ quote: text, replacement: text }));
const judgment = z.object({
  ...{ ask: text, judge: text, round: number, satisfied: flag, rationale: text, shadow: flag },
  confidence: z.enum(["verified", "inferred", "unknown"]),
});
const effect = z.enum(["waive", "reopen", "answer"]);
/** A review begins with none. */
const list = z.array(z.unknown());

export const STORED_REFINE: StoredForm = {
  name: "draft",
  stateField: "drafting",
  state: storedAs<RefineState>()(() =>
    submission.extend({
      ...{ petitioner: maybeText, original: z.object({ document: text, snapshot: text }).nullable(), due },
      since: z.object({ rounds: number, revisions: number, accepted: number }),
      ...{ rounds: list, revisions: list, jobs: list, judgments: list, rulings: list, notes: list },
    }),
  ),
  events: storedAs<RefineEvent>()(() =>
    z.discriminatedUnion("type", [
      eventOf("text_submitted", { submission, focus: maybeText }),
      eventOf("text_replaced", { snapshot, findings }),
      eventOf("job_refused", { job }),
      eventOf("text_revised", {
        revision: z.object({ by: text, round: number, snapshot: text, brief: texts, note: text, edits }),
      }),
      eventOf("text_accepted", { document: text }),
      eventOf("acceptance_undone", {}),
      eventOf("round_ended", { round, next: due }),
      eventOf("ask_judged", { judgment }),
      eventOf("ask_ruled", { ruling: z.object({ ask: text, label: text, effect, note: text, round: number }) }),
      eventOf("note_added", { note: z.object({ kind: text, by: text, text, facts: z.record(text, text) }) }),
      eventOf("review_closed", {
        closure: z.object({ outcome: z.enum(["approved", "abandoned", "exhausted"]), reason: text }),
      }),
    ]),
  ),
};
