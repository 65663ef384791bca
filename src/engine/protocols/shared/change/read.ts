// Reading a change for the panel or for an opinion.

import { nullIfUserError, UserError } from "../../../base/errors";
import { scanAttachments } from "../../../evidence/attachments";
import { editorEvidence } from "../../../evidence/editor-errors";
import type { Found } from "../../../evidence/items";
import type { Blobs } from "../../../model/blobs";
import { POLICY_FILE } from "../../../model/policy";
import { currentSnapshot } from "../../../model/queries";
import type { Review, SnapshotRecord, Terms } from "../../../model/review";
import { isGitTarget, type Snapshot } from "../../../model/subject";
import { type Capture, capture, inForceNow } from "../../../subject/capture";
import { exclusionMatcher } from "../../../subject/exclusion";
import { sideText } from "../../../subject/file-diff";
import { hasMask } from "../../../subject/secrets/mask";
import { Masker } from "../../../subject/secrets/masker";
import { takeSnapshot } from "../../../subject/snapshot";
import type { Reopening } from "../protocol";
import { type ChangeRequest, type Choices, checkChangeRequest, readChoices, termsOf } from "../request";
import type { Seating, Sources } from "../sources";
import type { PromptInput } from "../voting/prompt-input";
import { hasSpecChanged, scanSpec } from "./against-spec";
import { evidenceSourcesFor } from "./evidence-sources";
import { withholdWords } from "./excluded-since";
import { captureForAgent } from "./parent";
import { withRules } from "./rule-terms";
import type { ChangeReview } from "./work";

export interface ChangeAsRead extends Choices {
  captured: Capture;
  snapshot: Snapshot;
  masker: Masker;
  seating: Seating;
  terms: Terms;
  /** The spec that it is held to, and the attachments. */
  attached: Found[];
  /** They come and go, so they are no part of the question that a stored verdict answers. */
  editorErrors: Found[];
}

/** Captures and masks the subject. */
export async function readChangeFor(request: ChangeRequest, sources: Sources): Promise<ChangeAsRead> {
  checkChangeRequest(request);
  const settings = await sources.settings();
  const choices = readChoices(request, settings);
  const [captured, seating] = await Promise.all([captureFor(request, sources), sources.seating()]);
  const { policy } = captured;
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  // All is scanned before anything is masked, so that a value which is a secret in one text is masked in every other.
  const scanned = await scanAttachments(request, masker);
  const scannedSpec = request.spec === undefined ? null : await scanSpec(sources, request.spec, captured, masker);
  const snapshot = await takeSnapshot(captured, choices, masker);
  const spec = scannedSpec?.();
  const asked = termsOf(settings, { author: choices.author, policy, focus: snapshot.focus, spec: spec?.term });
  const terms = withRules(asked, captured.rules, snapshot);
  const attached = [...(spec ? [spec.found] : []), ...scanned()];
  const change = { ...choices, captured, snapshot, masker, seating, terms, attached };
  return { ...change, editorErrors: request.asCase ? [] : await editorErrorsFor(change, sources) };
}

/** A patch's base is HEAD, which holds the answer to a case. Without a base, nothing is looked up. */
async function captureFor(request: ChangeRequest, sources: Sources): Promise<Capture> {
  const { folder, target, paths = [], asCase, byAgent } = request;
  const captured = await (byAgent
    ? captureForAgent(sources, folder, target, paths)
    : capture(sources.environment, folder, target, paths));
  return asCase && target.kind === "patch" ? { ...captured, base: null } : captured;
}

async function editorErrorsFor(
  { captured, snapshot, masker, seating }: Omit<ChangeAsRead, "editorErrors">,
  sources: Sources,
): Promise<Found[]> {
  const editor = isGitTarget(captured.subject.target) && snapshot.files.length > 0 && (await sources.editorState());
  if (!editor) return [];
  const { lookUps, checkSite } = evidenceSourcesFor(sources, seating.settings, { ...captured, snapshot }, masker, []);
  const { treeEqualsSnapshot } = checkSite;
  return editorEvidence(editor, { captured, masker, treeEqualsSnapshot, wholeFile: (path) => lookUps.wholeFile(path) });
}

