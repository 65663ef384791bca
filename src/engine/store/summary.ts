import { basename } from "node:path";
import { listed } from "../base/format";
import type { Micros } from "../base/money";
import { isStopped, type ProblemKind } from "../model/problem";
import { currentSnapshot, openClaims, scopeOf, spentOn } from "../model/queries";
import type { Review, Verdict } from "../model/review";
import type { ManifestEntry, Subject } from "../model/subject";
import { protocolOf } from "../protocols";

const MOST_NAMES = 2;

/** What a list needs of a review, kept beside its events. */
export interface StoredSummary {
  id: string;
  createdAt: number;
  subject: Subject;
  snapshot: string;
  scope: string;
  changed?: string | null;
  branch: string | null;
  /** Null while a run has not ended. */
  verdict: Verdict | null;
  cost: Micros;
  estimated: boolean;
  subscriptionCalls: number;
  /** How it came out, if its protocol gives no verdict. */
  opinion: string | null;
  /** Held by calls that have not ended. */
  reserved: Micros;
  openFindings: number;
  /** Whether it is stale depends on a spec or a plan too. */
  readsDocuments?: boolean;
  byAgent?: boolean;
  asCase?: boolean;
  /** For each peer whose last call went wrong, how. */
  problems?: Record<string, ProblemKind | undefined>;
  updatedAt?: number;
  /** Set for the review of a change that passes its findings on. Format 2 has none. */
  traces?: string[];
}

/** Each event of a review stores its summary anew. */
const labels = new WeakMap<ManifestEntry[], string | null>();

function whatChanged(manifest: ManifestEntry[]): string | null {
  if (labels.has(manifest)) return labels.get(manifest) ?? null;
  const files = manifest.filter(({ sent, unread }) => sent || unread);
  const names = files.toSorted((a, b) => b.added + b.removed - a.added - a.removed).map(({ path }) => basename(path));
  const sum = (side: "added" | "removed"): number => files.reduce((lines, file) => lines + file[side], 0);
  const label = files.length === 0 ? null : `${listed(names, MOST_NAMES)} (+${sum("added")} -${sum("removed")})`;
  labels.set(manifest, label);
  return label;
}

export function summarize(review: Review): StoredSummary {
  const { id: snapshot, branch, manifest } = currentSnapshot(review);
  const own = protocolOf(review).summarize?.(review) ?? {};
  return {
    id: review.id,
    createdAt: review.createdAt,
    subject: review.subject,
    snapshot,
    scope: scopeOf(review),
    changed: ["document", "text"].includes(review.subject.target.kind) ? null : whatChanged(manifest),
    branch,
    verdict: review.decision?.verdict ?? null,
    ...spentOn(review.calls),
    opinion: own.outcome ?? null,
    reserved: review.calls.reduce((sum, call) => sum + (call.result ? 0 : call.reserved), 0),
    openFindings: own.openFindings ?? new Set(openClaims(review).map(({ finding }) => finding)).size,
    problems: Object.fromEntries(
      review.calls.map(({ key, result }) => [
        key.peer,
        result?.problem && !isStopped(result.problem) ? result.problem.kind : undefined,
      ]),
    ),
    byAgent: review.byAgent,
    asCase: review.asCase,
    updatedAt: review.updatedAt,
    traces: own.traces,
    readsDocuments: review.subject.target.kind === "document" || review.terms.spec !== undefined,
  };
}
