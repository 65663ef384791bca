import { setImmediate } from "node:timers/promises";

let last: Promise<void> = Promise.resolve();

/**
 * Lets the editor's other work run between the pieces of a long job. Callers go on in order, one to a pass of the event
 * loop: woken together, six peers' pieces would add up to one long stall.
 */
export function yieldToEventLoop(): Promise<void> {
  last = last.then(() => setImmediate());
  return last;
}
