import { sha256 } from "../../base/bytes";
import { bytesOf } from "../../evidence/items";
import { carryOver, type Destination, goneWithTheirCode, type Handover, secretKey } from "../../findings/carry";
import { secretClaims } from "../../findings/secrets";
import { currentSnapshot, isOfSamePlace } from "../../model/queries";
import type { Check, Finding, Gone, Review, Terms } from "../../model/review";
import { type Seat, seatIdentity } from "../../model/seat";
import type { Snapshot } from "../../model/subject";
import { headOf } from "../../subject/line-of-work";
import { contextFor, evidenceSourcesFor } from "../shared/change/evidence-sources";
import { withholdWords } from "../shared/change/excluded-since";
import { hasChangedSince, readChangeFor, recordOfChange } from "../shared/change/read";
import type { Opening, Repeat } from "../shared/protocol";
import { type ChangeRequest, readRunRequest } from "../shared/request";
import type { Sources } from "../shared/sources";
import { CHANGES } from "../shared/threads";
import { contextOf, type Earlier, promptInputFor, shardFinder } from "../shared/voting/prompt-input";
import { checkCommands, failedChecksIn, waitingCheck } from "./chosen-checks";
import { withEarlierAnswers } from "./earlier-answers";
import { heldToEarlier } from "./held-terms";
import { failedPeersIn, waiversIn } from "./inherited";
import { Recall } from "./recall";
import { type NewChange, nearestContinued, type Related, relatedReviews } from "./related";
import { repeatOf } from "./repeat";
import { panelWork, rememberingVote } from "./work";

/** Seats the panel, and takes over what is open on the change's code. */
export async function openPanel(request: ChangeRequest, sources: Sources): Promise<Opening | Repeat> {
  const change = await readChangeFor(request, sources);
  const { captured, snapshot, masker, seating, attached, chosen } = change;
  const { subject, policy } = captured;
  const { settings } = seating;
  const { id, manifest, task } = snapshot;
  const { base } = captured;
  const asked = { seats: seating.panel(chosen, policy), terms: change.terms };
  const commands = snapshot.files.length === 0 ? [] : checkCommands(request, settings, captured);
  const checks = await Promise.all(commands.map((command) => waitingCheck(command, masker)));
  const evidenceSources = evidenceSourcesFor(sources, settings, { subject, base, policy, snapshot }, masker, commands);
  const { lookUps } = evidenceSources;
  const maxRounds = readRunRequest(request).maxRounds ?? settings.maxRounds;

  const caseThread =
    request.asCase &&
    sha256(JSON.stringify([subject.root, id, task, asked.terms, maxRounds, asked.seats.map(seatIdentity)]));
  const sameCase = caseThread && !request.fresh ? sources.history.endsOf(caseThread).at(-1) : undefined;
  if (sameCase) return { resume: sameCase.id };
  const thread = caseThread || (concernsCode(snapshot, request) ? CHANGES : null);
  const head = await headOf(captured);
  const related = thread === CHANGES ? await relatedReviews(sources, { captured, snapshot, head, lookUps }) : [];
  const { seats, terms } = heldToEarlier(seating, related, asked);
  const nearest = nearestContinued(related);
  const failedChecks = request.byAgent && nearest ? failedChecksIn(nearest.review, settings, subject.root) : [];
  const superseded = related.filter(({ isSuperseded }) => isSuperseded).map(({ review }) => review);
  const last = request.fresh ? undefined : superseded.at(-1);
  const seen = last ? await lastLook(sources, last, seats) : null;
  const context = await contextFor(sources, captured, snapshot, masker);
  const promptInput = await promptInputFor(snapshot, context, seats, terms.blockingSeverity, bytesOf(attached), seen);
  const { files, ...handed } = await carryOver(handoversOf(related), {
    snapshot,
    subject,
    shardOf: shardFinder(promptInput),
    lookUps,
    exclude: policy.exclude,
  });
  const ownEvidence = [...attached, ...change.editorErrors, ...files, ...contextOf(promptInput)];
  const recall = new Recall(sources, { root: subject.root, promptInput, lookUps });
  const recalled =
    thread === CHANGES ? await recall.addTo(handed, ownEvidence, (a, b) => wereTogether(related, a, b)) : handed;
  const holders = related.map(({ review }) => review);
  const { findings } = withholdWords(sources.history, recalled.findings, holders, policy.exclude);
  const carried = { ...recalled, findings };

  const gone =
    thread === null
      ? await goneFromEmptyChange(sources, { captured, snapshot, head, lookUps })
      : goneWithTheirCode(superseded, carried);

  const secrets = secretClaims(snapshot).map(secretKey);
  const unread = manifest.filter((entry) => entry.unread);
  const fingerprintWith = (intent: string | null, under: Terms): string =>
    sha256(
      JSON.stringify([
        id,
        base,
        unread,
        secrets,
        intent,
        under,
        maxRounds,
        seats.map(seatIdentity),
        attached,
        checks,
        ...failedChecks,
      ]),
    );
  const candidates = related.flatMap(({ review }) =>
    request.fresh || (review.imported && checks.length > 0) ? [] : review,
  );
  const demands = { snapshot, terms, seats, attached, checks, failedChecks };
  const question = { subject, base, demands, commands, fingerprintWith, carried, superseded };
  const repeated = await repeatOf(sources, request, candidates, question);
  if ("resume" in repeated) return repeated;
  // A check can read what git does not track, so its old result proves nothing. The peers' replies are kept.
  const answer = candidates.find(
    (review) =>
      review.id === repeated.storedAnswer &&
      (review.decision?.verdict === "approved" || isOfSamePlace(review, subject, superseded)),
  );
  const commandsOf = (some: Check[]): string => JSON.stringify(some.map(({ command }) => command));
  if (answer && checks.length > 0 && commandsOf(answer.checks) === commandsOf(checks))
    return { resume: answer.id, checks: commands, isStale: hasChangedSince(change, sources) };

  const own = { asks: carried.asks, evidence: ownEvidence };
  const { asks, evidence } =
    last && seen && repeated.storedAnswer === null
      ? await withEarlierAnswers(own, { last, before: seen.promptInput, promptInput, seats, lookUps })
      : own;
  const work = { ...evidenceSources, seating, seats, promptInput, cannotStart: seating.whyNoPanel(seats, chosen) };
  return {
    ...panelWork(work, rememberingVote(sources, work)),
    ...{ ...repeated, maxRounds, superseded, evidence },
    isStale: hasChangedSince(change, sources),
    noSecondDraw: request.byAgent || request.noSecondDraw,
    start: {
      ...{ subject, thread, terms, checks, ...carried, asks, ...(request.asCase && { asCase: true }) },
      continues: related.map(({ review }) => review.id),
      fingerprint: fingerprintWith(task, terms),
      snapshot: recordOfChange(promptInput, base, head),
      waivedFiles: waiversIn(related, snapshot),
      failedBefore: failedPeersIn(related),
      ...(failedChecks.length > 0 && { failedChecks }),
      ...(gone.length > 0 && { gone }),
    },
  };
}

