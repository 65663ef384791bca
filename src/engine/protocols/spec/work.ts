// What a spec's review would cost, and how it is run.

import { UserError } from "../../base/errors";
import { formatBytes, listed } from "../../base/format";
import type { LookUps } from "../../evidence/look-ups";
import { promptBytes } from "../../model/prompt";
import { currentSnapshot } from "../../model/queries";
import type { Review, Stop } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { DocumentTarget } from "../../model/subject";
import type { DocumentVersion } from "../../subject/document/version";
import type { Masker } from "../../subject/secrets/masker";
import { lookUpsFor } from "../shared/change/evidence-sources";
import { differsFrom } from "../shared/documents";
import type { Price, WorkPlan } from "../shared/plan";
import type { Work } from "../shared/protocol";
import type { PlannedCall } from "../shared/run";
import type { Seating, Sources } from "../shared/sources";
import { windowBytes } from "../shared/voting/prompt-input";
import { namedFiles, promptFor } from "./audit";
import { auditScopeFor } from "./audit-scope";
import { specStateOf } from "./finding-status";
import { vendorsOf } from "./roles";
import { runSpec } from "./run";
import type { SpecEvent, Step } from "./state";
import { tasksOf } from "./tasks";

/** The rest of a window is kept for findings, edits and look-ups. */
const DOCUMENT_SHARE = 0.6;

interface Casting {
  seating: Seating;
  seats: Seat[];
  version: DocumentVersion;
  masker: Masker;
  cannotStart: string | null;
  warnings: string[];
}

export function specWork(sources: Sources, casting: Casting): Work<SpecEvent> {
  const { seating, seats, version, masker } = casting;
  const lookUpsOf = (review: Review): LookUps =>
    lookUpsFor(sources, review.subject.root, currentSnapshot(review).base, {
      snapshot: { files: [], manifest: [] },
      shown: currentSnapshot(review).manifest.map(({ path }) => path),
      hasWholeFiles: true,
      exclude: review.terms.policy.exclude,
      masker,
    });
  return {
    seating,
    seats,
    promptInput: version,
    plan: async (review, price) => planOf(casting, review, price, await namedFiles(version, lookUpsOf(review))),
    play: (run) => runSpec({ run, seats, lookUps: lookUpsOf(run.review), drift: () => driftOf(sources, run.review) }),
  };
}

async function driftOf(sources: Sources, review: Review): Promise<Stop | null> {
  const changed = await changedFile(sources, review);
  const [document, parent] = currentSnapshot(review).manifest.map(({ path }) => path);
  const name = changed === "parent" ? `The parent spec ${parent}` : document;
  return (
    changed && { kind: "drift", message: `${name} has changed since the last stage, so no further call was made.` }
  );
}

function planOf(
  { seating, seats, version, cannotStart, warnings }: Casting,
  review: Review,
  price: (calls: PlannedCall[]) => Price,
  files: Awaited<ReturnType<typeof namedFiles>>,
): WorkPlan {
  const { kind, profile, mode, suggestion, settler } = specStateOf(review);
  const { id: snapshot } = currentSnapshot(review);
  const callsOf = (stage: Step["stage"], step: Step["kind"]): PlannedCall[] =>
    tasksOf(
      review,
      { stage, kind: step, snapshot, route: auditScopeFor(review, stage), ended: false },
      () => version,
    ).flatMap((task) =>
      seats
        .filter(({ peer }) => peer === task.peers[0])
        .map((seat) => ({ seat, prompt: promptFor(review, version, files, task) })),
    );
  const first = callsOf("1a", "audit");
  const vendors = vendorsOf(review);
  const settling = mode === "thorough" ? callsOf("1b", "self_review") : [];
  const all = vendors.length < 2 ? first : [...first, ...settling, ...callsOf("3a", "audit")];
  const verifying = vendors.length < 2 ? [] : [...callsOf("2a", "audit"), ...settling];
  const bytes = Math.max(0, ...all.map(({ prompt }) => promptBytes(prompt)));
  const cramped = seats.find((seat) => bytes > windowBytes([seat]) * DOCUMENT_SHARE);
  if (cramped)
    throw new UserError(
      `With its instructions the ${kind} takes ${formatBytes(bytes)}, too much for ${cramped.peer}'s window. Leave that reviewer out, or split the document.`,
    );

  const { settings } = seating;
  const whole = price(all);
  const lone = cannotStart === null && vendors.length < 2;
  return {
    ...price(first),
    proposedCeilingUsd: price([...all, ...verifying]).proposedCeilingUsd,
    cannotStart,
    carriedFindings: review.findings.filter(({ carried, dismissal }) => carried && dismissal === null).length,
    pipeline: {
      kind,
      profile,
      mode,
      suggestion,
      settler,
      calls: all.length,
      subscriptionCalls: whole.subscriptionCalls,
      usualUsd: whole.usualUsd,
    },
    warnings: [
      ...warnings,
      ...(lone
        ? [
            `The pipeline takes two vendors, and this panel has ${listed(vendors) || "none that is known"}. Only the first audit runs.`,
          ]
        : []),
      ...(whole.subscriptionCalls > settings.maxCalls.review
        ? [
            `It takes ${whole.subscriptionCalls} subscription calls or more, and stops at your ceiling of ${settings.maxCalls.review}.`,
          ]
        : []),
    ],
    prompts: first.map(({ prompt }) => prompt),
  };
}

/** Which of a spec's review's files is no longer what the review has. */
export async function changedFile(sources: Sources, review: Review): Promise<"document" | "parent" | null> {
  const { original } = specStateOf(review);
  const { file, parent } = review.subject.target as DocumentTarget;
  if (await differsFrom(sources, file, original.document)) return "document";
  return parent !== null && (await differsFrom(sources, parent, original.parent)) ? "parent" : null;
}
