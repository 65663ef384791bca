import { listed } from "../src/engine/base/format";
import type { FindingReport, PeerReport } from "../src/extension/panel/messages";

const OF_RAISER = { open: "raised", withdrawn: "withdrew", fixed: "fixed" } as const;
const OF_VOTER = {
  uphold: "upheld",
  reject: "rejected",
  fixed: "fixed",
  duplicate: "repeat",
  unsure: "unsure",
} as const;

export type Stance = (typeof OF_RAISER)[keyof typeof OF_RAISER] | (typeof OF_VOTER)[keyof typeof OF_VOTER];

/** A peer's last word on a finding. */
export function stanceOf({ reports, votes }: FindingReport, peer: string): Stance | undefined {
  const own = reports.find(({ by }) => by === peer);
  const vote = votes.findLast((cast) => cast.peer === peer);
  return own ? OF_RAISER[own.state] : vote && OF_VOTER[vote.vote];
}

const PHRASES: [Stance, string][] = [
  ["upheld", "upheld by"],
  ["rejected", "rejected by"],
  ["withdrew", "withdrawn by"],
  ["fixed", "found fixed by"],
];

/** Such as "Raised by codex, upheld by claude and gemini, 2 unsure". */
export function agreementOn(finding: FindingReport, peers: PeerReport[]): string {
  const names = [...new Set([...finding.raisedBy, ...peers.map(({ id }) => id)])];
  const who = (stance: Stance): string[] => names.filter((name) => stanceOf(finding, name) === stance);
  const raised = `Raised by ${listed(finding.raisedBy)}`;
  if (names.length > 2 && who("raised").length + who("upheld").length === names.length)
    return `${raised} · all ${names.length} agree`;
  const others = PHRASES.map(([stance, phrase]) => who(stance).length > 0 && `${phrase} ${listed(who(stance))}`);
  return [raised, ...others, who("unsure").length > 0 && `${who("unsure").length} unsure`].filter(Boolean).join(" · ");
}