export function recordOfChange(
  { snapshot, shards }: PromptInput,
  base: string | null,
  head: string | null,
): SnapshotRecord {
  const { id, scope, branch, manifest, maskedSecrets, notes } = snapshot;
  return {
    id,
    blob: "",
    scope,
    branch,
    base,
    head,
    manifest,
    shards: shards.length,
    maskedSecrets,
    ...(notes && { notes }),
  };
}

/** Whether the files have changed during the run. It is quick, since it keeps the base. */
export function hasChangedSince({ captured }: ChangeAsRead, sources: Sources): (review: Review) => Promise<boolean> {
  return async (review) => (await captured.hasChanged().catch(() => true)) || hasSpecChanged(sources, review);
}

/** The stored snapshot, with today's peers. `commands` are those of its checks, if the user has named them again. */
export async function rereadChange(
  review: Review,
  { seating, masker, checks = [] }: Reopening,
  sources: Sources,
): Promise<ChangeReview> {
  const {
    subject,
    terms: { policy },
  } = review;
  const { root, prefix, target, paths } = subject;
  const { blob, base, maskedSecrets } = currentSnapshot(review);
  const promptInput = await sources.history.wholeSnapshot(blob);
  const { snapshot } = promptInput;
  await requirePromptsSendable(review, snapshot, sources);
  masker.remember(snapshot);
  // A guessable value leaves no trace in the snapshot, and new evidence may hold one with nothing that marks it as a secret.
  if (maskedSecrets > 0 && root !== null && isGitTarget(target))
    await capture(sources.environment, `${root}/${prefix}`, target, paths)
      .then((now) => takeSnapshot(now, { task: null, focus: null }, masker))
      .catch(nullIfUserError);
  const seats = review.seats.map(({ peer }) => seating.seat(peer, policy));
  const evidenceSources = evidenceSourcesFor(
    sources,
    seating.settings,
    { subject, base, policy, snapshot },
    masker,
    checks,
  );
  return { ...evidenceSources, seating, seats, promptInput, cannotStart: seating.whyNoPanel(seats) };
}

/** The stored prompts hold the text of the rule files, and the words of earlier reviews' findings. */
async function requirePromptsSendable(review: Review, { rules }: Snapshot, sources: Sources): Promise<void> {
  const { id, subject, findings, continues, terms } = review;
  const { history } = sources;
  const holders =
    terms.policy.exclude.length === 0 ? [] : continues.flatMap((earlier) => history.review(earlier) ?? []);
  const carried = findings.filter((finding) => finding.carried);
  const [repeated] = withholdWords(history, carried, holders, terms.policy.exclude).paths;
  const files = rules.map(({ path }) => path).filter((path) => path !== POLICY_FILE);
  const inForce = files.length > 0 ? await inForceNow(sources.environment, subject) : null;
  const isExcluded = exclusionMatcher(inForce?.excludedRules ?? []);
  const withheld = files.find((path) => isExcluded(path)) ?? repeated;
  if (withheld)
    throw new UserError(`Review ${id} holds ${withheld}, which this repository excludes. Review it afresh.`);
}

/** Null for a patch, which is not kept. */
export function changeRequestOf(review: Review, blobs: Pick<Blobs, "blob">): ChangeRequest | null {
  const { root, prefix, target, paths } = review.subject;
  if (root === null || !isGitTarget(target)) return null;
  const { task, focus } = blobs.blob<PromptInput>(currentSnapshot(review).blob).snapshot;
  const commands = (review.imported ? [] : review.checks).map(({ command }) => command);
  return {
    ...{
      folder: prefix === "" ? root : `${root}/${prefix}`,
      target,
      paths,
      task: task ?? undefined,
      focus: focus ?? undefined,
    },
    checks: commands.filter((command) => !hasMask(command)),
    spec: review.terms.spec?.file || undefined,
  };
}

export function reviewedSide(
  review: Review,
  blobs: Pick<Blobs, "blob">,
  path: string,
  side: "old" | "new",
): string | null {
  const file = blobs
    .blob<PromptInput>(currentSnapshot(review).blob)
    .snapshot.files.findLast((known) => known.path === path);
  return file ? sideText(file, side) : null;
}

export const CHANGE_SUBJECTS = ["current", "staged", "range", "commit", "patch"] as const;
