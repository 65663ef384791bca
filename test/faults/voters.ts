// What a voting peer can say, and what approval takes at the least. Written from docs/verdicts.md, not from the gate.
import { finding, isFirstLook, notReady, ready, vote } from "../support/replies";
import type { Received, Streamed } from "../support/vendors";
import type { Dice } from "./chance";
import { INVENTED, isTurnedAway } from "./mishaps";

/** One request as its server saw it. */
export interface Played {
  peer: string;
  /** A move, or a mishap. */
  move: string;
  /** The version of the subject that the request held. */
  version: string;
}

export function votersMoves(path: string, quote: string) {
  const voting = (verdict: string, proof: string): Streamed =>
    ready(quote, path, { votes: Array.from({ length: 30 }, (_, n) => vote(`F${n + 1}`, verdict, proof, path)) });
  const defect = (fields: object = {}): object => finding({ path, quote, ...fields });
  const asks = (kind: string, target: string): object[] => [{ kind, target, reason: "" }];
  return {
    ready: ready(quote, path),
    reject: voting("reject", quote),
    rejectWithoutQuote: voting("reject", INVENTED),
    fixed: voting("fixed", quote),
    readyWithBlocker: ready(quote, path, { findings: [defect()] }),
    readyWithAsk: ready(quote, path, { asks: asks("other", "a benchmark") }),
    objection: notReady(defect()),
    lesserObjection: notReady(defect({ severity: "low", title: "A small thing" })),
    inventedObjection: notReady(defect({ quote: INVENTED, title: "An invented thing" })),
    lookUp: { reply: { status: "NEEDS_EVIDENCE", asks: asks("search", "items") } },
    ask: { reply: { status: "NEEDS_EVIDENCE", asks: asks("other", "a benchmark") } },
  };
}

export type Move = keyof ReturnType<typeof votersMoves>;

const ALL_MOVES = Object.keys(votersMoves("", "")) as Move[];
export const CONTENT = ["ready", "reject", "rejectWithoutQuote", "fixed"];
const BLOCKERS = ["objection", "readyWithBlocker"];

/** Most objections come at first sight, and most later replies take them back. */
export function chooseMove(dice: Dice, turn: string, { texts }: Received): Move {
  const usual: Move[] = !isFirstLook({ texts })
    ? ["reject", "reject", "reject", "ready"]
    : ["ready", "ready", "fixed", "objection"];
  return dice.pick(`move ${turn}`, dice.fraction(`odd ${turn}`) < 0.2 ? ALL_MOVES : usual);
}

/** Only its raiser takes a finding back: with a quote if it had one that still checks, and as fixed only in a later version. */
function stands(own: Played[], raising: string[], withdrawing: string[]): boolean {
  const at = own.findLastIndex(({ move }) => raising.includes(move));
  const closes = ({ move, version }: Played): boolean =>
    withdrawing.includes(move) || (version !== own[at]?.version && move !== "ready" && CONTENT.includes(move));
  return at !== -1 && !own.slice(at).some(closes);
}

export const hasBlocker = (own: Played[]): boolean => stands(own, BLOCKERS, ["reject"]);

export const playedBy = (played: Played[], peer: string): Played[] => played.filter((one) => one.peer === peer);

interface Electorate {
  peers: string[];
  version: string;
  /** The moves that leave the version as it is. */
  content?: string[];
}

/** Null if these requests allow an approval. Each peer is of a vendor of its own, so of any two, one is not the author's. */
export function whyNotUnanimous(played: Played[], { peers, version, content = CONTENT }: Electorate): string | null {
  const approvers: string[] = [];
  for (const peer of peers) {
    const own = playedBy(played, peer);
    const moves = own.filter((one) => one.version === version).map(({ move }) => move);
    const lastTaken = moves.findLast((move) => !isTurnedAway(move));
    if (moves.length === 0) return `${peer} was not asked about this version`;
    if (hasBlocker(own) || stands(own, ["inventedObjection"], ["reject", "rejectWithoutQuote"]))
      return `${peer}'s objection stands`;
    if (lastTaken !== undefined && !content.includes(lastTaken)) return `${peer} ended on "${lastTaken}"`;
    if (content.includes(moves.at(-1) as string)) approvers.push(peer);
  }
  return approvers.length < 2 ? "fewer than two vendors approved" : null;
}
