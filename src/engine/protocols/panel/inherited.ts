// What a review takes over from earlier ones beside findings and asks.
import { isFailure } from "../../model/problem";
import { currentSnapshot, unheardPeers } from "../../model/queries";
import type { SeatRecord } from "../../model/review";
import type { Snapshot } from "../../model/subject";
import { positionOf } from "../shared/gate/position";
import type { Related } from "./related";

/** A waiver holds while its file stays as it is. */
export function waiversIn(related: readonly Related[], { manifest }: Snapshot): string[] {
  const waived = new Set(
    related.flatMap(({ review }) =>
      currentSnapshot(review)
        .manifest.filter(({ path, version }) => version !== null && review.waivedFiles?.includes(path))
        .map(({ path, version }) => `${version} ${path}`),
    ),
  );
  return manifest
    .filter(({ path, version, unread }) => unread && waived.has(`${version} ${path}`))
    .map(({ path }) => path);
}

/** A peer that took the change and failed may have been about to object. */
export function failedPeersIn(related: readonly Related[]): SeatRecord[] {
  const last = related.findLast(({ isContained }) => isContained)?.review;
  if (last === undefined) return [];
  const failed = last.seats.filter(({ peer }) => {
    const { status, problem } = positionOf(last, peer);
    return status === "FAILED" && (problem === null || isFailure(problem)) && !last.excused.includes(peer);
  });
  return [...failed, ...unheardPeers(last)];
}
