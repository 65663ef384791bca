// Two uses of a request that a service turns away, which costs nothing.

import { messageOf } from "../../base/errors";
import type { Connection, ModelListing } from "../connection";

const LACKS_PROMPT = /\b(messages?|input)\b/i;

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

/** For a service with no free look-up. If a request with no prompt is refused for that, its key and address are right. */
export async function foundIfOnlyEmpty(emptyRequest: Promise<unknown>): Promise<ModelListing> {
  try {
    await emptyRequest;
  } catch (error) {
    // The SDKs may quote the whole body, where "message" is a field's name.
    const words = messageOf(error).replaceAll('"message":', "");
    if (statusOf(error) !== 400 || !LACKS_PROMPT.test(words)) throw error;
  }
  return { found: true, retiresAt: null };
}
