// What a finding's thread holds: the defect, the fix and who agrees. The rest comes on demand.
import * as vscode from "vscode";
import {
  codeBlock,
  count,
  exchangeOf,
  type FindingReport,
  inertMarkdown,
  inline,
  listed,
  oneLine,
  ruleLabel,
} from "../../engine";
import type { Marker } from "./findings-in-code";

const TOGGLE = "crossReview.toggleExchange";

/** No body is HTML, and a model's words are made inert first: none of them becomes a link or an image. */
function comment(name: string, markdown: string, label?: string): vscode.Comment & { body: vscode.MarkdownString } {
  const body = new vscode.MarkdownString(markdown);
  return { author: { name: oneLine(name) }, body, mode: vscode.CommentMode.Preview, label };
}

function reportMarkdown({ title, detail }: { title: string; detail: string }): string {
  return inertMarkdown(`**${oneLine(title).replace(/^\*\*(.*)\*\*$/, "$1")}**\n\n${detail}`);
}

function defectComment({ finding, gone, fixRows }: Marker): vscode.Comment {
  const { rule, side, quote, raisedBy, severity } = finding;
  const blocks = [
    reportMarkdown(finding),
    rule && inline(ruleLabel(rule)),
    (gone || side === "old") &&
      fixRows.length === 0 &&
      `${side === "old" ? "The removed code:" : "The code was:"}\n\n${codeBlock(quote)}`,
  ];
  return comment(listed(raisedBy, 3), blocks.filter(Boolean).join("\n\n"), severity);
}

/** A comment of its own, since the editor puts the end of a long one behind a scroll bar. */
function fixComment({ fix, fixRows, refusal }: Marker): vscode.Comment[] {
  if (fixRows.length === 0) return [];
  const name = fix === "applied" ? "Fix applied" : "Suggested fix";
  return [
    comment(
      name,
      codeBlock(fixRows.map((row) => `${row[0]} ${row.slice(1)}`).join("\n"), "diff"),
      refusal ? `does not apply: ${refusal}` : undefined,
    ),
  ];
}

/** By each reviewer's last word. */
function sidesOf({ reports, votes }: FindingReport): Record<"agree" | "disagree" | "unsure", string[]> {
  const last = new Map([
    ...reports.map(({ by }) => [by, "uphold"] as const),
    ...votes.map(({ peer, vote }) => [peer, vote] as const),
  ]);
  const whoSaid = (...words: string[]): string[] =>
    [...last].flatMap(([peer, vote]) => (words.includes(vote) ? peer : []));
  return { agree: whoSaid("uphold", "duplicate"), disagree: whoSaid("reject", "fixed"), unsure: whoSaid("unsure") };
}

/** The one comment that may run a command, so it holds no word of a model's. */
function agreementComment({ finding, target }: Marker, hidden: number, isWhole: boolean): vscode.Comment[] {
  const { agree, disagree, unsure } = sidesOf(finding);
  if (hidden === 0 && agree.length + disagree.length + unsure.length < 2) return [];
  const verb = (peers: string[], word: string): string => `${word}${peers.length === 1 ? "s" : ""}`;
  const tally = [
    `${agree.length} ${verb(agree, "agree")}`,
    disagree.length > 0 && `${disagree.length} ${verb(disagree, "disagree")}`,
    unsure.length > 0 && `${unsure.length} unsure`,
  ];
  const link = `command:${TOGGLE}?${encodeURIComponent(JSON.stringify([target]))}`;
  const line = [
    agree.length > 0 && inline(`For: ${agree.join(", ")}`),
    disagree.length > 0 && inline(`Against: ${disagree.join(", ")}`),
    hidden > 0 &&
      `[${isWhole ? "Show less" : `Show ${count(hidden, "more comment")}`}](${link} "What each reviewer said")`,
  ];
  const shown = comment(tally.filter(Boolean).join(", "), line.filter(Boolean).join(" · "));
  shown.body.isTrusted = { enabledCommands: [TOGGLE] };
  return [shown];
}

export function commentsOf(marker: Marker, isWhole: boolean): vscode.Comment[] {
  const { finding } = marker;
  const reports = finding.reports
    .filter(({ title, detail }) => title !== finding.title || detail !== finding.detail)
    .map((report) => comment(report.by, reportMarkdown(report), report.severity));
  // A reviewer that is asked for a missing quote can say the same again.
  const entries = exchangeOf(finding).filter(
    ({ who, words }, index, all) => who !== all[index + 1]?.who || words !== all[index + 1]?.words,
  );
  const exchange = entries.map(({ who, words }) => {
    // Such as "claude upheld it in round 2".
    const [, name = who, deed] = /^(Your agent|\S+) (.*)$/.exec(who) ?? [];
    return comment(name, inertMarkdown(words), deed);
  });
  // The last reply, and the answers to it, are always shown.
  const lastReply = entries.findLastIndex(({ citation }) => citation === null);
  const latest = lastReply === -1 ? [] : exchange.splice(lastReply);
  const earlier = [...reports, ...exchange];
  return [
    defectComment(marker),
    ...fixComment(marker),
    ...agreementComment(marker, earlier.length, isWhole),
    ...(isWhole ? earlier : []),
    ...latest,
    ...(finding.whyItStands ? [comment("Why it stands", inline(finding.whyItStands))] : []),
  ];
}
