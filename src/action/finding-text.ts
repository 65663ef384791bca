// What the gate writes about one finding.
import {
  type CitationReport,
  count,
  exchangeOf,
  type FindingReport,
  formatPlace,
  inline,
  listed,
  type Report,
  ruleLabel,
  splitAtMasks,
} from "../engine";
import { marked } from "./discussion";
import { isFork, type PullRequest } from "./github";
import { type Tracked, tagOf } from "./identity";
import type { Job } from "./job";
import { type Block, code, fitted, folded, joined, LONGEST_BODY, line, prose } from "./markdown";

export interface Setting {
  repositoryUrl: string;
  commit: string;
  /** A comment in one of its threads starts no job that has the keys. */
  isFork: boolean;
}

export function settingOf({ repositoryUrl }: Job, pull: PullRequest): Setting {
  return { repositoryUrl, commit: pull.head.sha, isFork: isFork(pull) };
}

type Vote = FindingReport["votes"][number];

export const REOPENED = "This is open again.";
export const NO_ANSWER = "No reviewer has answered yet. A maintainer's `/cross-review` asks again.";

/** It gets no thread and sends no notification, and is folded away in the summary. */
export function isLesser({ blocking, severity, older, verified }: FindingReport): boolean {
  return !blocking && (severity === "low" || older || !verified);
}

