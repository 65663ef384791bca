// Carrying a review from one store to another, as from one CI run to the next.

import { basename, join, resolve } from "node:path";
import * as z from "zod";
import { decodeText, sha256 } from "../../base/bytes";
import { nullIfUserError, UserError } from "../../base/errors";
import type { Blobs } from "../../model/blobs";
import type { RecordedEvent } from "../../model/events";
import { currentSnapshot } from "../../model/queries";
import type { Review } from "../../model/review";
import type { Seat } from "../../model/seat";
import type { Target } from "../../model/subject";
import type { PeerDirectory } from "../../peers/directory";
import { apply, protocolOf, replay } from "../../protocols";
import { excludedFilesIn } from "../../protocols/shared/change/excluded-since";
import { editsOf } from "../../report/labels";
import { toReport } from "../../report/report";
import { readEvents, toStored } from "../../store/codec";
import { piecesOf, readBlob } from "../../store/pieces";
import { MIGRATIONS } from "../../store/schema";
import { repositoryAt } from "../../subject/capture";
import { pathIn, realFile } from "../../subject/capture-document";
import { openRepository } from "../../subject/git";
import { LINK_MODE } from "../../subject/git-objects";
import { LIMITS, requireSize } from "../../subject/limits";
import { knownCommits } from "../../subject/line-of-work";
import { requirePerson } from "../agents/shell";
import type { Services } from "../host";

const FORMAT = "cross-review";
const DAMAGED = "The file is damaged, or is no exported review. Export it again.";

const bundleSchema = z.object({
  format: z.literal(FORMAT),
  version: z.int().min(1),
  /** Of the events, as JSON. It shows an accident, and is no signature. */
  sha256: z.string(),
  events: z.array(z.looseObject({ type: z.string(), at: z.int().min(0).max(8e15) })).min(1),
  blobs: z.array(z.string()),
});

type Site = NonNullable<Awaited<ReturnType<typeof repositoryAt>>>;

/** A text that a program handed in belongs to that program's session. */
function canTravel(review: Review): boolean {
  const { kind } = review.subject.target;
  return kind !== "text" && protocolOf(review).subjects.includes(kind);
}

function withDocuments(target: Target, rename: (file: string) => string): Target {
  if (target.kind !== "document") return target;
  return { ...target, file: rename(target.file), parent: target.parent === null ? null : rename(target.parent) };
}

/** An event without what belongs to one store or machine. */
function portable({ imported: _, ...event }: RecordedEvent): RecordedEvent {
  if (event.type === "document_moved")
    throw new UserError(`${basename(event.file)} was reviewed under another name. Review it again, and export that.`);
  if (event.type !== "review_started") return event;
  const { subject, terms } = event;
  const target = withDocuments(subject.target, (file) => {
    const path = pathIn(subject.root, file);
    if (path !== null) return path;
    throw new UserError(
      `${basename(file)} is outside the review's repository, so no other store could find it. Use show.`,
    );
  });
  return {
    ...event,
    subject: { ...subject, root: null, target },
    terms: { ...terms, spec: terms.spec && { ...terms.spec, file: "" } },
  };
}

/** The review with its masked code and replies. */
export function exportReview({ store }: Services, id: string): string {
  const fullId = store.resolveId(id);
  if (store.leases.isHeld(fullId)) throw new UserError(`Review ${fullId} is still running. Wait for it, or cancel it.`);
  if (!canTravel(store.load(fullId)))
    throw new UserError(
      "Only the review of a change or a file can be carried to another store. Use show for this one.",
    );
  const events = store.events(fullId).map(portable).map(toStored);
  const head = { format: FORMAT, version: MIGRATIONS.length, sha256: sha256(JSON.stringify(events)) };
  return `${JSON.stringify({ ...head, events, blobs: store.textsOf(fullId) })}\n`;
}

/** Those of these repositories that have the commit on which an exported review rests. */
export async function repositoriesOf(
  services: Services,
  bytes: Uint8Array,
  folders: readonly string[],
): Promise<string[]> {
  const { events, blobs } = parseBundle(bytes);
  const { base, head } = currentSnapshot(orDamaged(() => checked(events, blobs)));
  const commits = [base, head].flatMap((commit) => commit || []);
  const found: string[] = [];
  for (const folder of folders) {
    const repository = await openRepository(services.environment.git, resolve(folder)).catch(nullIfUserError);
    if (repository && (await knownCommits(repository, commits)).size > 0) found.push(folder);
  }
  return found;
}

/**
 * Makes it a review of this repository, whose code then carries its findings on, and returns its id. The file is taken
 * at its word, verdict and all, and held to the policy at `policyRef`.
 */
