// Events to and from their stored form. What is read is checked, since a store can be damaged and an export comes from outside.

import type { RecordedEvent } from "../model/events";
import type { Review } from "../model/review";
import { STORED_EVENT } from "../model/stored";
import { apply, protocolOf, protocolStoredAs } from "../protocols";

export function toStored(event: RecordedEvent): object {
  if (event.type !== "review_started") return event;
  const { state, ...start } = event;
  const { name = event.protocol, stateField = "state" } = protocolOf(event).stored ?? {};
  return { ...start, protocol: name, [stateField]: state };
}

/** `review` is what the events before this one have made. Throws if it is no event of that review. */
function fromStored(review: Review | null, stored: Record<string, unknown>): RecordedEvent {
  const protocol = review ? protocolOf(review) : protocolStoredAs(stored.protocol);
  const { stateField = "state", state, events } = protocol.stored ?? {};
  // The value itself is kept, with its order of keys: exports are compared as text.
  if (
    !Number.isSafeInteger(stored.at) ||
    !(STORED_EVENT.safeParse(stored).success || events?.safeParse(stored).success)
  )
    throw new Error(`A ${stored.type} event is not as it should be.`);
  if (stored.type !== "review_started") return stored as RecordedEvent;
  const { [stateField]: own, ...start } = stored;
  state?.parse(own);
  return { ...start, protocol: protocol.id, state: state && own } as RecordedEvent;
}

/** The events in the engine's form, and the review that they make, on top of `before`. */
export function readEvents(
  stored: readonly object[],
  before: Review | null = null,
): { events: RecordedEvent[]; review: Review } {
  let review = before;
  const events = stored.map((json) => {
    const event = fromStored(review, json as Record<string, unknown>);
    review = apply(review, event);
    return event;
  });
  if (review === null) throw new Error("A review has no events.");
  return { events, review };
}
