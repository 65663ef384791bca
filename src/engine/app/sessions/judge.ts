// Other peers' word on whether a text gives what a peer asked for. It never closes the ask for its asker's vote.

import { UserError } from "../../base/errors";
import { quotesIn } from "../../evidence/quotes";
import type { PeerId } from "../../model/catalog";
import { currentSnapshot, lastRound } from "../../model/queries";
import type { Ask } from "../../model/review";
import { seatFor } from "../../peers/seats";
import { judgePrompt, parseJudgment } from "../../protocols/refine/prompts";
import { withoutAuthor } from "../../protocols/refine/roles";
import { JUDGING, type Judgment, type RefineEvent } from "../../protocols/refine/state";
import { refineStateOf, roomFor } from "../../protocols/refine/versions";
import { allOrCancel } from "../../protocols/shared/run";
import { callPeer } from "../../runner/call";
import type { ReviewWriter } from "../../runner/writer";
import { ceilingsInForce } from "../../settings/ceilings";
import { Masker } from "../../subject/secrets/masker";
import type { Services } from "../host";
import { directoryUnder, type ServerTerms } from "./terms";

export interface Judging {
  judges: PeerId[];
  draft: string;
  focus?: string;
  asks: string[];
  /** Records the judgments, and changes nothing. */
  shadow: boolean;
  /** How many judges, the asker's vendor aside, must all be sure. */
  quorum: number;
  signal: AbortSignal;
  terms: ServerTerms;
}

export interface Judged {
  ask: string;
  /** "own" if too few judges are left without the asker's vendor. */
  outcome: "answered" | "unanswered" | "own" | "failed";
  judgments: Judgment[];
  problems: string[];
}

export async function judgeAsks(services: Services, id: string, judging: Judging): Promise<Judged[]> {
  const [directory, network] = await Promise.all([directoryUnder(services, judging.terms), services.network()]);
  const { settings } = directory;
  const { terms, seats: seated } = services.store.load(id);
  const ceilings = ceilingsInForce(settings, { policy: terms.policy });
  if (ceilings === null)
    throw new UserError("No cost ceiling is set, so nothing was sent. Set CROSS_REVIEW_MAX_SESSION_COST_USD.");
  if (settings.sessions.expectsStubs)
    throw new UserError("The stub setting is on, and judges cost money. Turn it off.");
  const panel = settings.panel ?? directory.byDefault();
  const seats = withoutAuthor(
    [...new Set(judging.judges)]
      .filter((peer) => panel.includes(peer))
      .map((peer) => seatFor(directory, peer, terms.policy)),
    terms.author,
  );
  const stranger = judging.judges.find((peer) => !seats.some((seat) => seat.peer === peer));
  if (stranger) throw new UserError(`${stranger} cannot judge: it is not on the panel, or it asked for this review.`);
  // Consent is given for a panel, before its round.
  const unknown = seats.find(({ peer, host }) => !seated.some((seat) => seat.peer === peer && seat.host === host));
  if (unknown && services.asksConsent)
    throw new UserError(`${unknown.peer} cannot judge before it has sat in a round.`);
  const masker = await Masker.create(settings.allKeys, terms.policy.falseSecrets);
  const [draft, focus] = [
    await masker.maskAtOnce(judging.draft, null),
    await masker.maskAtOnce(judging.focus ?? "", null),
  ];
  roomFor(seats, draft, 0);
  const quotes = quotesIn([{ path: "draft", text: draft }]);

  const run = services.writerOf<RefineEvent>(id);
  const context = { run: run as ReviewWriter, settings, ceilings, network };
  const cancel = (): void => run.cancel();
  const round = refineStateOf(run.review).rounds.length;
  // Each call has a key of its own, so that no stored reply is taken for it.
  let stage = run.review.calls.length;
  async function judge(ask: Ask): Promise<Judged> {
    const askers = run.review.seats.find(({ peer }) => peer === ask.peer)?.vendor;
    const others = seats.filter(({ peer, vendor }) => peer !== ask.peer && vendor !== askers);
    const result: Judged = { ask: ask.id, outcome: "own", judgments: [], problems: [] };
    if (others.length < judging.quorum) return result;
    const hear = async (seat: (typeof seats)[number]): Promise<void> => {
      const key = {
        snapshot: currentSnapshot(run.review).id,
        round: lastRound(run.review),
        peer: seat.peer,
        shard: JUDGING,
        stage: stage++,
      };
      const answer = await callPeer(context, { key, seat, prompt: judgePrompt(draft, ask, focus || null) });
      const parsed = "text" in answer ? parseJudgment(answer.text) : { unreadable: answer.problem.message };
      if ("unreadable" in parsed) return void result.problems.push(`${seat.peer}: ${parsed.unreadable}`);
      const { satisfied, confidence, rationale, quote } = parsed.reply;
      const isUnfounded = satisfied && confidence === "verified" && quotes.check("draft", quote).anchor === null;
      const judgment = {
        ask: ask.id,
        judge: seat.peer,
        round,
        satisfied,
        confidence: isUnfounded ? ("inferred" as const) : confidence,
        rationale,
        shadow: judging.shadow,
      };
      result.judgments.push(judgment);
      run.record({ type: "ask_judged", judgment });
    };
    await allOrCancel(run, others.map(hear));
    if (result.problems.length > 0) return { ...result, outcome: "failed" };
    if (!result.judgments.every(({ satisfied, confidence }) => satisfied && confidence === "verified"))
      return { ...result, outcome: "unanswered" };
    const note = result.judgments[0]?.rationale.slice(0, 500) ?? "";
    if (!judging.shadow)
      run.record({ type: "ask_ruled", ruling: { ask: ask.id, label: "judged", effect: "answer", note, round } });
    return { ...result, outcome: "answered" };
  }

  try {
    run.keepAlive();
    judging.signal.addEventListener("abort", cancel);
    if (judging.signal.aborted) cancel();
    const judged: Judged[] = [];
    for (const ask of run.review.asks.filter((known) => judging.asks.includes(known.id))) judged.push(await judge(ask));
    return judged;
  } finally {
    judging.signal.removeEventListener("abort", cancel);
    run.close();
  }
}
