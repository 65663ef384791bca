import { listed } from "../../base/format";
import { currentSnapshot, openClaims } from "../../model/queries";
import { remedy } from "../../model/remedy";
import type { Decision, Review } from "../../model/review";
import { positionOf } from "../shared/gate/position";

/** "findings" counts unverified ones too. "absent" is no reply, or a blank one. "nothing_reviewed": no file could be sent. */
export type OpinionStatus = "findings" | "clean" | "absent" | "format_noncompliant" | "nothing_reviewed";

/** Clean takes a READY with a quote that checks, of every shard. */
export function opinionStatus(review: Review): OpinionStatus {
  if (openClaims(review).length > 0) return "findings";
  if (currentSnapshot(review).shards === 0) return "nothing_reviewed";
  const { status } = positionOf(review, review.seats[0]?.peer ?? "");
  if (status === "READY" && review.asks.length === 0) return "clean";
  return noncompliantReplies(review).length > 0 ? "format_noncompliant" : "absent";
}

/** The blobs of replies that were cut off or unreadable, or that say neither what is wrong nor that nothing is. */
export function noncompliantReplies(review: Review): string[] {
  return review.turns.flatMap(({ key, replies }) => {
    const result = review.calls.findLast((call) => call.key.shard === key.shard)?.result;
    const reply = replies.at(-1);
    const isClean = reply?.status === "READY" && reply.cited && !review.asks.some(({ shard }) => shard === key.shard);
    const hasFindings = openClaims(review).some(({ by, shard }) => by !== "engine" && shard === key.shard);
    const answered = result?.problem === null || result?.problem?.kind === "cut_off";
    return result?.reply && answered && !isClean && !hasFindings ? [result.reply] : [];
  });
}

/** An opinion gates nothing, so its verdict is always "undecided". */
export function decideOpinion(review: Review): Decision {
  const peer = review.seats[0]?.peer ?? "";
  const { problem, replies } = positionOf(review, peer);
  const { manifest, shards } = currentSnapshot(review);
  const unread = manifest.filter((file) => file.unread).map(({ path }) => path);
  const reasons = [
    shards === 0
      ? "Nothing to review."
      : `This is ${peer}'s opinion alone. It is advisory, and approves or blocks nothing.`,
    review.stop?.message ?? (problem && `${peer} ${problem.message}.`),
    problem === null &&
      noncompliantReplies(review).length > 0 &&
      `${peer} answered ${listed([...new Set(replies.map(({ status }) => status ?? ""))])}, with no finding to show for it.`,
    unread.length > 0 && `Changed source was not read: ${listed(unread)}.`,
  ];
  const step = problem && remedy(peer, problem);
  const lacksMoney = review.stop?.kind === "budget" || problem?.kind === "budget";
  return {
    verdict: "undecided",
    reasons: reasons.filter((reason) => typeof reason === "string"),
    nextSteps: lacksMoney
      ? [{ action: "raise_ceiling", text: "Raise the ceiling and resume." }]
      : step
        ? [{ action: "check_peers", text: step }]
        : [],
  };
}
