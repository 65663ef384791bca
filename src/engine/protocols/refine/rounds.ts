// The record of a round on a text, as it stood at the round's end.

import type { Blobs } from "../../model/blobs";
import { answerOf, currentSnapshot, lastRound, openClaims } from "../../model/queries";
import type { Review } from "../../model/review";
import { withoutProse } from "../shared/prompts/prose";
import { parseReply } from "../shared/prompts/reply";
import { decideText } from "./gate";
import { refinePosition } from "./position";
import type { RefineRound } from "./state";
import { refineStateOf } from "./versions";

export function roundRecord(
  blobs: Pick<Blobs, "blob">,
  review: Review,
  peers: readonly string[],
  startedAt: number,
): Omit<RefineRound, "endedAt"> {
  const { rounds, callerStatus } = refineStateOf(review);
  const { id: snapshot } = currentSnapshot(review);
  const from = rounds.at(-1)?.calls[1] ?? 0;
  return {
    ...{ snapshot, startedAt, callerStatus, lastTurn: lastRound(review), calls: [from, review.calls.length] },
    decision: decideText(review),
    peers: peers.map((peer) => {
      const { status, problem, replies: checked } = refinePosition(review, peer);
      const own = review.turns.filter(({ key }) => key.peer === peer);
      const latest = own.filter(({ key }) => key.snapshot === own.at(-1)?.key.snapshot);
      const last = [...new Map(latest.map((turn) => [turn.key.shard, turn])).values()];
      const replies = last.flatMap(
        ({ key, replies }) => answerOf(review, { ...key, stage: replies.at(-1)?.stage ?? 0 }) ?? [],
      );
      const read = replies
        .map((blob) => parseReply(withoutProse(blobs.blob<string>(blob), [])))
        .flatMap((parsed) => ("reply" in parsed ? [parsed.reply] : []));
      const wasCalled = review.calls.slice(from).some(({ key }) => key.peer === peer && key.shard >= 0);
      const claims = openClaims(review).filter(({ by }) => by === peer);
      const votes = review.findings.flatMap((finding) => finding.votes).filter((vote) => vote.peer === peer);
      return {
        ...{ peer, status, problem, replies, said: read.at(-1)?.status ?? null },
        summary:
          checked.map(({ summary }) => summary).join(" ") ||
          (refineStateOf(review).revisions.findLast(({ by }) => by === peer)?.note ?? ""),
        flaws: checked.flatMap(({ flaws }) => flaws),
        citations: [
          ...checked.flatMap(({ evidence }) => evidence),
          ...[...claims, ...votes].map(({ citation }) => citation),
        ],
        findings: claims.map(
          ({ finding, title, detail }) => `${finding}: ${[title, detail].filter(Boolean).join(". ")}`,
        ),
        asked: wasCalled ? read.flatMap(({ asks }) => asks.map(({ target }) => target.trim())) : [],
      };
    }),
  };
}
