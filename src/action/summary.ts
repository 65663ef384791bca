// The one comment that says how the review stands. The same review gives the same text, so a re-run edits nothing.
import { count, formatCost, formatUsd, type NextStep, type Report, STATUS_LABELS } from "../engine";
import { marked } from "./discussion";
import { fileLink, findingsWithin, isLesser, placeOf, type Setting, withoutAddress } from "./finding-text";
import type { Tracked } from "./identity";
import { fitted, folded, joined, LONGEST_BODY, line } from "./markdown";

const FILES_TO_READ_FIRST = 3;

export interface Standing extends Setting {
  postedAt: Map<Tracked, string>;
  /** How many comments wait for a maintainer's command. */
  waiting: number;
  /** Of all the pull request's reviews. */
  totalUsd: number;
}

/** The engine's next steps, as they are taken on a pull request. */
export function waysOut({ nextSteps, asks }: Report): string {
  const ask = asks.find(({ state }) => state === "open")?.id ?? "A1";
  const fix =
    "Push a fix, or reply to a finding that is wrong. A maintainer can comment `/cross-review dismiss ID REASON`.";
  const own: Partial<Record<NextStep["action"], string>> = {
    fix,
    dismiss: fix,
    answer: `Comment \`/cross-review answer ${ask} TEXT\`. A maintainer can comment \`/cross-review waive ${ask}\`.`,
    waive: "A maintainer who has read an unread file can comment `/cross-review waive PATH`.",
    excuse: "If a reviewer cannot finish, a maintainer can comment `/cross-review excuse REVIEWER`.",
    resume: "A maintainer's `/cross-review` goes on, and keeps what is paid for.",
    raise_ceiling: "Raise `max-cost` in the workflow, and comment `/cross-review`.",
  };
  const steps = nextSteps.flatMap(({ action, text }) =>
    // The step for a secret says more than that it be fixed.
    action === "fix" && /secret/.test(text) ? [line(text, 400), fix] : (own[action] ?? line(text, 400)),
  );
  return fitted([...new Set(steps)].map(item), 3000);
}

const item = (text: string): string => `- ${text}`;
const section = (title: string, content: string): string => content && `**${title}**\n\n${content}`;

/** The files with the most findings, and then with the most changed lines. */
function readFirst({ files, findings }: Report, setting: Setting): string {
  const open = findings.filter((finding) => finding.state === "open" && !isLesser(finding));
  const ranked = files
    .filter(({ sent, change }) => sent && change !== "deleted")
    .map((file) => ({ ...file, found: open.filter(({ path }) => path === file.path).length }))
    .sort((a, b) => b.found - a.found || b.added + b.removed - a.added - a.removed);
  const links = ranked
    .slice(0, FILES_TO_READ_FIRST)
    .map(({ path, added, removed }) => `${fileLink(path, null, setting)} (+${added} −${removed})`);
  return links.length === 0 ? "" : `**Read first:** ${fitted(links, 3000, ", ")}`;
}

function notRead({ files }: Report): string[] {
  const rows = (some: Report["files"]): string =>
    fitted(
      some.map(({ path, reason, waived }) => item(`${line(path)}: ${reason}${waived ? ", waived" : ""}`)),
      3000,
    );
  const aside = files.filter(({ sent, unread }) => !sent && !unread);
  return [
    section("Not read", rows(files.filter(({ unread }) => unread))),
    folded(`${count(aside.length, "file")} set aside unread`, rows(aside)),
  ];
}

function footer(report: Report, { totalUsd }: Standing): string {
  const peers = report.peers.map(({ id, model, status }) =>
    line(`${id} (${model}): ${STATUS_LABELS[status].toLowerCase()}`),
  );
  const total = totalUsd > report.costUsd ? `, ${formatUsd(totalUsd)} for the pull request so far` : "";
  const cost = line(`cost ${formatCost(report, report.ceilingUsd)}${total}`);
  return `<sub>${[...peers, cost].join(" · ")}</sub>`;
}

export function summaryOf(report: Report, findings: Tracked[], standing: Standing): string {
  const { postedAt, waiting } = standing;
  const row = (finding: Tracked): string => {
    const [label, url] = [`${finding.id} (${finding.severity})`, postedAt.get(finding)];
    const state = finding.state === "open" ? placeOf(finding, standing) : finding.state;
    return item(`${url ? `[${label}](${url})` : label}: ${line(finding.title)} · ${state}`);
  };
  const open = findings.filter(({ state }) => state === "open");
  const lesser = open.filter((finding) => isLesser(finding) && !postedAt.has(finding));
  const others = open.filter((finding) => !finding.blocking && !lesser.includes(finding));
  const closed = findings.filter(({ state }) => state !== "open");
  const asks = report.asks
    .filter(({ state }) => state === "open")
    .map(({ id, peer, target, reason }) => item(`${id}, by ${line(peer)}: ${line(target)} (${line(reason, 400)})`));
  const reasons = report.reasons.map((reason) => item(line(withoutAddress(reason), 1000)));

  const above = joined([
    // It stays as it is while a newer commit waits for its review.
    `### Cross Review of ${standing.commit.slice(0, 7)} · ${report.nothingToReview ? "Nothing to review" : line(report.headline)}`,
    fitted(reasons, 6000),
    report.overview && `**What it does:** ${line(report.overview, 1800)}`,
    readFirst(report, standing),
    section("Blocking", fitted(open.filter(({ blocking }) => blocking).map(row), 12_000)),
    section("Asks", fitted(asks, 4000)),
    section("Next", waysOut(report)),
    waiting > 0 && `A maintainer's \`/cross-review\` passes ${count(waiting, "waiting reply", "waiting replies")} on.`,
    ...notRead(report),
    folded(
      count(others.length, "finding that does not block", "findings that do not block"),
      fitted(others.map(row), 8000),
    ),
  ]);
  const below = joined([
    folded(count(closed.length, "closed finding"), fitted(closed.map(row), 4000)),
    footer(report, standing),
  ]);
  const room = LONGEST_BODY - above.length - below.length;
  const middle = folded(count(lesser.length, "lesser finding"), findingsWithin(room, lesser, standing));
  return marked("summary", [], joined([above, middle, below]));
}
