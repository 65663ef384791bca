// Where the saved panel and the user's keys and endpoints have come apart.

import { listed } from "../../base/format";
import { apiPartsOf, isOpenRouterPeer, type PeerId } from "../../model/catalog";
import type { PeerDirectory } from "../../peers/directory";

/** Follows the peer's name in a sentence. */
export function whyRemoved(peer: PeerId): string {
  return apiPartsOf(peer) || isOpenRouterPeer(peer) ? "has no key" : "is not among your endpoints";
}

export function removalNotices({ removed, settings }: PeerDirectory): string[] {
  return removed
    .filter((peer) => !settings.panel?.includes(peer))
    .map((peer) => `${peer} ${whyRemoved(peer)}, so it is left off the panel. Restore it, or choose reviewers again.`);
}

/** Those that would be seated by default, and that the saved panel has no model of. */
export function leftOut(directory: PeerDirectory): PeerId[] {
  const seated = directory.settings.panel?.map((peer) => apiPartsOf(peer)?.key ?? peer);
  return seated ? directory.byDefault().filter((peer) => !seated.includes(peer)) : [];
}

export function panelChecks(directory: PeerDirectory): { id: string; state: "unset" | "problem"; message: string }[] {
  const unknown = (directory.settings.panel ?? []).filter((peer) => !directory.knows(peer));
  const spare = leftOut(directory);
  const notes = [
    ...unknown.map((peer) => `${peer} ${whyRemoved(peer)}. Restore it, or choose reviewers again.`),
    ...removalNotices(directory),
    ...(spare.length > 0 ? [`It does not include ${listed(spare)}. Choose reviewers again to change that.`] : []),
  ];
  if (notes.length === 0) return [];
  return [{ id: "panel", state: unknown.length > 0 ? "problem" : "unset", message: notes.join(" ") }];
}
