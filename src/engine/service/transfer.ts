// Carrying a review of a change from one store to another, as from one CI run to the next.
import { join, resolve } from "node:path";
import * as z from "zod";
import { decodeText, sha256 } from "../bytes";
import { UserError } from "../errors";
import { insidePath } from "../evidence/base-tree";
import { toReport } from "../report/report";
import type { RecordedEvent } from "../review/events";
import type { Review } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { reduce } from "../review/reduce";
import { MIGRATIONS } from "../store/schema";
import { repositoryAt } from "../subject/capture";
import { LIMITS, requireSize } from "../subject/limits";
import type { Services } from "./host";
import { threadOf } from "./thread";

const FORMAT = "cross-review";

const bundleSchema = z.object({
  format: z.literal(FORMAT),
  version: z.int().min(1),
  events: z.array(z.looseObject({ type: z.string(), at: z.int().min(0).max(8e15) })).min(1),
  blobs: z.array(z.string()),
});

const isOfChange = ({ protocol }: Pick<Review, "protocol">): boolean => protocol === "panel" || protocol === "opinion";

/** The review with its masked code and replies. It names no folder of this machine. */
export function exportReview({ store }: Services, id: string): string {
  const fullId = store.resolveId(id);
  if (store.leases.isHeld(fullId)) throw new UserError(`Review ${fullId} is still running. Wait for it, or cancel it.`);
  if (!isOfChange(store.load(fullId)))
    throw new UserError("Only the review of a change can be carried to another store. Use show for this one.");
  const events = store.events(fullId).map((event) => {
    if (event.type !== "review_started") return event;
    const { subject, terms } = event;
    return {
      ...event,
      subject: { ...subject, root: null },
      terms: { ...terms, spec: terms.spec && { ...terms.spec, file: "" } },
    };
  });
  return `${JSON.stringify({ format: FORMAT, version: MIGRATIONS.length, events, blobs: store.textsOf(fullId) })}\n`;
}

/** Makes it a review of this repository, whose branch then carries its findings on. Returns its id. */
export async function importReview(services: Services, folder: string, bytes: Uint8Array): Promise<string> {
  requireSize("The file", bytes.length, LIMITS.bundleBytes);
  const { events, blobs } = parseBundle(bytes);
  const site = await repositoryAt(services.surroundings, resolve(folder));
  if (site === null)
    throw new UserError(`${resolve(folder)} is not in a git repository. Name the review's repository with --repo.`);
  const { root } = site.repository;
  const { store } = services;
  const damaged = new UserError("The file is damaged, or is no review of a change. Export it again.");
  const [start] = events;
  if (start?.type !== "review_started" || !isOfChange(start) || !/^[0-9a-f]{12}$/.test(start.id)) throw damaged;

  const texts = new Map(blobs.map((text) => [sha256(text), text]));
  const states: Review[] = [];
  try {
    const { subject, terms, snapshot } = start;
    const specPath = terms.spec && insidePath(terms.spec.path);
    if (insidePath(subject.prefix) === null || specPath === null || !/^[0-9a-f]*$/.test(snapshot.base ?? ""))
      throw damaged;
    if (!["current", "staged", "range", "commit", "patch"].includes(subject.target.kind)) throw damaged;
    // The file decides neither where code may go, nor which files are read.
    start.subject = { ...subject, root };
    start.terms = {
      ...terms,
      policy: site.policy,
      spec: terms.spec && { ...terms.spec, file: join(root, specPath ?? "") },
    };
    start.thread &&= threadOf({ subject: start.subject, branch: snapshot.branch, id: snapshot.id });
    start.imported = true;
    for (const event of events) states.push(reduce(states.at(-1) ?? null, event));
    const review = states.at(-1) as Review;
    const needed = [
      currentSnapshot(review).blob,
      ...review.calls.flatMap(({ result }) => result?.reply ?? []),
      ...review.evidence.map((item) => item.sha256),
    ];
    if (!needed.every((hash) => texts.has(hash)) || review.id !== start.id) throw damaged;
    toReport(review, {
      running: false,
      continuedBy: null,
      blobs: { blob: (hash) => JSON.parse(texts.get(hash) ?? "") },
    });
  } catch {
    throw damaged;
  }

  store.transaction(() => {
    const known = store.has(start.id) ? store.events(start.id) : [];
    const isSame = (event: RecordedEvent, index: number): boolean =>
      index === 0 || index >= events.length || JSON.stringify(event) === JSON.stringify(events[index]);
    if (store.leases.isHeld(start.id) || !known.every(isSame))
      throw new UserError(
        `This store has gone on with review ${start.id} in another way. Delete it here first, or keep it.`,
      );
    for (const text of texts.values()) store.putText(text);
    for (const [index, event] of events.entries())
      if (index >= known.length) store.append(event, states[index] as Review);
    store.ledger.noteImported(states.at(-1) as Review);
    for (const earlier of start.continues.filter(
      (id) => store.has(id) && store.continuedBy(id) === null && id !== start.id,
    ))
      store.markContinued(store.load(earlier), start.id);
  });
  services.notify(start.id);
  return start.id;
}

function parseBundle(bytes: Uint8Array): { events: RecordedEvent[]; blobs: string[] } {
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes));
  } catch {
    // The schema's refusal below says it.
  }
  const { data } = bundleSchema.safeParse(json);
  if (data === undefined) throw new UserError("That is not a file that cross-review export wrote.");
  if (data.version > MIGRATIONS.length) throw new UserError("A newer Cross Review wrote that file. Update this one.");
  return { events: (json as { events: RecordedEvent[] }).events, blobs: data.blobs };
}
