// What a person may set aside. Each check returns the event, or throws what is wrong.
import { UserError } from "../../../base/errors";
import { stateOf } from "../../../findings/support";
import type { ReviewEvent } from "../../../model/events";
import { findPeer } from "../../../model/model-names";
import { unheardPeers, unreadFiles } from "../../../model/queries";
import type { Ask, Finding, Review } from "../../../model/review";
import { groundsOf } from "../voting/briefing";
import { positionOf } from "./position";

export type Override =
  | { kind: "dismiss"; finding: string; reason: string }
  /** `ask` is an ask's id, or the path of an unread file. */
  | { kind: "waive"; ask: string }
  | { kind: "excuse"; peer: string };

export function openAsk({ asks }: Review, id: string): Ask {
  const ask = asks.find((known) => known.id === id.trim().toUpperCase());
  if (ask?.state === "open") return ask;
  throw new UserError(
    ask ? `${ask.id} is ${ask.state} already.` : `This review has no ask ${id}. Show the review to see its asks.`,
  );
}

export function findingNamed({ findings }: Review, id: string): Finding {
  const finding = findings.find((known) => known.id === id.trim().toUpperCase());
  if (finding === undefined)
    throw new UserError(`This review has no finding ${id}. Show the review to see its findings.`);
  return finding;
}

export function overrideEvent(review: Review, override: Override, hasFailed: typeof mayBeExcused): ReviewEvent {
  switch (override.kind) {
    case "dismiss": {
      const finding = findingNamed(review, override.finding);
      if (stateOf(finding) !== "open") throw new UserError(`${finding.id} is ${stateOf(finding)} already.`);
      if (override.reason.trim() === "")
        throw new UserError("A dismissal needs a reason. It stays on record beside the verdict.");
      return { type: "finding_dismissed", finding: finding.id, reason: override.reason.trim() };
    }
    case "waive":
      return waiver(review, override.ask);
    case "excuse": {
      const wanted = findPeer(override.peer) ?? override.peer.trim().toLowerCase();
      const peer = [...review.seats, ...unheardPeers(review)].find((seat) => seat.peer.toLowerCase() === wanted)?.peer;
      if (peer === undefined) throw new UserError(`${override.peer} is not on this review's panel.`);
      if (!hasFailed(review, peer))
        throw new UserError(
          `${peer} has not failed, so there is nothing to excuse. Dismiss its findings or waive its asks.`,
        );
      return { type: "peer_excused", peer };
    }
  }
}

function waiver(review: Review, named: string): ReviewEvent {
  const typed = named.trim().replaceAll("\\", "/").replace(/^\.\//, "");
  const file = unreadFiles(review).find(({ path }) => [named, typed, review.subject.prefix + typed].includes(path));
  if (file) return { type: "file_waived", path: file.path };
  if (/^a\d+$/i.test(named.trim())) return { type: "ask_waived", ask: openAsk(review, named).id };
  throw new UserError(`This review has no open ask or unread file ${named}. Show the review to see what it has.`);
}

/** It failed, or it holds out and names nothing that could be dismissed or waived. */
export function mayBeExcused(review: Review, peer: Review["seats"][number]["peer"]): boolean {
  if (unheardPeers(review).some((seat) => seat.peer === peer)) return true;
  const { status, problem } = positionOf(review, peer);
  if (status === "READY" || status === "PENDING" || review.excused.includes(peer)) return false;
  const shards = review.turns.filter(({ key }) => key.peer === peer).map(({ key }) => key);
  const namesSomething =
    shards.some((peerShard) => groundsOf(review, peerShard).length > 0) ||
    review.asks.some((ask) => ask.peer === peer && ask.state === "open");
  return problem !== null || !namesSomething;
}
