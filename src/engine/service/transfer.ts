// Carrying a review of a change from one store to another, as from one CI run to the next.
import { join, resolve } from "node:path";
import * as z from "zod";
import { decodeText, sha256 } from "../bytes";
import { UserError } from "../errors";
import type { PeerId } from "../peers/catalog";
import type { Seat } from "../peers/seats";
import type { Material } from "../protocols/panel/material";
import { toReport } from "../report/report";
import type { RecordedEvent } from "../review/events";
import type { Review } from "../review/model";
import { reduce } from "../review/reduce";
import { MIGRATIONS } from "../store/schema";
import { repositoryAt } from "../subject/capture";
import { asideByName } from "../subject/file-kinds";
import { LINK_MODE } from "../subject/git-objects";
import { LIMITS, requireSize } from "../subject/limits";
import type { Services } from "./host";
import { threadOf } from "./thread";

const FORMAT = "cross-review";
const DAMAGED = "The file is damaged, or is no review of a change. Export it again.";

const bundleSchema = z.object({
  format: z.literal(FORMAT),
  version: z.int().min(1),
  /** Of the events, as JSON. It shows an accident, and is no signature. */
  sha256: z.string(),
  events: z.array(z.looseObject({ type: z.string(), at: z.int().min(0).max(8e15) })).min(1),
  blobs: z.array(z.string()),
});

type Site = NonNullable<Awaited<ReturnType<typeof repositoryAt>>>;

function isOfChange({ protocol, pipeline, drafting, subject }: Review): boolean {
  const isChange = ["current", "staged", "range", "commit", "patch"].includes(subject.target.kind);
  return (protocol === "panel" || protocol === "opinion") && isChange && !pipeline && !drafting;
}

/** An event without what belongs to one store or machine. */
function portable({ imported: _, ...event }: RecordedEvent): RecordedEvent {
  if (event.type !== "review_started") return event;
  const { subject, terms } = event;
  return {
    ...event,
    subject: { ...subject, root: null },
    terms: { ...terms, spec: terms.spec && { ...terms.spec, file: "" } },
  };
}

/** The review with its masked code and replies. */
export function exportReview({ store }: Services, id: string): string {
  const fullId = store.resolveId(id);
  if (store.leases.isHeld(fullId)) throw new UserError(`Review ${fullId} is still running. Wait for it, or cancel it.`);
  if (!isOfChange(store.load(fullId)))
    throw new UserError("Only the review of a change can be carried to another store. Use show for this one.");
  const events = store.events(fullId).map(portable);
  const head = { format: FORMAT, version: MIGRATIONS.length, sha256: sha256(JSON.stringify(events)) };
  return `${JSON.stringify({ ...head, events, blobs: store.textsOf(fullId) })}\n`;
}

/** Makes it a review of this repository, whose branch then carries its findings on. Returns its id. */
export async function importReview(
  services: Services,
  folder: string,
  bytes: Uint8Array,
  policyRef: string,
): Promise<string> {
  requireSize("The file", bytes.length, LIMITS.bundleBytes);
  const { events, blobs } = parseBundle(bytes);
  const site = await repositoryAt(services.surroundings, resolve(folder), policyRef);
  if (site === null)
    throw new UserError(`${resolve(folder)} is not in a git repository. Name the review's repository with --repo.`);
  const { id } = orDamaged(() =>
    checked(
      events.map((event) => settled(event, site)),
      blobs,
    ),
  );

  const { store } = services;
  store.transaction(() => {
    const known = store.has(id) ? store.events(id) : [];
    const isSame = (event: RecordedEvent, index: number): boolean =>
      index === 0 || index >= events.length || JSON.stringify(portable(event)) === JSON.stringify(events[index]);
    if (store.leases.isHeld(id) || !known.every(isSame))
      throw new UserError(`This store has gone on with review ${id} in another way. Delete it here first, or keep it.`);
    for (const text of blobs) store.putText(text);
    let review = known.reduce<Review | null>(reduce, null) as Review;
    for (const event of events.slice(known.length).map((added) => settled(added, site))) {
      review = reduce(review, event);
      store.append(event, review);
    }
    store.ledger.noteImported(review);
    const continued = store
      .threadEnds(review.thread ?? "")
      .filter((end) => end !== id && review.continues.includes(end));
    for (const earlier of continued) store.markContinued(store.load(earlier), id);
  });
  services.notify(id);
  return id;
}

