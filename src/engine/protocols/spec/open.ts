import { sha256, splitLines } from "../../base/bytes";
import { UserError } from "../../base/errors";
import { currentSnapshot } from "../../model/queries";
import type { Review } from "../../model/review";
import { seatIdentity } from "../../model/seat";
import type { DocumentTarget } from "../../model/subject";
import { isUntitled, realFile, siteOf } from "../../subject/capture-document";
import { pathsIn } from "../../subject/document/paths";
import { type DocumentVersion, recordOf, textsOf, versionId } from "../../subject/document/version";
import { Masker } from "../../subject/secrets/masker";
import { readVersion } from "../shared/documents";
import type { Opening, Repeat } from "../shared/protocol";
import { readChoices, termsOf } from "../shared/request";
import type { Sources } from "../shared/sources";
import { hasLostItsGrounds } from "../shared/staleness";
import { documentThread } from "../shared/threads";
import { carryBlockers } from "./carry";
import { specStateOf } from "./finding-status";
import { noteEditsByHand } from "./reopen";
import { readSpecChoices, type SpecChoices, type SpecRequest } from "./request";
import { BY_HAND, castSeats, chooseSettler } from "./roles";
import { slicesFor } from "./slices";
import type { SpecEvent, SpecState } from "./state";
import { nextStep } from "./steps";
import { suggest } from "./suggest";
import { specWork } from "./work";

/** Reads and masks the document, and casts the roles. Nothing is sent. A review that is under way goes on. */
export async function openSpec(request: SpecRequest, sources: Sources): Promise<Opening<SpecEvent> | Repeat> {
  // An agent settles the findings on its own document.
  const choices = readSpecChoices(request.byAgent ? { ...request, settler: BY_HAND } : request);
  const [site, seating] = await Promise.all([
    siteOf(sources.environment, realFile(choices.file), request.folder),
    sources.seating(),
  ]);
  const { settings } = seating;
  const { policy, root, head } = site;
  const { chosen, author, task, focus } = readChoices(request, settings);
  const masker = await Masker.create(settings.allKeys, policy.falseSecrets);
  const { version, target, read } = await readVersion(sources, choices, { ...site, task }, masker);
  const thread = documentThread(target.file);
  const earlier = sources.history.endsOf(thread).map((review) => noteEditsByHand(sources, review, { version, read }));
  const last = earlier.at(-1);
  const panel = seating.panel(chosen, policy);
  const seats = castSeats(panel);
  const cannotStart = seating.whyNoPanel(panel, chosen);
  const settler = cannotStart === null ? chooseSettler(seats, choices.settler, author) : null;
  const terms = termsOf(settings, { author, policy, focus: focus && (await masker.maskAtOnce(focus, null)) });

  const { kind, profile } = choices;
  const mode = choices.mode ?? "thorough";
  const fingerprint = sha256(
    JSON.stringify([kind, version.parent?.path, version.task, terms, seats.map(seatIdentity)]),
  );
  const isSameText =
    last && specStateOf(last).original.document === read.document && specStateOf(last).original.parent === read.parent;
  const objection = request.byAgent && isSameText && isStandingObjection(last) ? last : null;
  const same =
    isSameText && !objection && !request.fresh && earlier.length === 1 && last.fingerprint === fingerprint
      ? last
      : null;
  const conflict = same && conflictWith(same, choices, settler);
  if (same && nextStep(same) !== "done" && same.calls.length > 0) {
    if (conflict)
      throw new UserError(
        `Review ${same.id} is under way with ${conflict}, which is locked. Resume it, or start over with --fresh.`,
      );
    return { resume: same.id };
  }

  const slices = slicesFor(kind, version.text, version.parent !== null);
  const scope = `${kind} ${version.path}${version.parent ? ` against ${version.parent.path}` : ""}`;
  const start: Opening["start"] = {
    variant: `${mode} ${profile}`,
    subject: { root, target, paths: [], prefix: "" },
    thread,
    continues: earlier.map(({ id }) => id),
    fingerprint,
    terms,
    snapshot: recordOf(version, "", {
      scope,
      branch: null,
      base: head,
      shards: 1,
      maskedSecrets: masker.count,
      notes: site.notes,
    }),
    // The editor gives an untitled document's name to the next one.
    findings: carryBlockers(isUntitled(target.file) && !isSameText ? [] : earlier, version, slices.length),
    asks: [],
    checks: [],
    state: {
      ...{ kind, profile, mode, slices, settler },
      ...(request.parent === null && !request.byAgent && { wantsNoParent: true }),
      suggestion: suggest(version.text, kind),
      original: { snapshot: versionId(version), ...read },
      ...{ pending: [], steps: [], settlements: [], takenInAfter: null },
    } satisfies SpecState,
  };
  const isAnswered =
    same &&
    !conflict &&
    (same.decision?.verdict ?? "undecided") !== "undecided" &&
    same.calls.length > 0 &&
    !restsOnOlderCode(same, version, head) &&
    !(await hasLostItsGrounds(sources, same));
  return {
    ...specWork(sources, {
      seating,
      seats,
      version,
      masker,
      cannotStart,
      warnings: [...undecodedIn(version), ...warningsAbout(sources, target, version, choices)],
    }),
    maxRounds: settings.maxRounds,
    ...{ start, evidence: [], superseded: earlier, storedAnswer: objection?.id ?? (isAnswered ? same.id : null) },
  };
}

