// Who an agent is, and where it may look. None of this comes from a tool's arguments but the model's name.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { UserError } from "../errors";
import { type ApiPeerId, PEER_IDS, PEERS } from "../peers/catalog";
import { makerOf } from "../peers/models";
import type { Services } from "../service/host";
import { rootOf } from "../service/record";
import { pathIn, realFile } from "../subject/capture-document";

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
}

/** Real paths. */
export async function rootsOf(services: Services, { roots, home }: Caller): Promise<string[]> {
  if (home === null) return roots.map((root) => realFile(resolve(root)));
  const folder = realFile(await rootOf(services, home).catch(() => resolve(home)));
  // Some clients start their servers in the home folder, which nobody meant to grant.
  return folder === realFile(homedir()) || folder === dirname(folder) ? [] : [folder];
}

export function isWithin(roots: readonly string[], path: string): boolean {
  return roots.some((root) => pathIn(root, realFile(path)) !== null);
}

/** `named` may be relative to the first root. Whether something outside exists is not told. */
export function placeWithin(roots: readonly string[], named: string, what: string): string {
  const [first] = roots;
  if (first === undefined)
    throw new UserError(
      "This server has no folder to review. The user must start it in the repository, or with --repo.",
    );
  const path = resolve(first, named);
  if (isWithin(roots, path)) return path;
  throw new UserError(
    `${what} lies outside your roots (${roots.join(", ")}). Only the user can grant more, with the server's --repo.`,
  );
}

/** The user's word for this server, else the client's name, else the user's setting, else what the agent says it is. */
export function authorOf(services: Services, { client, terms }: Caller, model: string | undefined): string {
  const words = client?.toLowerCase().split(/[^a-z]+/) ?? [];
  const byName = PEER_IDS.find((peer) => words.includes(peer));
  const declared: ApiPeerId | undefined = PEER_IDS.find((peer) => PEERS[peer].vendor === makerOf(model ?? ""));
  const set = services.defaultAuthor;
  return terms.author ?? byName ?? (set === "none" ? undefined : set) ?? declared ?? "none";
}
