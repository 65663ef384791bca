import { isExperimental } from "../model/catalog";
import { isSubscription } from "../model/seat";
import type { Peer } from "./routes/peer";

const SMALL = /(^|[^a-z])(mini|nano|lite|haiku|luna|flash|fast|small|tiny)/;
const LARGE = /(^|[^a-z])(opus|pro|sol|ultra|large|max)/;
/** These cost twice as much as the large ones, or more, in Copilot's credits too. */
const DEAREST = /(^|[^a-z])(fable|astra)|gpt-.*-pro/;

/** A guess from the name alone: its size class, then its version. */
function strength(model: string): [number, number] {
  const name = model.toLowerCase();
  const [, major = "0", minor = "0"] = /(\d{1,2})(?:[.-](\d)(?!\d))?/.exec(name) ?? [];
  const version = Number(major) + Number(minor) / 10;
  // A large model outranks a middling one that is up to half a version newer.
  return [SMALL.test(name) ? 0 : DEAREST.test(name) ? 1 : 2, version + (LARGE.test(name) ? 0.55 : 0)];
}

function isStronger(a: string, b: string): boolean {
  const [[classA, versionA], [classB, versionB]] = [strength(a), strength(b)];
  return classA > classB || (classA === classB && versionA > versionB);
}

/** Among the editor's models, one of a plan comes before one on the user's own key. */
function isBetter(a: Peer, b: Peer): boolean {
  if (a.kind !== b.kind) return false;
  return isSubscription(a) === isSubscription(b) ? isStronger(a.model, b.model) : isSubscription(a);
}

/** What we would propose for each known vendor: from the first kind of route that has it, the strongest model short of the dearest. */
export function strongestOfEachVendor(candidates: readonly Peer[]): Peer[] {
  const best = new Map<string, Peer>();
  for (const candidate of candidates) {
    if (candidate.vendor === null || candidate.unavailable !== null || isExperimental(candidate.peer)) continue;
    const known = best.get(candidate.vendor);
    if (known === undefined || isBetter(candidate, known)) best.set(candidate.vendor, candidate);
  }
  return [...best.values()];
}
