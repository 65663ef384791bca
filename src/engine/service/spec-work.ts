// What a spec's review would cost, and how it is run.
import type { Ceilings } from "../budget/money";
import type { Draft } from "../document/draft";
import { UserError } from "../errors";
import type { LookUps } from "../evidence/look-ups";
import { promptBytes } from "../peers/peer";
import type { Roster } from "../peers/roster";
import type { Seat } from "../peers/seats";
import { windowBytes } from "../protocols/panel/material";
import { namedFiles, promptFor } from "../protocols/spec/audit";
import { pipelineOf } from "../protocols/spec/fates";
import { vendorsOf } from "../protocols/spec/roles";
import { routeFor } from "../protocols/spec/route";
import { runPipeline } from "../protocols/spec/spec";
import { tasksOf } from "../protocols/spec/tasks";
import type { PlannedCall } from "../protocols/stops";
import type { Review, Stop } from "../review/model";
import type { Step } from "../review/pipeline";
import { currentSnapshot } from "../review/queries";
import type { Masker } from "../subject/secrets/masker";
import { formatBytes, listed } from "../wording";
import { changedFile } from "./documents";
import type { Services } from "./host";
import { priceOf } from "./plan";
import type { Work } from "./prepared";
import { lookUpsFor } from "./sources";

/** The rest of a window is kept for findings, edits and look-ups. */
const DOCUMENT_SHARE = 0.6;

interface Casting {
  roster: Roster;
  seats: Seat[];
  draft: Draft;
  masker: Masker;
  cannotStart: string | null;
  warnings: string[];
}

export function specWork(services: Services, casting: Casting): Work {
  const { roster, seats, draft, masker } = casting;
  const lookUpsOf = (review: Review): LookUps =>
    lookUpsFor(services, review.subject.root, currentSnapshot(review).base, {
      snapshot: { files: [], manifest: [] },
      shown: currentSnapshot(review).manifest.map(({ path }) => path),
      hasWholeFiles: true,
      exclude: review.terms.policy.exclude,
      masker,
    });
  return {
    roster,
    seats,
    material: draft,
    isStale: async (review) => (await changedFile(services, review)) !== null,
    plan: async (review, ceilings) => planOf(casting, review, ceilings, await namedFiles(draft, lookUpsOf(review))),
    play: (context) =>
      runPipeline({
        ...context,
        seats,
        lookUps: lookUpsOf(context.run.review),
        drift: () => driftOf(services, context.run.review),
      }),
  };
}

async function driftOf(services: Services, review: Review): Promise<Stop | null> {
  const changed = await changedFile(services, review);
  const [document, parent] = currentSnapshot(review).manifest.map(({ path }) => path);
  const name = changed === "parent" ? `The parent spec ${parent}` : document;
  return (
    changed && { kind: "drift", message: `${name} has changed since the last stage, so no further call was made.` }
  );
}

function planOf(
  { roster, seats, draft, cannotStart, warnings }: Casting,
  review: Review,
  ceilings: Ceilings | null,
  files: Awaited<ReturnType<typeof namedFiles>>,
): Awaited<ReturnType<Work["plan"]>> {
  const { kind, profile, mode, suggestion, settler } = pipelineOf(review);
  const { id: snapshot, scope, manifest, maskedSecrets } = currentSnapshot(review);
  const callsOf = (stage: Step["stage"], step: Step["kind"]): PlannedCall[] =>
    tasksOf(review, { stage, kind: step, snapshot, route: routeFor(review, stage), ended: false }, () => draft).flatMap(
      (task) =>
        seats
          .filter(({ peer }) => peer === task.peers[0])
          .map((seat) => ({ seat, prompt: promptFor(review, draft, files, task) })),
    );
  const first = callsOf("1a", "audit");
  const vendors = vendorsOf(review);
  const settling = mode === "thorough" ? callsOf("1b", "self_review") : [];
  const all =
    vendors.length < 2
      ? first
      : [...first, ...settling, ...callsOf("2a", "audit"), ...settling, ...callsOf("3a", "audit")];
  const bytes = Math.max(0, ...all.map(({ prompt }) => promptBytes(prompt)));
  const cramped = seats.find((seat) => bytes > windowBytes([seat]) * DOCUMENT_SHARE);
  if (cramped)
    throw new UserError(
      `With its instructions the ${kind} takes ${formatBytes(bytes)}, too much for ${cramped.peer}'s window. Leave that peer out, or split the document.`,
    );

  const { settings } = roster;
  const whole = priceOf(settings, seats, all, ceilings);
  const lone = cannotStart === null && vendors.length < 2;
  return {
    ...priceOf(settings, seats, first, ceilings),
    proposedCeilingUsd: whole.proposedCeilingUsd,
    ...{ scope, maskedSecrets, cannotStart, author: review.terms.author, files: manifest, shards: 1 },
    ...{ addedSecrets: [], checks: [], seatOffer: null },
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
    prompts: first.map(({ prompt: { system, messages } }) => ({ system, messages })),
  };
}
