import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileProblem, UserError } from "../../base/errors";
import { yieldToEventLoop } from "../../base/event-loop";
import { replaceFile } from "../../base/replace-file";
import type { Review } from "../../model/review";
import { realPlace } from "../../subject/capture-document";
import { openRepository } from "../../subject/git";
import { RECEIPTS_FILE } from "../../subject/ledger";
import type { Services } from "../host";
import { receiptsOf, withReceipts } from "./receipts";
import { type TrackRecord, trackRecords } from "./stats";

/** Reading more would take seconds. */
const MOST_REVIEWS = 2000;

export interface LedgerExport {
  file: string;
  added: number;
  updated: number;
}

/** Oldest first. A damaged review is passed over. */
async function reviewsIn({ store }: Services, root: string | undefined): Promise<Review[]> {
  const reviews: Review[] = [];
  for (const { id } of store.summaries(MOST_REVIEWS, root).reverse()) {
    await yieldToEventLoop();
    try {
      const review = store.load(id);
      // A copy's marks count, and its peers' work has been counted in the original.
      reviews.push(review.copyOf ? { ...review, seats: [] } : review);
    } catch {}
  }
  return reviews;
}

export async function rootOf(services: Services, folder: string): Promise<string> {
  return (await openRepository(services.environment.git, resolve(folder))).root;
}

/** With `folder`, only for its repository. */
export async function readStats(services: Services, folder?: string): Promise<TrackRecord[]> {
  return trackRecords(await reviewsIn(services, folder === undefined ? undefined : await rootOf(services, folder)));
}

export async function exportLedger(services: Services, folder: string, named?: string): Promise<LedgerExport> {
  const root = await rootOf(services, folder);
  const wanted = named === undefined ? join(root, RECEIPTS_FILE) : resolve(named);
  const receipts = receiptsOf(await reviewsIn(services, root));
  try {
    const file = realPlace(wanted);
    // A repository must not be able to point its ledger at a file elsewhere.
    if (named === undefined && file !== join(realPlace(root), RECEIPTS_FILE))
      throw new UserError(`${RECEIPTS_FILE} is behind a link. Name the file with --file.`);
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    if (!isUtf8(bytes) || bytes.includes(0))
      throw new UserError(`${wanted} is not UTF-8 text, so nothing was written. Save it as UTF-8.`);
    const { text, added, updated } = withReceipts(bytes.toString(), receipts);
    if (added + updated > 0) {
      mkdirSync(dirname(file), { recursive: true });
      replaceFile(file, text);
    }
    return { file: wanted, added, updated };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${wanted} cannot be written (${fileProblem(error)}). Check it, or name another with --file.`);
  }
}