/** With --allow-empty a change passes that sends nothing, so it must answer for what is open on its files. */
function concernsCode({ files, addedSecrets, manifest }: Snapshot, { allowEmpty }: ChangeRequest): boolean {
  return files.length + addedSecrets.length > 0 || manifest.some(({ unread }) => unread || allowEmpty);
}

/** An empty change continues no review, so that its findings hold again when their code comes back, as from a stash. */
async function goneFromEmptyChange(
  sources: Sources,
  change: NewChange & Pick<Destination, "lookUps">,
): Promise<Gone[]> {
  const { captured, snapshot, lookUps } = change;
  const own = (await relatedReviews(sources, change)).filter(({ isSuperseded }) => isSuperseded);
  const to = { snapshot, subject: captured.subject, shardOf: () => 0, lookUps, exclude: captured.policy.exclude };
  return goneWithTheirCode(
    own.map(({ review }) => review),
    await carryOver(own, to),
  );
}

/** An ask is closed by its peer's next READY, so one that an older copy of the work still holds is out of date. */
function handoversOf(related: Related[]): Handover[] {
  const nearest = nearestContinued(related);
  return related.map((one) => (one.isSuperseded || one === nearest ? one : { ...one, asks: [] }));
}

function wereTogether(related: Related[], ...both: Finding[]): boolean {
  return related.some(({ review }) => both.every(({ origin }) => review.findings.some((one) => one.origin === origin)));
}

/** How long all of these seats' vendors may keep a prompt. Anthropic is asked for five minutes. */
function cacheMs(seats: readonly Seat[]): number {
  return (seats.some(({ vendor }) => vendor === "Anthropic") ? 5 : 30) * 60_000;
}

/** What the peers last saw. Null if one of them is new: code that the user has since deleted is not for its eyes. */
async function lastLook({ history }: Sources, review: Review, seats: readonly Seat[]): Promise<Earlier | null> {
  const answered = review.calls.findLast(({ result }) => result?.problem === null);
  const wasAsked = ({ peer, host }: Seat): boolean =>
    review.seats.some((seat) => seat.peer === peer && seat.host === host) &&
    review.calls.some(({ key }) => key.peer === peer);
  if (answered === undefined || !seats.every((seat) => seat.unavailable || wasAsked(seat))) return null;
  return {
    promptInput: await history.wholeSnapshot(currentSnapshot(review).blob),
    isRecent: Date.now() - answered.startedAt < cacheMs(seats),
  };
}
