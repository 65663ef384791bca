import { sha256 } from "../base/bytes";
import type { Claim } from "../model/review";
import type { AddedSecret, Snapshot } from "../model/subject";
import { withPlainMasks } from "../subject/secrets/mask";

export function secretTitle({ kind, commit }: Pick<AddedSecret, "kind" | "commit">): string {
  if (commit === undefined) return `The change adds a secret (${kind})`;
  return `${commit.startsWith("patch ") ? `The series' ${commit}` : `Commit ${commit}`} adds a secret (${kind})`;
}

export function secretClaims({ id, addedSecrets }: Snapshot): Claim[] {
  return addedSecrets.map(({ kind, path, line, quote, tag, commit }) => ({
    by: "engine",
    snapshot: id,
    shard: 0,
    severity: "critical",
    title: secretTitle({ kind, commit }),
    detail:
      commit === undefined
        ? "It was masked, and no reviewer saw it. Take it out of the change and its history, and revoke it."
        : "Whoever gets the history can read it there, even after a later commit takes it out. No reviewer saw it. Rewrite the history without it, and revoke it if it was shared.",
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
        sha256: sha256(withPlainMasks(quote) + tag),
      },
    },
  }));
}
