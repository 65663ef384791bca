// Starting a review for an agent, and waiting for it no longer than the agent's client will.
import { pause } from "../calls/pause";
import { UserError } from "../errors";
import type { Report } from "../report/report";
import type { Services } from "../service/host";
import type { PreparedReview } from "../service/prepared";
import { readReport, showReview } from "../service/reading";
import { listed } from "../wording";
import { ASK_THE_USER } from "./brief";

const POLL_MS = 25;
const PROGRESS_MS = 500;

/** What a person must do before an agent's review can start. */
export type Hindrance =
  { kind: "reviewers"; message: string } | { kind: "questions"; message: string; prepared: PreparedReview };

export interface Waiting {
  /** When the agent's call came, in milliseconds since 1970. */
  since: number;
  signal: AbortSignal;
  onProgress(message: string): void;
}

function hindranceTo({ asksConsent }: Services, prepared: PreparedReview): Hindrance | null {
  const { cannotStart } = prepared.plan;
  const unconfirmed = asksConsent ? prepared.unconfirmedRecipients() : [];
  if (cannotStart !== null) return { kind: "reviewers", message: cannotStart };
  if (prepared.needsCeiling)
    return {
      kind: "questions",
      prepared,
      message: "No cost ceiling is set (in the editor, or as CROSS_REVIEW_MAX_SESSION_COST_USD).",
    };
  return unconfirmed.length === 0
    ? null
    : {
        kind: "questions",
        prepared,
        message: `The user has not yet agreed in the editor to send code to ${listed(unconfirmed)}.`,
      };
}

/** A review of the same thing that is running already is followed. Cancelling the call cancels only one that it started. */
export async function startAndFollow(services: Services, prepared: PreparedReview, waiting: Waiting): Promise<Report> {
  const { resumedId } = prepared;
  if (resumedId !== null && services.store.leases.isHeld(resumedId)) return follow(services, resumedId, waiting);
  const hindrance = hindranceTo(services, prepared);
  if (hindrance) {
    services.tellPerson(hindrance);
    throw new UserError(`${hindrance.message} Nothing was sent. ${ASK_THE_USER}`);
  }
  if (waiting.signal.aborted) throw new UserError("The call was cancelled, and nothing was sent.");
  const { id, done } = await prepared.start(null, { byAgent: true });
  if (id === prepared.plan.storedAnswer) return done;
  const failed = new Promise<never>((_, reject) => done.catch(reject));
  // Once nobody waits, a run that breaks shows as interrupted.
  failed.catch(() => {});
  const report = await Promise.race([failed, follow(services, id, waiting)]);
  if (waiting.signal.aborted) services.runs.get(id)?.cancel();
  return report;
}

export async function follow(services: Services, id: string, { since, signal, onProgress }: Waiting): Promise<Report> {
  const deadline = since + services.settingsWith().agentWaitMs;
  let [told, toldAt] = ["", 0];
  while (services.store.leases.isHeld(id) && Date.now() < deadline && !signal.aborted) {
    if (Date.now() - toldAt >= PROGRESS_MS) {
      const { headline, peers, pipeline } = readReport(services, id);
      const awaited = pipeline ? [] : peers.filter(({ status }) => status === "PENDING").map((peer) => peer.id);
      const news = `${headline}${awaited.length > 0 ? `; waiting for ${listed(awaited)}` : ""} (review ${id})`;
      if (news !== told) onProgress(news);
      [told, toldAt] = [news, Date.now()];
    }
    await pause(POLL_MS, signal);
  }
  return signal.aborted ? readReport(services, id) : showReview(services, id);
}
