// The ledger: a Markdown table in the repository, with a row for each peer of each review.

import { PEERS } from "../../model/catalog";
import { currentSnapshot, isSelfReview, lastRound } from "../../model/queries";
import type { Finding, Review, SeatRecord } from "../../model/review";
import { isSubscription } from "../../model/seat";
import { protocolOf } from "../../protocols";
import { inline } from "../../report/inert";
import { LEDGER_HEAD, LEDGER_TITLE } from "../../subject/ledger";
import { isConfirmed, latestMarks } from "./marks";

const UNTRIAGED = "not-triaged";
/** A dated row, or the rule below the headings. */
const LEDGER_LINE = /^\W?\|\s*\d{4}-\d\d-\d\d\s*\||^\|(\s*:?-+:?\s*\|){6}\s*$/;
const FINDINGS_AND_DISPOSITION = /^((?:(?:\\.|[^|\\])*\|){5})((?:\\.|[^|\\])*)\|(.*)(\|\s*)$/s;

export interface Receipt {
  /** A row that holds all of these is this receipt's. */
  marks: string[];
  cells: string[];
  disposition: string;
}

export function receiptsOf(oldestFirst: readonly Review[]): Receipt[] {
  const marks = latestMarks(oldestFirst);
  const finished = oldestFirst.filter((review) => review.decision !== null && currentSnapshot(review).shards > 0);
  return finished.flatMap((review) =>
    review.seats.map((seat) => {
      const { scope, manifest } = currentSnapshot(review);
      const raised = review.findings.filter(({ claims }) =>
        claims.some(({ by, dormant }) => by === seat.peer && !dormant),
      );
      // A finding that only came along from an earlier review has its row there.
      const findings = raised
        .filter(({ carried }) => !carried)
        .map((finding) => ({ ...finding, mark: marks.get(finding.origin) ?? null }));
      const omitted = manifest.filter(({ sent }) => !sent).length;
      const status = statusOf(review, seat, findings.length);
      const [peer, label] = [inline(seat.peer), `review ${review.id};`];
      return {
        marks: [`| ${peer} |`, label],
        cells: [
          new Date(review.createdAt).toISOString().slice(0, 10),
          peer,
          `${inline(scope)}, ${label} ${provenance(review, seat)}`,
          `${manifest.length - omitted} sent / ${omitted} omitted`,
          `${findings.length} (${status})`,
        ],
        disposition:
          status === "clean"
            ? `clean (${omitted === 0 ? "complete manifest" : "clean-on-partial"})`
            : dispositionOf(findings, seat.peer),
      };
    }),
  );
}

function statusOf(review: Review, { peer }: SeatRecord, findings: number): string {
  if (findings > 0) return "findings";
  const { summarize, position, hasStages } = protocolOf(review);
  const outcome = summarize?.(review).outcome ?? "findings";
  if (outcome !== "findings") return outcome;
  const { status, problem } = position(review, peer, hasStages ? undefined : lastRound(review));
  if (status === "READY") return "clean";
  if (status === "NOT_READY") return "findings";
  return status === "NEEDS_EVIDENCE" || ["unreadable", "unsupported", "cut_off"].includes(problem?.kind ?? "")
    ? "format_noncompliant"
    : "absent";
}

function provenance(review: Review, seat: SeatRecord): string {
  const claudeAuth = seat.vendor !== PEERS.claude.vendor ? "n/a" : isSubscription(seat) ? "subscription" : "api";
  return `host=${review.terms.author ?? "unknown"}, self_review=${isSelfReview(review, seat)}, claude_auth=${claudeAuth}`;
}

/** "N real" says that the rest are noise. A peer with no usable reply has no findings, and so stays untriaged. */
function dispositionOf(findings: Finding[], peer: string): string {
  if (findings.length === 0 || findings.some(({ mark }) => mark === null)) return UNTRIAGED;
  const real = findings.filter(({ mark }) => isConfirmed(mark)).length;
  if (real === findings.length) return ["real", "both real"][real - 1] ?? "all real";
  if (real > 0) return `${real} real`;
  const rejection = ({ claims, mark }: Finding): string =>
    `rejected — claim: "${inline(claims.find(({ by }) => by === peer)?.title ?? "")}" — reason: ${inline(mark?.reason || "marked as noise")}`;
  return findings.map(rejection).join("; ");
}

/** Appends what is new and updates outcomes. All else in the text stays as it is, and so does a person's triage that we have none to replace. */
export function withReceipts(
  text: string,
  receipts: readonly Receipt[],
): { text: string; added: number; updated: number } {
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  // Each line keeps its own ending.
  const lines = text.split(/(?<=\n)/).filter(Boolean);
  const fresh: string[] = [];
  let updated = 0;
  for (const { marks, cells, disposition } of receipts) {
    const index = lines.findIndex((line) => marks.every((mark) => line.replace(/ +/g, " ").includes(mark)));
    const row = lines[index];
    if (row === undefined) fresh.push(`| ${[...cells, disposition].join(" | ")} |`);
    else lines[index] = withOutcome(row, cells.at(-1) as string, disposition);
    if (lines[index] !== row) updated++;
  }
  if (fresh.length > 0) {
    // The file may hold other tables, with fewer columns.
    const lastRow = lines.findLastIndex((line) => LEDGER_LINE.test(line) && FINDINGS_AND_DISPOSITION.test(line));
    const at = lastRow === -1 ? lines.length : lastRow + 1;
    if (at > 0 && !lines[at - 1]?.endsWith("\n")) lines[at - 1] += lineBreak;
    const opening = lastRow === -1 ? [...(lines.length === 0 ? [LEDGER_TITLE] : []), "", ...LEDGER_HEAD] : [];
    lines.splice(at, 0, ...[...opening, ...fresh].map((line) => line + lineBreak));
  }
  return { text: lines.join(""), added: fresh.length, updated };
}

/** A resumed review can end otherwise than its row says, and what summed up the old findings is then void. */
function withOutcome(row: string, findings: string, disposition: string): string {
  const parts = FINDINGS_AND_DISPOSITION.exec(row);
  if (parts === null) return row;
  const [, start, counted = "", current = "", end] = parts;
  const isSameCount = counted.trim() === findings;
  const isVoid = !isSameCount && /^(clean\b|(both |all |\d+ )?real$)/.test(current.trim());
  const stays = disposition === UNTRIAGED ? !isVoid : says(current.trim(), disposition);
  return `${start}${isSameCount ? counted : ` ${findings} `}|${stays ? current : ` ${disposition} `}${end}`;
}

/** A person may have added a remark. After a rejection's free text, only punctuation sets one apart. */
function says(cell: string, disposition: string): boolean {
  if (disposition.startsWith("clean")) return cell.startsWith("clean");
  if (!cell.startsWith(disposition)) return false;
  return !disposition.startsWith("rejected") || /^\s*([,;.(—]|$)/.test(cell.slice(disposition.length));
}