export async function importReview(
  services: Services,
  folder: string,
  bytes: Uint8Array,
  policyRef = "HEAD",
): Promise<string> {
  requirePerson(services, "import a review");
  requireSize("The file", bytes.length, LIMITS.bundleBytes);
  const { events, blobs } = parseBundle(bytes);
  const site = await repositoryAt(services.environment, resolve(folder), policyRef);
  if (site === null)
    throw new UserError(`${resolve(folder)} is not in a git repository. Name the review's repository with --repo.`);
  const { id } = orDamaged(() => checked(events, blobs));
  const own = orDamaged(() => events.map((event) => settled(event, site)));

  const { store } = services;
  store.transaction(() => {
    const known = store.has(id) ? store.events(id) : [];
    const isSame = (event: RecordedEvent, index: number): boolean =>
      index === 0 || index >= events.length || JSON.stringify(portable(event)) === JSON.stringify(events[index]);
    if (store.leases.isHeld(id) || !known.every(isSame))
      throw new UserError(`This store has gone on with review ${id} in another way. Delete it here first, or keep it.`);
    for (const text of blobs) store.putText(text);
    let review = replay(known);
    for (const event of own.slice(known.length)) {
      review = apply(review, event);
      store.append(event, review);
    }
    store.charges.noteImported(review);
    const { branch } = currentSnapshot(review);
    const continued = review.continues.filter((earlier) => store.has(earlier) && store.continuedBy(earlier) === null);
    // What was found here after the other store took it over stays open.
    for (const earlier of continued.map((end) => store.load(end)))
      if (earlier.updatedAt <= review.createdAt && currentSnapshot(earlier).branch === branch)
        store.markContinued(earlier, id);
  });
  services.notify(id);
  return id;
}

/** The file decides neither where code may go, nor which files are read: it can name only what the repository tracks. */
function settled(event: RecordedEvent, { repository: { root }, tree, policy }: Site): RecordedEvent {
  if (event.type !== "review_started") return { ...event, imported: true };
  const { terms } = event;
  const { prefix } = event.subject;
  const isFolder = prefix.endsWith("/") && tree.some(({ path }) => path.startsWith(prefix));
  const fileAt = (named: string | undefined): string | null =>
    named !== undefined && tree.some(({ path, mode }) => path === named && mode !== LINK_MODE)
      ? join(root, named)
      : null;
  const target = withDocuments(event.subject.target, (path) => {
    const file = fileAt(path);
    if (file !== null) return realFile(file);
    throw new UserError(`The review is of ${path}, which this repository does not track. Commit it first.`);
  });
  const subject = { ...event.subject, root, target, prefix: isFolder ? prefix : "" };
  const thread = event.thread && protocolOf(event).threadOf?.(target);
  return {
    ...event,
    imported: true,
    subject,
    thread: thread ?? null,
    terms: { ...terms, policy, spec: terms.spec && { ...terms.spec, file: fileAt(terms.spec.path) ?? "" } },
  };
}

/** Throws unless the events make one whole review that can be shown. */
function checked(events: RecordedEvent[], blobs: string[]): Review {
  const review = replay(events);
  const { id, snapshots, calls, turns, evidence } = review;
  const texts = new Map(blobs.map((text) => [sha256(text), text]));
  const needed = [
    ...snapshots.flatMap(({ blob }) => [blob, ...piecesOf(texts.get(blob) ?? "")]),
    ...calls.flatMap(({ result }) => result?.reply ?? []),
    ...turns.flatMap(({ message, briefMessage }) => [message ?? [], briefMessage ?? []].flat()),
    ...turns.flatMap(({ answers = {} }) => Object.values(answers)),
    ...evidence.map((item) => item.sha256),
  ];
  const isWhole =
    canTravel(review) &&
    review.events === events.length &&
    events.every(({ type }) => type !== "document_moved") &&
    /^[0-9a-f]{12}$/.test(id) &&
    snapshots.every(({ base, head }) => /^[0-9a-f]*$/.test(`${base ?? ""}${head ?? ""}`)) &&
    calls.every(({ result, reserved }) => Number.isSafeInteger(result?.cost ?? reserved)) &&
    needed.every((hash) => texts.has(hash));
  if (!isWhole) throw new Error(DAMAGED);
  const report = toReport(review, {
    running: false,
    continuedBy: null,
    blobs: { blob: (hash) => readBlob(hash, (wanted) => texts.get(wanted) ?? "") },
  });
  // Edits must be shown under the name of the file that they would go into.
  if (report.target.kind === "document" && editsOf(report)?.path !== report.target.file) throw new Error(DAMAGED);
  return review;
}

function orDamaged<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(DAMAGED);
  }
}

function parseBundle(bytes: Uint8Array): { events: RecordedEvent[]; blobs: string[] } {
  const json = orDamaged(() => JSON.parse(decodeText(bytes)));
  if (json?.format === FORMAT && json.version > MIGRATIONS.length)
    throw new UserError("A newer Cross Review wrote that file. Update this one.");
  if (bundleSchema.safeParse(json).data?.sha256 !== sha256(JSON.stringify(json?.events ?? null)))
    throw new UserError(DAMAGED);
  return { events: orDamaged(() => readEvents(json.events).events), blobs: json.blobs };
}

/** A review goes on only with files that the repository lets out today, and an imported one only with this user's peers. */
export function requireSendable(review: Review, seats: Seat[], directory: PeerDirectory, blobs: Blobs): void {
  const { id, terms, imported } = review;
  const own = [...directory.byDefault(), ...(directory.settings.panel ?? [])];
  const stranger = seats.find(
    ({ peer, unavailable, required }) => unavailable === null && !required && !own.includes(peer),
  );
  if (imported && stranger)
    throw new UserError(
      `The imported review ${id} has ${stranger.peer} on its panel, and yours has not. Review it afresh.`,
    );
  const [withheld] = excludedFilesIn(review, terms.policy.exclude, blobs);
  if (withheld)
    throw new UserError(
      `${imported ? "The imported review" : "Review"} ${id} holds ${withheld}, which this repository excludes. Review it afresh.`,
    );
}