/** The file decides neither where code may go, nor which files are read: it can name only what the repository tracks. */
function settled(event: RecordedEvent, { repository: { root }, tree, policy }: Site): RecordedEvent {
  if (event.type !== "review_started") return { ...event, imported: true };
  const { terms, snapshot } = event;
  const { prefix } = event.subject;
  const isFolder = prefix.endsWith("/") && tree.some(({ path }) => path.startsWith(prefix));
  const subject = { ...event.subject, root, prefix: isFolder ? prefix : "" };
  const spec = tree.find(({ path, mode }) => path === terms.spec?.path && mode !== LINK_MODE);
  return {
    ...event,
    imported: true,
    subject,
    thread: event.thread && threadOf({ subject, branch: snapshot.branch, id: snapshot.id }),
    terms: { ...terms, policy, spec: terms.spec && { ...terms.spec, file: spec ? join(root, spec.path) : "" } },
  };
}

/** Throws unless the events make one whole review that can be shown. */
function checked(events: RecordedEvent[], blobs: string[]): Review {
  const review = events.reduce<Review | null>(reduce, null) as Review;
  const { id, snapshots, calls, turns, evidence } = review;
  const texts = new Map(blobs.map((text) => [sha256(text), text]));
  const needed = [
    ...snapshots.map(({ blob }) => blob),
    ...calls.flatMap(({ result }) => result?.reply ?? []),
    ...turns.flatMap(({ message, briefMessage }) => [message ?? [], briefMessage ?? []].flat()),
    ...evidence.map((item) => item.sha256),
  ];
  const isWhole =
    isOfChange(review) &&
    review.events === events.length &&
    /^[0-9a-f]{12}$/.test(id) &&
    snapshots.every(({ base }) => /^[0-9a-f]*$/.test(base ?? "")) &&
    calls.every(({ result, reserved }) => Number.isSafeInteger(result?.cost ?? reserved)) &&
    needed.every((hash) => texts.has(hash));
  if (!isWhole) throw new Error(DAMAGED);
  toReport(review, { running: false, continuedBy: null, blobs: { blob: (hash) => JSON.parse(texts.get(hash) ?? "") } });
  return review;
}

function orDamaged<T>(read: () => T): T {
  try {
    return read();
  } catch {
    throw new UserError(DAMAGED);
  }
}

function parseBundle(bytes: Uint8Array): { events: RecordedEvent[]; blobs: string[] } {
  const json = orDamaged(() => JSON.parse(decodeText(bytes)));
  if (json?.format === FORMAT && json.version > MIGRATIONS.length)
    throw new UserError("A newer Cross Review wrote that file. Update this one.");
  if (bundleSchema.safeParse(json).data?.sha256 !== sha256(JSON.stringify(json?.events ?? null)))
    throw new UserError(DAMAGED);
  return json;
}

/** An imported review goes on only with peers that this user seats, and files that this repository lets out. */
export function requireSendable(
  { id, subject, terms, evidence }: Review,
  { snapshot }: Material,
  seats: Seat[],
  own: PeerId[],
): void {
  const stranger = seats.find(({ peer, barred, required }) => barred === null && !required && !own.includes(peer));
  if (stranger)
    throw new UserError(
      `The imported review ${id} has ${stranger.peer} on its panel, and yours has not. Review the change afresh.`,
    );
  const aside = asideByName({ ...subject, paths: [] }, terms.policy.exclude);
  const lookedUp = evidence.flatMap(({ excerpts }) => excerpts ?? []).map(({ path }) => ({ path, oldPath: null }));
  const withheld = [...snapshot.files, ...lookedUp].find((file) => aside({ ...file, tracked: true }) === "excluded");
  if (withheld)
    throw new UserError(
      `The imported review ${id} holds ${withheld.path}, which this repository excludes. Review the change afresh.`,
    );
}
