// Starting a review for an agent, and waiting for it no longer than the agent's client will.

import { ASK_THE_USER, UserError } from "../../base/errors";
import { listed } from "../../base/format";
import { pause } from "../../base/pause";
import type { Report } from "../../report/json";
import type { Services } from "../host";
import type { PreparedReview } from "../reviews/prepared";
import { readReport, showReview } from "../reviews/reading";

const POLL_MS = 25;
const PROGRESS_MS = 500;

/** What only a person can clear, where no review's result tells of it. `prepare` reads the agent's request anew. */
export type UserActionNeeded =
  | { kind: "reviewers" | "questions"; message: string; prepare(): Promise<PreparedReview> }
  | { kind: "dispute"; review: string };

export interface Waiting {
  /** When the agent's call came, in milliseconds since 1970. */
  since: number;
  signal: AbortSignal;
  onProgress(message: string): void;
}

export type Patience = Omit<Waiting, "since"> & { deadline: number };

/** Null if it can start. */
function whyNot({ asksConsent }: Services, prepared: PreparedReview): string | null {
  if (prepared.plan.cannotStart !== null) return prepared.plan.cannotStart;
  if (prepared.needsCeiling) return "No cost ceiling is set (in the editor, or as CROSS_REVIEW_MAX_SESSION_COST_USD).";
  const unconfirmed = asksConsent ? prepared.unconfirmedRecipients() : [];
  return unconfirmed.length === 0
    ? null
    : `The user has not yet agreed in the editor to send code to ${listed(unconfirmed)}.`;
}

/** A review of the same thing that is running already is followed. Cancelling the call cancels only one that it started. */
export async function startAndFollow(
  services: Services,
  prepare: () => Promise<PreparedReview>,
  waiting: Patience,
  dayShare: number,
): Promise<Report> {
  const prepared = await prepare();
  const { resumedId } = prepared;
  if (resumedId !== null && services.store.leases.isHeld(resumedId)) return follow(services, resumedId, waiting);
  const message = whyNot(services, prepared);
  if (message !== null) {
    services.tellPerson({ kind: prepared.plan.cannotStart === null ? "questions" : "reviewers", message, prepare });
    throw new UserError(`${message} Nothing was sent. ${ASK_THE_USER}`);
  }
  if (waiting.signal.aborted) throw new UserError("The call was cancelled, and nothing was sent.");
  const { id, done, isJoined } = await prepared.start(null, { dayShare });
  if (prepared.plan.storedAnswer !== null) return done;
  const failed = new Promise<never>((_, reject) => done.catch(reject));
  // Once nobody waits, a run that breaks shows as interrupted.
  failed.catch(() => {});
  const report = await Promise.race([failed, follow(services, id, waiting)]);
  if (waiting.signal.aborted && !isJoined) services.runs.get(id)?.cancel();
  return report;
}

export async function follow(
  services: Services,
  id: string,
  { deadline, signal, onProgress }: Patience,
): Promise<Report> {
  let [told, toldAt] = ["", 0];
  while (services.store.leases.isHeld(id) && Date.now() < deadline && !signal.aborted) {
    if (Date.now() - toldAt >= PROGRESS_MS) {
      const { headline, peers, pipeline } = readReport(services, id);
      const awaited = pipeline ? [] : peers.filter(({ status }) => status === "PENDING").map((peer) => peer.id);
      const updates = `${headline}${awaited.length > 0 ? `; waiting for ${listed(awaited)}` : ""} (review ${id})`;
      if (updates !== told) onProgress(updates);
      [told, toldAt] = [updates, Date.now()];
    }
    await pause(POLL_MS, signal);
  }
  return signal.aborted ? readReport(services, id) : showReview(services, id);
}
