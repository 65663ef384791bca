// The one state of each reviewer: what the settings say, and the later of its last check and its last call.

import { sha256 } from "../../base/bytes";
import type { PeerId } from "../../model/catalog";
import type { Problem } from "../../model/problem";
import type { PeerDirectory } from "../../peers/directory";
import type { Peer } from "../../peers/routes/peer";
import type { Services } from "../host";
import { type Diagnosis, diagnoseSetup } from "./doctor";
import { type Mend, mendFor, SEAT, UNSEAT } from "./mends";
import { leftOut, whyRemoved } from "./seating";

export interface PeerState {
  peer: PeerId;
  /** Empty for an endpoint that is gone. */
  model: string;
  /** Why it cannot be called. */
  problem: string | null;
  /** What went wrong when it was last checked or called. */
  lastProblem: string | null;
  /** Its key or endpoint is gone, so reviews leave it out. */
  isRemoved: boolean;
  mend: Mend | null;
}

interface Checked {
  at: number;
  /** Of the key, address and model. A check says nothing about others. */
  fingerprint: string;
  problem: Problem | null;
}

const lastChecks = new WeakMap<Services, Map<PeerId, Checked>>();

function fingerprintOf({ model, host, route }: Peer): string {
  return sha256(JSON.stringify([model, host, route]));
}

function stateOf(services: Services, directory: PeerDirectory, peer: PeerId): PeerState {
  if (!directory.knows(peer))
    return { peer, model: "", problem: whyRemoved(peer), lastProblem: null, isRemoved: true, mend: UNSEAT };
  const seat = directory.find(peer);
  const problem = seat.unavailable;
  const last = lastProblemOf(services, seat);
  const kind = (problem ?? last)?.kind;
  return {
    peer,
    model: seat.model,
    problem: problem?.message ?? null,
    lastProblem: last?.message ?? null,
    isRemoved: directory.removed.includes(peer),
    mend: kind ? atHome(mendFor(peer, kind), services, directory) : null,
  };
}

/** An endpoint is edited in the list that holds it. */
function atHome(mend: Mend, { configFile }: Services, { settings }: PeerDirectory): Mend {
  const isInFile = mend.action === "endpoints" && settings.endpointsHome === "config";
  return isInFile ? { ...mend, action: "file", setting: configFile } : mend;
}

function lastProblemOf(services: Services, seat: Peer): Problem | null {
  const checked = lastChecks.get(services)?.get(seat.peer);
  const [summary] = services.hasStore ? services.store.summaries(1) : [];
  const isLater = summary !== undefined && (summary.updatedAt ?? summary.createdAt) > (checked?.at ?? 0);
  const kind = isLater ? summary.problems?.[seat.peer] : undefined;
  if (kind) return { kind, message: `last call failed (${kind.replace("_", " ")})` };
  if (checked?.fingerprint !== fingerprintOf(seat) || checked.problem === null) return null;
  const hasAnswered =
    isLater &&
    services.store.find(summary.id).calls.some(({ key, result }) => key.peer === seat.peer && result?.problem === null);
  return hasAnswered ? null : checked.problem;
}

/** The panel that the user's settings give, with those whose key or endpoint is gone. It calls nobody. */
export async function panelStates(services: Services): Promise<PeerState[]> {
  const directory = await services.directory();
  const panel = new Set([...(directory.settings.panel ?? directory.byDefault()), ...directory.removed]);
  return [...panel].map((peer) => stateOf(services, directory, peer));
}

/** The keys and endpoints that the saved panel leaves out. It calls nobody. */
export async function spareStates(services: Services): Promise<PeerState[]> {
  const directory = await services.directory();
  return leftOut(directory)
    .map((peer) => stateOf(services, directory, peer))
    .map((state) => ({ ...state, mend: state.mend ?? SEAT }));
}

/** The doctor's check in the editor's words. The states tell of it until a call or a setting outdates it. */
export async function checkPanel(services: Services): Promise<Diagnosis> {
  const directory = await services.directory();
  const diagnosis = await diagnoseSetup(services);
  const checked = diagnosis.peers.filter(({ id, state }) => state !== "unset" && directory.knows(id));
  const at = Date.now();
  lastChecks.set(
    services,
    new Map(
      checked.map(({ id, problems }) => [
        id,
        { at, fingerprint: fingerprintOf(directory.find(id)), problem: problems[0] ?? null },
      ]),
    ),
  );
  const spare = leftOut(directory);
  const peers = checked.map((peer) => {
    const troubles = peer.problems.map(({ kind, message }) =>
      `It ${message}. ${mendFor(peer.id, kind).advice ?? ""}`.trim(),
    );
    const sentences = [
      ...(troubles.length > 0 ? troubles : [peer.message]),
      spare.includes(peer.id) && "It is not on the panel.",
    ];
    return { ...peer, message: sentences.filter(Boolean).join(" ") };
  });
  // The reviewers' own rows say who is not on the panel.
  const setup = diagnosis.setup
    .filter(({ id }) => id !== "panel" || directory.removed.length > 0)
    .map((check) =>
      check.id === "ceiling" && check.state === "unset"
        ? { ...check, message: "None yet. The first review asks." }
        : check,
    );
  return { ...diagnosis, peers, setup };
}
