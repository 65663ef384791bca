// Two uses of a request that a service turns away, which costs nothing.

import { messageOf } from "../../base/errors";
import type { Connection, ModelListing } from "../connection";
import { kindOfStatus } from "../diagnose";

/** The routes that have refused the usual form of a request, in this process. */
const conceded = new Set<string>();

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | null)?.status;
}

/** Sends the usual form, and the other one if the service refuses that in these words. */
export async function sendOrConcede<T>(
  { baseUrl, sentModel }: Connection,
  refusal: RegExp,
  send: (concedes: boolean) => Promise<T>,
): Promise<T> {
  const route = `${baseUrl} ${sentModel}`;
  if (conceded.has(route)) return send(true);
  try {
    return await send(false);
  } catch (error) {
    if (statusOf(error) !== 400 || !refusal.test(messageOf(error))) throw error;
    conceded.add(route);
    return send(true);
  }
}

/** For a service with no free look-up. A request with no prompt must be refused, but not for its key or its model. */
export async function foundIfOnlyEmpty(emptyRequest: Promise<unknown>): Promise<ModelListing> {
  try {
    await emptyRequest;
  } catch (error) {
    if (statusOf(error) !== 400 || kindOfStatus(400, messageOf(error)) !== "rejected") throw error;
  }
  return { found: true, retiresAt: null };
}