export function fileLink(path: string, lineNumber: number | null, { repositoryUrl, commit }: Setting): string {
  const encoded = encodeURI(path.toWellFormed()).replace(/[()#?&@|]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  const anchor = lineNumber === null ? "" : `#L${lineNumber}`;
  const shown = path.replace(/^.+(?=(\/[^/]+){3}$)/, "…");
  return `[${inline(formatPlace({ path: shown.slice(-200), line: lineNumber }))}](${repositoryUrl}/blob/${commit}/${encoded}${anchor})`;
}

/** A path is a model's word until its quote checks, and removed lines are not in the commit. */
export function placeOf(citation: CitationReport, setting: Setting): string {
  return citation.side === "new" ? fileLink(citation.path, citation.line, setting) : line(citation.path);
}

function labelOf({ id, severity, blocking, state }: FindingReport): string {
  return `${id} (${severity}${blocking && state === "open" ? ", blocking" : ""})`;
}

/** A posted comment with the id and rating that its finding has now. */
export function withHeading(body: string, finding: FindingReport): string {
  return body.replace(/(?<=^.*\r?\n\*\*)F\d+ \(.*?\)/, labelOf(finding));
}

function heading(finding: FindingReport): string {
  return `**${labelOf(finding)}:** ${line(finding.title)}`;
}

function fixBlocks({ fix, side }: FindingReport): Block[] {
  if (fix === null || side !== "new" || splitAtMasks(fix).length > 1) return [];
  return fix === "" ? ["Suggested fix: remove it."] : ["Suggested in its place:", code(fix, 3000)];
}

function grounds(finding: FindingReport): Block[] {
  return [prose(finding.detail, 5000), finding.rule && line(ruleLabel(finding.rule), 600)];
}

/** Who raised it, and each reviewer's last word on it. */
function support(finding: FindingReport): Block[] {
  const labels = finding.labels.filter((label) => label !== "still open");
  const by = [`Raised by ${listed(finding.raisedBy.map((peer) => line(peer)))}`, ...labels].join(" · ");
  const votes = [...new Map(finding.votes.map((vote) => [vote.peer, vote])).values()];
  const exchange = exchangeOf({ ...finding, votes, replies: [] }).map(
    ({ who, words }) => `- ${line(who)}: ${line(words, 600)}`,
  );
  return [
    finding.whyItStands && line(finding.whyItStands, 400),
    `<sub>${by}</sub>`,
    folded("What the reviewers made of it", fitted(exchange, 5000)),
  ];
}

/** `lines` are those of a suggestion for the comment's own. */
export function inlineFinding(finding: FindingReport, lines: string[] | null): string {
  const runs = lines?.join("\n").match(/`+/g) ?? [];
  const fence = "`".repeat(Math.max(2, ...runs.map(({ length }) => length)) + 1);
  const byHand = fixBlocks(finding);
  const fix = lines
    ? [[`${fence}suggestion`, ...lines, fence].join("\n")]
    : [byHand.length > 0 && code(finding.quote), ...byHand];
  return joined([heading(finding), ...grounds(finding), ...fix, ...support(finding)]);
}

function namedFinding(finding: FindingReport, setting: Setting): string {
  const problem = finding.problem === null ? "" : `: ${line(finding.problem)}`;
  return `${heading(finding)}  \n${placeOf(finding, setting)}${problem}`;
}

/** With its place and its code, for where no diff shows them. */
function wholeFinding(finding: FindingReport, setting: Setting): string {
  return joined([
    namedFinding(finding, setting),
    ...grounds(finding),
    finding.quote !== "" && code(finding.quote),
    ...fixBlocks(finding),
    ...support(finding),
  ]);
}

/** Each is named before any is told in full, so that a long one does not crowd the others out. */
export function findingsWithin(room: number, findings: FindingReport[], setting: Setting): string {
  const gap = "\n\n---\n\n";
  const names = findings.map((finding) => namedFinding(finding, setting));
  let spare = room - names.reduce((sum, name) => sum + name.length + gap.length, 0);
  const told = findings.map((finding, index) => {
    const [name = "", whole] = [names[index], wholeFinding(finding, setting)];
    spare -= whole.length - name.length;
    return spare >= 0 ? whole : name;
  });
  return joined([fitted(told, room, gap), spare < 0 && "The job's summary, behind the status, has each in full."]);
}

/** `apart` are those of `all` that get no comment on their lines. */
export function reviewBody(all: Tracked[], apart: Tracked[], setting: Setting): string {
  const ways = [
    apart.length < all.length && "Reply in a finding's thread, and its reviewers answer or withdraw it.",
    apart[0] && `To reply to one that has no thread, comment \`/cross-review reply ${apart[0].id} TEXT\`.`,
    setting.isFork && "On a fork, a maintainer's `/cross-review` in the main conversation passes replies on.",
  ];
  const opening = `**Cross Review** has ${count(all.length, "new finding")}. ${ways.filter(Boolean).join(" ")}`;
  const head = marked("review", apart.map(tagOf), opening);
  return joined([head, apart.length > 0 && "---", findingsWithin(LONGEST_BODY - head.length, apart, setting)]);
}

/** Each raiser's last word after a round. */
function lastWords({ votes, raisedBy }: FindingReport, afterRound: number): Vote[] {
  return raisedBy.flatMap((by) => votes.findLast(({ peer, round }) => peer === by && round > afterRound) ?? []);
}

function said(finding: FindingReport, votes: Vote[], setting: Setting): string {
  const blocks = votes.map((vote, index) => {
    const state = finding.reports.find(({ by }) => by === vote.peer)?.state ?? "open";
    const giving = vote.vote === "reject" || vote.vote === "fixed" ? "answers" : "stands by it";
    const deed = { open: giving, withdrawn: "withdraws it", fixed: "finds it fixed" }[state];
    const isNew = vote.verified && votes.findIndex(({ quote }) => quote === vote.quote) === index;
    // The thread shows the finding's own lines.
    const proof = isNew && (state !== "open" || vote.quote.trim() !== finding.quote.trim());
    return joined([
      `**${line(vote.peer)}** ${deed}${vote.severity ? `, and rates it ${vote.severity}` : ""}:`,
      prose(vote.reason, 2500),
      proof && `${placeOf(vote, setting)}\n${code(vote.quote, 800)}`,
    ]);
  });
  return fitted(blocks, LONGEST_BODY / 2, "\n\n");
}

/** Null while no raiser has answered the reply that came after that round. */
export function answerOnFinding(finding: FindingReport, afterRound: number, setting: Setting): string | null {
  const votes = lastWords(finding, afterRound);
  if (votes.length === 0 && finding.state === "open") return null;
  const state = `${finding.id} is ${finding.state === "open" ? "still open" : finding.state}.`;
  return joined([said(finding, votes, setting), line(finding.whyItStands ?? state, 400)]);
}

export function answerOnAsk({ asks, peers }: Report, id: string): string {
  const ask = asks.find((known) => known.id === id);
  const peer = peers.find((known) => known.id === ask?.peer);
  const name = `**${line(peer?.id ?? "")}**`;
  if (peer?.problem) return NO_ANSWER;
  return joined([`${name} has read the answer, and ${id} is ${ask?.state}.`, prose(peer?.summary ?? "", 2500)]);
}

/** Without a finding, the review no longer holds the thread's. */
export function closingWords(finding: FindingReport | undefined, setting: Setting): string {
  if (finding === undefined) return "Closed: its code has left the change, or another finding says the same.";
  if (finding.dismissal !== null)
    return `${finding.state === "withdrawn" ? "Withdrawn" : "Dismissed"}: ${line(withoutAddress(finding.dismissal), 2000)}`;
  const verdict = finding.state === "fixed" ? `Fixed as of ${setting.commit.slice(0, 7)}.` : "Withdrawn.";
  return joined([verdict, said(finding, lastWords(finding, 0), setting)]);
}

/** A dismissal names its comment for the record. On the pull request itself, that is noise. */
export function withoutAddress(text: string): string {
  return text.replace(/(?<=\(by [\w-]+), https?:[^\s)]+/g, "");
}
