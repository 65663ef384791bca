// OpenRouter's offers, kept in the data folder so that seating a reviewer calls nobody.

import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileProblem, UserError } from "../../base/errors";
import { replaceFile } from "../../base/replace-file";
import { VERSION } from "../../base/version";
import type { Problem } from "../../model/problem";
import type { OpenRouterSettings } from "../../settings/settings";
import type { HttpAccess } from "../connection";
import { whyNoKey } from "../routes/peer";
import { ask, type Line } from "../send";
import { type Offer, offersIn } from "./offers";

const FRESH_FOR_MS = 86_400_000;
const NO_OFFERS: Problem = { kind: "model", message: "lists no model with a host that keeps no data" };

interface KeptList {
  /** The build that wrote it, and the address that it came from. */
  source: string;
  fetchedAt: number;
  offers: Offer[];
}

const read = new WeakMap<OpenRouterSettings, KeptList | null>();
/** Why the last fetch from each source failed. */
const failures = new Map<string, Problem>();
const sourceOf = ({ baseUrl }: OpenRouterSettings): string => `${VERSION} ${baseUrl}`;

export function openRouterAccess({ key, baseUrl }: OpenRouterSettings): HttpAccess {
  return { wire: "chat", dialect: "openrouter", key: key ?? "", baseUrl, vendorMayStore: false, webSearch: false };
}

/** Null if none was fetched from this address. */
export function keptList(settings: OpenRouterSettings): KeptList | null {
  if (!read.has(settings)) read.set(settings, readList(settings));
  return read.get(settings) ?? null;
}

function readList(settings: OpenRouterSettings): KeptList | null {
  try {
    const list: KeptList = JSON.parse(readFileSync(settings.listFile, "utf8"));
    return list.source === sourceOf(settings) && Array.isArray(list.offers) ? list : null;
  } catch {
    return null;
  }
}

export function whyNoList(settings: OpenRouterSettings): Problem {
  const unfetched = "is not called, since OpenRouter's list of prices has not been fetched";
  return failures.get(sourceOf(settings)) ?? { kind: "network", message: unfetched };
}

export function isListFresh(settings: OpenRouterSettings): boolean {
  return Math.abs(Date.now() - (keptList(settings)?.fetchedAt ?? 0)) < FRESH_FOR_MS;
}

/** Free of charge. After a problem the list that was kept still serves: each request caps the price by it. */
export async function fetchList(settings: OpenRouterSettings, line: Omit<Line, "route">): Promise<Problem | null> {
  const { openRouterLists } = await import("../adapters/openai-client");
  const route = openRouterAccess(settings);
  const lists =
    whyNoKey(settings.key) ?? (await ask({ ...line, route }, (_, connection) => openRouterLists(connection), null));
  const offers = lists === null || "kind" in lists ? [] : offersIn(lists);
  if (offers.length === 0) {
    const problem = lists !== null && "kind" in lists ? lists : NO_OFFERS;
    failures.set(sourceOf(settings), problem);
    return problem;
  }
  const list = { source: sourceOf(settings), fetchedAt: Date.now(), offers };
  try {
    mkdirSync(dirname(settings.listFile), { recursive: true, mode: 0o700 });
    replaceFile(settings.listFile, JSON.stringify(list), 0o600);
  } catch (error) {
    throw new UserError(
      `${settings.listFile} cannot be written (${fileProblem(error)}). Check it, or set CROSS_REVIEW_DATA_DIR to another folder.`,
    );
  }
  read.set(settings, list);
  return null;
}