/** An approval vouches for what the document says of the code, as the code was then. */
function restsOnOlderCode(review: Review, { text }: DocumentVersion, head: string | null): boolean {
  const speaksOfCode = review.evidence.length > 0 || pathsIn(text).length > 0;
  return review.decision?.verdict === "approved" && speaksOfCode && currentSnapshot(review).base !== head;
}

/** What the request names, and the review has otherwise. */
function conflictWith(
  review: Review,
  { mode, profile, settler: named }: SpecChoices,
  settler: string | null,
): string | null {
  const locked = specStateOf(review);
  // Asking for nothing means thorough, which a finished fast review was not.
  if ((mode ?? (nextStep(review) === "done" ? "thorough" : locked.mode)) !== locked.mode)
    return `the mode ${locked.mode}`;
  if (profile !== null && profile !== locked.profile)
    return locked.profile ? `the profile ${locked.profile}` : "no profile";
  return named !== null && settler !== locked.settler ? `${locked.settler ?? "you"} settling` : null;
}

function undecodedIn(version: DocumentVersion): string[] {
  return textsOf(version).flatMap(({ path, text }) => {
    const line = splitLines(text).findIndex((words) => words.includes("\uFFFD")) + 1;
    return line === 0
      ? []
      : [`Line ${line} of ${path} has a character that could not be read. Save the file as UTF-8.`];
  });
}

function warningsAbout(
  sources: Sources,
  { parent }: DocumentTarget,
  version: DocumentVersion,
  { kind }: SpecChoices,
): string[] {
  if (parent === null)
    return kind === "plan"
      ? ["This plan has no parent spec, so it is not checked against one. Name one with --parent."]
      : [];
  const last = sources.history.endsOf(documentThread(parent)).at(-1);
  const isUnfinished =
    last &&
    last.decision?.verdict !== "approved" &&
    specStateOf(last).original.snapshot === versionId({ ...version, ...version.parent, parent: null });
  return isUnfinished ? [`The parent spec's own review, ${last.id}, has not approved it.`] : [];
}

/** An objection to a spec that no run could change. Another mode or profile buys no second draw. */
function isStandingObjection({ decision, stop }: Review): boolean {
  return (
    decision?.verdict === "changes_requested" && !stop && !decision.nextSteps.some(({ action }) => action === "resume")
  );
}
