// Who an agent is, and where it may look. None of this comes from a tool's arguments but the model's name.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { UserError } from "../../base/errors";
import { type ApiPeerId, PEER_IDS, PEERS } from "../../model/catalog";
import { canonicalVendor, makerOf } from "../../model/model-names";
import { isUntitled, pathIn, realFile, realPlace } from "../../subject/capture-document";
import { rootOf } from "../history/record";
import type { Services } from "../host";

export interface Caller {
  /** The name that its MCP client gives. */
  client: string | null;
  /** The folders that its client or the editor grants. */
  roots: string[];
  /** A folder whose whole repository is granted, in place of `roots`: the server's --repo, or where it was started. */
  home: string | null;
  /** The identity token that the user gave its server. */
  token?: string;
  /** What the user wrote on the server's command line. */
  terms: { author?: string; peers?: string; maxCostUsd?: string; maxRounds?: string };
  /** How long its calls wait for a review, if its server was told. */
  waitMs?: number;
  /** Its stop hook calls, and nobody has asked for this review. */
  isUnasked?: boolean;
}

/** Real paths. */
export async function rootsOf(services: Services, { roots, home }: Caller): Promise<string[]> {
  if (home === null) return roots.map((root) => realFile(resolve(root)));
  const folder = realFile(await rootOf(services, home).catch(() => resolve(home)));
  // Some clients start their servers in the home folder, which nobody meant to grant.
  return folder === realFile(homedir()) || folder === dirname(folder) ? [] : [folder];
}

export function isWithin(roots: readonly string[], path: string): boolean {
  return !isUntitled(path) && roots.some((root) => pathIn(root, realPlace(path)) !== null);
}

/** `named` may be relative to the first root. Whether something outside exists is not told. */
export function placeWithin(roots: readonly string[], named: string, what: string): string {
  const [first] = roots;
  if (first === undefined)
    throw new UserError(
      "This server has no folder to review. Do not retry: the user must open the repository, or start the server with --repo.",
    );
  const path = resolve(first, named);
  if (isWithin(roots, path)) return path;
  throw new UserError(
    `${what} lies outside your roots (${roots.join(", ")}). Only the user can grant more, by opening that folder or with the server's --repo.`,
  );
}

const wordsOf = (name: string | null): string[] => name?.toLowerCase().match(/[a-z]+/g) ?? [];

/** Models name themselves loosely: "claude-opus-4.7", "GPT 5", "Sonnet". */
export function peerOfModel(model: string | undefined): ApiPeerId | null {
  const words = wordsOf(model ?? null).map((word) => word.replace(/^(opus|sonnet|haiku|fable)$/, "claude"));
  const vendors = [makerOf(model ?? ""), ...words.flatMap((word) => [makerOf(`${word}-`), canonicalVendor(word)])];
  return vendors.flatMap((vendor) => PEER_IDS.filter((peer) => PEERS[peer].vendor === vendor))[0] ?? null;
}

/** The user's word for this server, else the client's name, else the user's setting. Null if none of them tells. */
export function knownAuthor(services: Services, { client, terms }: Caller): string | null {
  const byName = PEER_IDS.find((peer) => wordsOf(client).includes(peer));
  const set = services.defaultAuthor;
  return terms.author ?? byName ?? (set === "none" ? null : set);
}
