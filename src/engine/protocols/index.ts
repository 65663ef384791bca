// The one list of protocols.

import type { RecordedEvent } from "../model/events";
import { reduce } from "../model/reduce";
import type { Review } from "../model/review";
import { OPINION } from "./opinion/opinion";
import { PANEL } from "./panel/panel";
import type { RefineRequest } from "./refine/open";
import { REFINE } from "./refine/refine";
import type { Protocol } from "./shared/protocol";
import type { ChangeRequest, CommonRequest } from "./shared/request";
import type { SpecRequest } from "./spec/request";
import { SPEC } from "./spec/spec";

export type AnyRequest = ChangeRequest | SpecRequest | RefineRequest;

const PROTOCOLS = new Map<string, Protocol>();

export function register<Request extends CommonRequest, Own>(protocol: Protocol<Request, Own>): void {
  PROTOCOLS.set(protocol.id, protocol as unknown as Protocol);
}

register(PANEL);
register(OPINION);
register(SPEC);
register(REFINE);

/** Of a review or a request. */
export function protocolOf({ protocol = PANEL.id }: { protocol?: string }): Protocol {
  const known = PROTOCOLS.get(protocol);
  if (known === undefined) throw new Error(`There is no protocol ${protocol}.`);
  return known;
}

export function protocolStoredAs(name: unknown): Protocol {
  return protocolOf({
    protocol: [...PROTOCOLS.values()].find(({ stored }) => stored?.name === name)?.id ?? String(name),
  });
}

/** The review after one more event. */
export function apply(review: Review | null, event: RecordedEvent): Review {
  return reduce(review, event, protocolOf(event.type === "review_started" ? event : (review ?? {})).reduce);
}

export function replay(events: readonly RecordedEvent[]): Review {
  return events.reduce<Review | null>(apply, null) as Review;
}
