// An agent is about to stop. Its change is reviewed, and it is either let go or handed the findings.
import { resolve } from "node:path";
import { messageOf, UserError } from "../../../base/errors";
import { count } from "../../../base/format";
import { captureForAgent } from "../../../protocols/shared/change/parent";
import type { Report } from "../../../report/json";
import type { Services } from "../../host";
import { evidenceText, loadReview, showReview } from "../../reviews/reading";
import { sourcesOf } from "../../sources";
import { briefOf, needsPerson } from "../brief";
import { type Caller, rootsOf } from "../caller";
import { follow, type Patience } from "../runs";
import type { AgentStop, StopAnswer } from "./dialects";
import { StopMemory } from "./memory";
import { approved, handBackText, NOTHING_TO_REVIEW, notApproved } from "./wording";

const MOST_HAND_BACKS = 3;

const SHORT_OF = {
  review: "The review needs more than its ceiling. You can raise that.",
  day: "The hook keeps to half of the day's ceiling, and the review needs more. You can resume it.",
};

/** Our own reviewers run in these, with hooks off. An administrator's hook runs all the same. */
const SEAT_FOLDER = /[\\/]cross-review-seat-\w+[\\/]work$/;

export interface StopHook {
  stop: AgentStop;
  terms: Caller["terms"];
  /** When the hook began, and when it must answer, in milliseconds since 1970. */
  since: number;
  deadline: number;
  /** Starts our command line in the agent's shell. */
  command: string;
  /** Has the current diff reviewed by a process that outlives the hook. Gives the id as soon as there is one. */
  startReview(caller: Caller): Promise<string>;
}

export function answerToFault(error: unknown): StopAnswer {
  return notApproved(error instanceof UserError ? error.message : `Unexpected error: ${messageOf(error)}.`);
}

/** Of several folders, the first with findings keeps the agent going. */
export async function answerStop(services: Services, hook: StopHook): Promise<StopAnswer> {
  const { folders, notFinished } = hook.stop;
  if (notFinished !== null) return notApproved(`${notFinished} Nothing was reviewed.`);
  const lines = new Set<string>();
  for (const folder of folders) {
    const answer = await answerIn(services, hook, resolve(folder)).catch(answerToFault);
    if (answer.handBack !== undefined) return answer;
    if (answer.line !== NOTHING_TO_REVIEW.line)
      lines.add(folders.length > 1 ? `${folder}: ${answer.line}` : answer.line);
  }
  return lines.size === 0 ? NOTHING_TO_REVIEW : { line: [...lines].join(" ") };
}

async function answerIn(services: Services, hook: StopHook, folder: string): Promise<StopAnswer> {
  if (SEAT_FOLDER.test(folder)) return NOTHING_TO_REVIEW;
  const { stop, terms } = hook;
  const caller: Caller = { client: stop.dialect, roots: [], home: folder, terms, waitMs: 1, isUnasked: true };
  const [root] = await rootsOf(services, caller);
  if (root === undefined) return notApproved("The hook never reviews your home folder, or a whole disk.");
  const change = await captureForAgent(sourcesOf(services), root, { kind: "current" }, []);
  if (change.files.length === 0 && !services.hasStore) return NOTHING_TO_REVIEW;

  const memory = new StopMemory(services, root, stop.session);
  if (memory.streak().isOver && !stop.isContinuing) memory.noteStreak({ handBacks: 0, isOver: false });
  const answerChange = async (): Promise<StopAnswer> => {
    if (change.files.length === 0) return NOTHING_TO_REVIEW;
    let id = await standingReview(services, memory.seen(change.id)?.review);
    if (id === null) {
      const { handBacks, isOver } = memory.streak();
      // Another hook keeps the agent going, and every further edit would be paid for.
      if (isOver && handBacks >= MOST_HAND_BACKS)
        return notApproved(
          `The hook has had its ${MOST_HAND_BACKS} rounds of fixes, so the last edits are unreviewed.`,
        );
      id = await hook.startReview(caller);
      memory.noteSeen(change.id, { review: id });
    }
    const patience: Patience = { deadline: hook.deadline, signal: new AbortController().signal, onProgress() {} };
    const report = await follow(services, id, patience);
    // A hook that is registered twice runs twice at once, and only one of the two may hand back.
    return services.store.transaction(() => answerTo(services, hook, memory, report));
  };
  const answer = await answerChange().catch(answerToFault);
  const { handBacks, lastAt } = memory.streak();
  if (answer.handBack === undefined && handBacks > 0 && lastAt < hook.since) memory.noteStreak({ isOver: true });
  return answer;
}

/** The last review of this very code, unless it no longer holds, or has calls to make that were never paid for. */
async function standingReview(services: Services, id: string | undefined): Promise<string | null> {
  if (id === undefined || !services.store.has(id)) return null;
  const report = await showReview(services, id);
  const { stale, continuedBy, state, raise } = report;
  const mayGoOn = state === "interrupted" || (state === "finished" && raise === null && lackIn(services, report));
  return stale || continuedBy !== null || mayGoOn ? null : id;
}

/** The ceiling that kept a call from being made. */
function lackIn(services: Services, { id, peers }: Report): "review" | "day" | undefined {
  return [loadReview(services, id).stop, ...peers.map(({ problem }) => problem)].find((cause) => cause?.lack)?.lack
    ?.ceiling;
}

function answerTo(services: Services, hook: StopHook, memory: StopMemory, report: Report): StopAnswer {
  const { id, snapshot, state, stale, verdict, headline, reasons, asks } = report;
  if (state === "running") return notApproved("The review goes on, and the next stop picks up its result.", report);
  if (stale) return notApproved("The files changed during the review.", report);
  if (verdict === "approved") return approved(report);
  if (report.nothingToReview) return NOTHING_TO_REVIEW;
  const lack = lackIn(services, report);
  if (lack) return notApproved(`${headline}. ${SHORT_OF[lack]}`, report);
  const standing = `${headline}. ${reasons[0] ?? ""}`;
  const hasWork = verdict === "changes_requested" || asks.some((ask) => ask.state === "open");
  if (!hasWork || state !== "finished" || needsPerson(report) || memory.seen(snapshot)?.isAnswered)
    return notApproved(standing, report);

  memory.noteSeen(snapshot, { review: id, isAnswered: true });
  const round = memory.streak().handBacks + 1;
  if (round > MOST_HAND_BACKS)
    return notApproved(`After ${count(MOST_HAND_BACKS, "round")} of fixes: ${standing}`, report);
  memory.noteStreak({ handBacks: round, lastAt: Date.now(), isOver: false });
  const brief = briefOf(report, 0, (evidence) => evidenceText(services, id, evidence).text);
  return {
    line: `not approved yet. ${headline}. The agent goes on, in round ${round} of ${MOST_HAND_BACKS} (review ${id}).`,
    handBack: handBackText(brief, report, hook.command),
  };
}
