// Whose agreement an approval takes: two vendors, and some that are not the author's.

import { listed } from "../../../base/format";
import { type ApiPeerId, PEERS } from "../../../model/catalog";
import type { Policy } from "../../../model/policy";
import type { Terms } from "../../../model/review";
import type { Settings } from "../../../settings/settings";

type Vendors = readonly (string | null)[];
export type VendorRule = Pick<Terms, "author" | "independentVendors">;

/** What the sessions tools promise, and what a review without a count of its own is held to. */
export const TWO_BESIDES_THE_AUTHOR = 2;

export function independentVendorsAsked(user: Pick<Settings, "independentVendors">, policy: Policy): number {
  return Math.max(user.independentVendors, policy.independentVendors ?? 0);
}

/** Each known vendor once, but for the author's. */
export function independentVendors(vendors: Vendors, author: ApiPeerId | null): string[] {
  const authors = author && PEERS[author].vendor;
  return [...new Set(vendors.flatMap((vendor) => (vendor === null || vendor === authors ? [] : [vendor])))];
}

/** What approval takes and what these vendors come to, in words; null if they are enough. */
export function lackOfVendors(vendors: Vendors, rule: VendorRule): { takes: string; has: string } | null {
  const { author, independentVendors: asked = TWO_BESIDES_THE_AUTHOR } = rule;
  // Of two vendors, one is never the author's.
  const leftOut = asked > 1 ? author : null;
  const counted = independentVendors(vendors, leftOut);
  if (counted.length >= Math.max(2, asked)) return null;
  return {
    takes: `${asked > 2 ? asked : "two"} vendors${leftOut ? ` besides the author's (${PEERS[leftOut].vendor})` : ""}`,
    has: counted.length === 0 ? "none" : `only ${listed(counted)}`,
  };
}

export function whyPanelCannotApprove(vendors: Vendors, rule: VendorRule): string | null {
  const lack = lackOfVendors(vendors, rule);
  return lack && `This panel cannot approve: that takes ${lack.takes}, and it has ${lack.has}.`;
}

export function howIndependent(vendors: Vendors, author: ApiPeerId | null): string {
  const [all, independent] = [independentVendors(vendors, null).length, independentVendors(vendors, author).length];
  return author === null
    ? `${all} vendors approve. No author is named, so all count as independent.`
    : `${all} vendors approve, ${independent} of them independent of the author's (${PEERS[author].vendor}).`;
}
