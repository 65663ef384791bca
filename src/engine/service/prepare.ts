import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { toUsd } from "../budget/money";
import { loadPricing } from "../budget/prices";
import { sha256 } from "../bytes";
import { UserError } from "../errors";
import { PEER_IDS, PEERS, type PeerId } from "../peers/catalog";
import { remedy } from "../peers/remedy";
import { choosePeers, type Seat, seatFor } from "../peers/seats";
import { type Material, materialFor } from "../protocols/panel/material";
import type { ClaimMade, ReviewEvent, ReviewStarted } from "../review/events";
import type { Terms } from "../review/model";
import { currentSnapshot } from "../review/queries";
import { ROUNDS, type Settings } from "../settings/settings";
import { AUTHOR, DOLLARS, PEER_LIST, readValue, type ValueKind } from "../settings/values";
import { capture, type TargetRequest } from "../subject/capture";
import { LIMITS, requireLength } from "../subject/limits";
import type { Snapshot } from "../subject/model";
import { Masker } from "../subject/secrets/masker";
import { takeSnapshot } from "../subject/snapshot";
import type { Services } from "./host";
import { PreparedReview } from "./prepared";
import { isStale } from "./reading";

/** Values may come as the user typed them; the engine checks them. */
export interface ReviewRequest {
  folder: string;
  target: TargetRequest;
  paths?: string[];
  peers?: string | string[];
  author?: string;
  task?: string;
  focus?: string;
  maxRounds?: string | number;
  maxCostUsd?: string | number;
}

export type ResumeRequest = Pick<ReviewRequest, "maxCostUsd">;

function optional<T>(kind: ValueKind<T>, value: unknown, name: string): T | null {
  return value === undefined ? null : readValue(kind, value, name);
}

/** Captures and masks the subject, and seats the panel. Nothing is sent or stored yet. */
export async function prepareReview(services: Services, request: ReviewRequest): Promise<PreparedReview> {
  const settings = await services.settings();
  const askedUsd = optional(DOLLARS, request.maxCostUsd, "--max-cost");
  const chosen = optional(PEER_LIST, request.peers, "--peers") ?? settings.panel;
  const author = optional(AUTHOR, request.author, "--author") ?? settings.author;
  const maxRounds = optional(ROUNDS, request.maxRounds, "--max-rounds") ?? settings.maxRounds;
  const intent = { task: request.task?.trim() || null, focus: request.focus?.trim() || null };
  requireLength("task", intent.task, LIMITS.taskChars);
  requireLength("focus", intent.focus, LIMITS.focusChars);
  if (request.paths?.some((path) => path.trim() === ""))
    throw new UserError("--path is empty. Name a file, a folder or a glob.");

  const [captured, pricing] = await Promise.all([
    capture(services.surroundings, resolve(request.folder), request.target, request.paths ?? []),
    loadPricing(),
  ]);
  const { exclude: _exclude, falseSecrets, ...policy } = captured.policy;
  const terms: Terms = {
    author: author === "none" ? null : author,
    blockingSeverity: settings.blockingSeverity,
    maxRounds,
    policy,
  };
  const seats = choosePeers(settings, chosen, policy).map((peer) => seatFor(peer, settings, pricing, policy));
  const snapshot = await takeSnapshot(captured, intent, await Masker.create(settings.allKeys, falseSecrets));
  const material = materialFor(snapshot, seats, terms.blockingSeverity);

  const opening = (): [ReviewStarted, ...ReviewEvent[]] => {
    const { id, scope, branch, manifest, maskedSecrets } = snapshot;
    const record = {
      id,
      blob: services.store.putBlob(material),
      scope,
      branch,
      manifest,
      shards: material.shards.length,
      maskedSecrets,
    };
    const claims = secretClaims(snapshot);
    return [
      {
        type: "review_started",
        id: randomBytes(6).toString("hex"),
        protocol: "panel",
        subject: captured.subject,
        terms,
        snapshot: record,
      },
      ...(claims.length > 0 ? [{ type: "claims_made", claims } as const] : []),
    ];
  };
  return new PreparedReview(services, {
    settings,
    material,
    seats,
    terms,
    askedUsd,
    cannotStart: whyNoPanel(settings, seats, chosen),
    isStale: () => captured.hasChanged().catch(() => true),
    opening,
  });
}

/** The same peers and snapshot, with today's keys, models and ceilings. */
export async function prepareResume(services: Services, id: string, request: ResumeRequest): Promise<PreparedReview> {
  const { store } = services;
  const review = store.load(store.resolveId(id));
  const settings = await services.settings();
  const pricing = await loadPricing();
  const { terms, ceilings } = review;
  const earlierUsd = ceilings && Math.max(toUsd(ceilings.review), settings.maxCostUsd ?? 0);
  const askedUsd = optional(DOLLARS, request.maxCostUsd, "--max-cost") ?? earlierUsd;
  const seats = review.seats.map(({ peer }) => seatFor(peer, settings, pricing, terms.policy));
  const material = store.blob<Material>(currentSnapshot(review).blob);
  return new PreparedReview(services, {
    settings,
    material,
    seats,
    terms,
    askedUsd,
    cannotStart: whyNoPanel(settings, seats, null),
    isStale: () => isStale(services, review.id),
    opening: review.id,
  });
}

export function requestOf({ store }: Services, id: string): ReviewRequest | null {
  const review = store.load(store.resolveId(id));
  const { root, prefix, target, paths } = review.subject;
  if (root === null || target.kind === "patch") return null;
  const { task, focus } = store.blob<Material>(currentSnapshot(review).blob).snapshot;
  return { folder: resolve(root, prefix), target, paths, task: task ?? undefined, focus: focus ?? undefined };
}

function whyNoPanel(settings: Settings, seats: readonly Seat[], chosen: readonly PeerId[] | null): string | null {
  const keyless = chosen?.find((peer) => settings.peers[peer].key === null);
  if (keyless) return `${keyless} has no API key. Set ${PEERS[keyless].keyVariables[0]}, or choose other peers.`;
  if (seats.some(({ barred }) => barred === null)) return null;
  if (settings.allKeys.length === 0) {
    return `No API key is set. Set those of two or more vendors: ${PEER_IDS.map((peer) => PEERS[peer].keyVariables[0]).join(", ")}.`;
  }
  const [seat] = seats;
  if (seat?.barred)
    return `No peer can be called: ${seat.peer} ${seat.barred.message}. ${remedy(seat.peer, seat.barred) ?? "Choose other peers."}`;
  return "Every peer that has a key is turned off, or not allowed by .cross-review.json. Turn one on, or add an allowed vendor's key.";
}

function secretClaims({ addedSecrets }: Snapshot): ClaimMade[] {
  return addedSecrets.map(({ kind, path, line, quote }, index) => ({
    finding: `F${index + 1}`,
    claim: {
      by: "engine",
      shard: 0,
      severity: "critical",
      title: `The change adds a secret (${kind})`,
      detail: "It was masked, and no peer saw it. Take it out of the change and its history, and revoke it.",
      fix: null,
      state: "open",
      citation: {
        path,
        quote,
        problem: null,
        anchor: { path, side: "new", line, endLine: line, oldLine: null, inChange: true, sha256: sha256(quote) },
      },
    },
  }));
}
