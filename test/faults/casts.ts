// For each protocol: a request, scripted peers, and an oracle that knows only what those peers sent.

import { readFileSync } from "node:fs";
import type { AnyRequest, ChangeRequest, Verdict } from "../../src/engine";
import { CHANGED_LINE, FILE } from "../support/replies";
import { DOCUMENT, Table } from "../support/spec-table";
import { asked, audited, settled } from "../support/specs";
import type { Received, Streamed } from "../support/vendors";
import type { World } from "../support/world";
import { PANEL } from "./billing";
import type { Dice } from "./chance";
import { isTurnedAway } from "./mishaps";
import { CONTENT, chooseMove, hasBlocker, type Played, playedBy, votersMoves, whyNotUnanimous } from "./voters";

export interface Cast {
  request: AnyRequest;
  /** Of a review without a mishap. Ceilings and the chance of a mishap are scaled to it. */
  usualCalls: number;
  versionIn(call: Received): string;
  /** The reply of a peer that works. `turn` names the call for the dice. */
  answer(call: Received, turn: string): { move: string; reply: Streamed };
  /** The reply that helps most towards approval. */
  approval(call: Received): Streamed;
  whyNotApproved(played: Played[]): string | null;
  /** The verdict that a review with money and time must come to, where that is plain. */
  verdictDue?(played: Played[]): Verdict | null;
}

/** `name` is new to the store, so that no finding is carried over. */
type Casting = (world: World, dice: Dice, name: string) => Cast;

const authorOf = (dice: Dice): string | undefined => dice.pick("author", [undefined, undefined, ...PANEL]);

function panel(world: World, dice: Dice, name: string): Cast {
  const bytes = Buffer.from(`${name}\n${world.repo.git("diff")}`);
  const moves = votersMoves(FILE, CHANGED_LINE);
  const author = authorOf(dice);
  const whyNotApproved = (played: Played[]): string | null => whyNotUnanimous(played, { peers: PANEL, version: "" });
  return {
    request: { folder: world.folder, target: { kind: "patch", name, bytes }, author },
    usualCalls: 7,
    versionIn: () => "",
    answer(call, turn) {
      const move = chooseMove(dice, turn, call);
      return { move, reply: moves[move] };
    },
    approval: () => moves.reject,
    whyNotApproved,
    verdictDue(played) {
      if (PANEL.some((peer) => hasBlocker(playedBy(played, peer)))) return "changes_requested";
      return played.length === PANEL.length && whyNotApproved(played) === null ? "approved" : null;
    },
  };
}

/** An opinion approves nothing, so what it must not claim falsely is "clean". */
function opinion(world: World, dice: Dice, name: string): Cast {
  const { request, ...cast } = panel(world, dice, name);
  return {
    ...cast,
    request: { ...(request as ChangeRequest), protocol: "opinion", author: undefined, peers: dice.pick("peer", PANEL) },
    usualCalls: 1.5,
    whyNotApproved: (played) =>
      CONTENT.includes(played.at(-1)?.move ?? "") && !hasBlocker(played)
        ? null
        : "the peer did not say that it is clean",
    verdictDue: () => "undecided",
  };
}

function spec(world: World, dice: Dice, name: string): Cast {
  const file = world.repo.path(`specs/${name}.md`);
  world.repo.write({ [`specs/${name}.md`]: DOCUMENT });
  const rolls = Array.from({ length: 97 }, (_, n) => dice.below(`table ${n}`, 9999));
  // With nothing but ones, every blocker is mended and confirmed, so only a mishap stands before approval.
  const table = new Table(dice.pick("table", [rolls, [1]]));
  const [settler, mode] = [dice.pick("settler", PANEL), dice.pick("mode", ["fast", "fast", "thorough"])];
  return {
    request: { protocol: "spec", folder: world.repo.root, file, settler, mode, profile: "patch" },
    usualCalls: 14,
    versionIn(call) {
      const { task, slice, document } = asked(call);
      return `${task} ${slice} ${document.match(/(?<=version )\d+/g)}`;
    },
    answer: (call) => ({ move: "answer", reply: table.answer(asked(call)) }),
    approval(call) {
      const task = asked(call);
      if (task.task !== "settle") return audited(task, [], task.task === "appeal" ? "reject" : "fixed");
      return settled(task, { edits: table.edit(task.document, "quota") });
    },
    whyNotApproved(played) {
      const audits = played.filter(({ version }) => /^(audit|verify|final)/.test(version));
      if (audits.some(({ peer }) => peer === settler)) return "the settler audited";
      const unanswered = audits.find(({ version }) => {
        const taken = audits.filter((other) => other.version === version && !isTurnedAway(other.move));
        return taken.at(-1)?.move !== "answer";
      });
      if (unanswered) return `"${unanswered.version}" has no answer`;
      return table.whyNotApprovable(readFileSync(file, "utf8"));
    },
  };
}

const versionOf = (text: string): string => /The rule holds in version \d+\./.exec(text)?.[0] ?? "";

function refine(mode: "ship" | "circular"): Casting {
  return (world, dice, name) => {
    const path = `notes/${name}.md`;
    world.repo.write({ [path]: "# Rule\n\nThe rule holds in version 0.\n" });
    const author = authorOf(dice);
    const seated = PANEL.filter((peer) => peer !== author);
    const lead = mode === "ship" ? dice.pick("lead", seated) : undefined;
    const versionIn = ({ texts }: Received): string => versionOf(texts[1] ?? "");
    const writes = ({ peer }: Received): boolean => mode === "circular" || peer === lead;
    const leave = (call: Received): Streamed => ({ reply: { note: "", quote: versionIn(call) } });
    let versions = 0;
    return {
      request: {
        protocol: "refine" as const,
        folder: world.repo.root,
        file: world.repo.path(path),
        mode,
        lead,
        author,
      },
      usualCalls: 5,
      versionIn,
      answer(call, turn) {
        const quote = versionIn(call);
        if (!writes(call)) {
          const move = chooseMove(dice, turn, call);
          return { move, reply: votersMoves(path, quote)[move] };
        }
        if (dice.fraction(`edit ${turn}`) > (mode === "ship" ? 0.8 : 0.2)) return { move: "leave", reply: leave(call) };
        const edits = [{ quote, replacement: `The rule holds in version ${++versions}.` }];
        return { move: "edit", reply: { reply: { note: "", edits } } };
      },
      approval: (call) => (writes(call) ? leave(call) : votersMoves(path, versionIn(call)).reject),
      whyNotApproved: (played) =>
        whyNotUnanimous(played, {
          peers: seated.filter((peer) => peer !== lead),
          version: versionOf(readFileSync(world.repo.path(path), "utf8")),
          ...(mode === "circular" && { content: ["leave"] }),
        }),
    };
  };
}

export const CASTS = { panel, opinion, spec, ship: refine("ship"), circular: refine("circular") };
export type Protocol = keyof typeof CASTS;
