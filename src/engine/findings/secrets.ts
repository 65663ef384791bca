import { sha256 } from "../bytes";
import type { Claim } from "../review/model";
import type { Snapshot } from "../subject/model";

export function secretClaims({ id, addedSecrets }: Snapshot): Claim[] {
  return addedSecrets.map(({ kind, path, line, quote, tag }) => ({
    by: "engine",
    snapshot: id,
    shard: 0,
    severity: "critical",
    title: `The change adds a secret (${kind})`,
    detail: "It was masked, and no peer saw it. Take it out of the change and its history, and revoke it.",
    fix: null,
    outsideFocus: false,
    outOfScope: false,
    dormant: false,
    codeChanged: false,
    state: "open",
    // The tag keeps a dismissal from covering another value behind the same mask.
    citation: {
      path,
      quote,
      problem: null,
      anchor: {
        path,
        side: "new",
        line,
        endLine: line,
        oldLine: null,
        inChange: true,
        places: 1,
        evidence: null,
        sha256: sha256(quote + tag),
      },
    },
  }));
}
