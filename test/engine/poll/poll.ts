// A toy protocol: each peer says yes or no to a question, and all must say yes.
import * as z from "zod";
import { sha256 } from "../../../src/engine/base/bytes";
import { NO_POLICY } from "../../../src/engine/model/policy";
import { invalidReply } from "../../../src/engine/model/problem";
import type { Prompt } from "../../../src/engine/model/prompt";
import { currentSnapshot } from "../../../src/engine/model/queries";
import type { Review } from "../../../src/engine/model/review";
import type { Seat } from "../../../src/engine/model/seat";
import type { Protocol, Work } from "../../../src/engine/protocols/shared/protocol";
import { type CommonRequest, readChoices, termsOf } from "../../../src/engine/protocols/shared/request";
import type { Seating } from "../../../src/engine/protocols/shared/sources";

const ANSWERED = z.object({ type: z.literal("poll_answered"), peer: z.string(), yes: z.boolean() });
type Answered = z.infer<typeof ANSWERED>;

const answersOf = ({ state }: Review) => state as Record<string, boolean | undefined>;

function pollWork(seating: Seating, seats: Seat[], question: string): Work<Answered> {
  const schema = {
    type: "object",
    properties: { yes: { type: "boolean" } },
    required: ["yes"],
    additionalProperties: false,
  };
  const prompt: Prompt = { system: "Answer yes or no.", messages: [{ role: "user", text: question }], schema };
  return {
    ...{ seating, seats, promptInput: question },
    plan: async (_review, price) => ({
      ...price(seats.map((seat) => ({ seat, prompt }))),
      cannotStart: seating.whyNoPanel(seats),
      prompts: [prompt],
    }),
    async play(run) {
      for (const seat of seats.filter(({ peer }) => answersOf(run.review)[peer] === undefined)) {
        const key = { snapshot: currentSnapshot(run.review).id, round: 1, peer: seat.peer, shard: 0 };
        const read = (reply: string) => {
          const [, yes] = /"yes": ?(true|false)/.exec(reply) ?? [];
          if (yes) run.record({ type: "poll_answered", peer: seat.peer, yes: yes === "true" });
          return { flaws: yes ? [] : ['Give "yes".'] };
        };
        const { failure, flaws } = await run.turn({ key, seat, prompt: () => prompt, read });
        run.record({ type: "turn_ended", turn: key, problem: failure ?? invalidReply(flaws) });
      }
      return null;
    },
  };
}

export const POLL: Protocol<CommonRequest, Answered> = {
  id: "poll",
  subjects: ["patch"],
  stored: { state: z.record(z.string(), z.boolean()), events: ANSWERED },
  async open(request, sources) {
    const seating = await sources.seating();
    const { chosen, author, task } = readChoices(request, seating.settings);
    const id = sha256(task ?? "");
    return {
      ...pollWork(seating, seating.panel(chosen, NO_POLICY), task ?? ""),
      ...{ maxRounds: 1, evidence: [], superseded: [], storedAnswer: null },
      start: {
        subject: { root: null, target: { kind: "patch", name: "poll" }, paths: [], prefix: "" },
        terms: termsOf(seating.settings, { author, focus: null, policy: NO_POLICY }),
        snapshot: {
          id,
          blob: "",
          scope: "a poll",
          branch: null,
          base: null,
          manifest: [],
          shards: 1,
          maskedSecrets: 0,
        },
        ...{ state: {}, thread: null, continues: [], fingerprint: id, findings: [], asks: [], checks: [] },
      },
    };
  },
  reopen: async (review, { seating }, { history }) =>
    pollWork(
      seating,
      review.seats.map(({ peer }) => seating.seat(peer, NO_POLICY)),
      history.blob(currentSnapshot(review).blob),
    ),
  isStale: async () => false,
  reduce: (review, event) =>
    event.type === "poll_answered" ? { state: { ...answersOf(review), [event.peer]: event.yes } } : null,
  decide(review) {
    const answers = review.seats.map(({ peer }) => answersOf(review)[peer]);
    const verdict = answers.includes(false)
      ? "changes_requested"
      : answers.includes(undefined)
        ? "undecided"
        : "approved";
    return { verdict, reasons: [], nextSteps: [] };
  },
  position(review, peer) {
    const answer = answersOf(review)[peer];
    return { status: answer === undefined ? "ABSENT" : answer ? "READY" : "NOT_READY", problem: null, replies: [] };
  },
  describe: (review) => ({ label: `${Object.values(answersOf(review)).filter(Boolean).length} for it` }),
};
