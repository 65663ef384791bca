import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { canBecomeRule, exchangeOf, findingMarkdown, hasFix, isChangeable, oneLine, proseMarkdown } from "../../engine";
import type { Marker } from "./findings-in-code";
import { placeNote } from "./problems";

/** With more than this, open threads would bury the code. */
const MOST_EXPANDED = 10;
/** The editor holds a thread's changes back for 100 ms, and gives no sign when it has drawn them. */
const UPDATE_MS = 120;

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;

type Thread = vscode.CommentThread & { target: string; drawn?: string };

/** Neither trusted nor HTML, and the text in it is escaped: nothing that a model wrote becomes a link or an image. */
function comment(name: string, markdown: string, label?: string): vscode.Comment {
  return {
    author: { name: oneLine(name) },
    body: new vscode.MarkdownString(markdown),
    mode: vscode.CommentMode.Preview,
    label,
  };
}

function commentsOf({ finding, gone }: Marker): vscode.Comment[] {
  const others = finding.reports.filter(({ title, detail }) => title !== finding.title || detail !== finding.detail);
  return [
    comment(finding.raisedBy.join(", "), findingMarkdown(finding, gone || finding.side === "old"), finding.severity),
    ...others.map(({ by, title, detail, severity }) => comment(by, proseMarkdown(`${title}\n\n${detail}`), severity)),
    ...exchangeOf(finding).map(({ who, words }) => {
      // Such as "claude upheld it in round 2".
      const [, name = who, deed] = /^(Your agent|\S+) (.*)$/.exec(who) ?? [];
      return comment(name, proseMarkdown(words), deed);
    }),
  ];
}

/** A comment thread for each finding. A thread is kept as long as its finding, so a half-written reply is too. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("crossReview", "Cross Review");
  private readonly threads = new Map<string, Thread>();

  constructor() {
    this.controller.options = {
      prompt: "Reply or dismiss…",
      placeHolder: "Your reply to the reviewers, or your reason to dismiss it",
    };
  }

  draw(markers: readonly Marker[]): void {
    const wanted = new Map(markers.map((marker) => [`${marker.target} ${marker.uri}`, marker]));
    for (const [key, thread] of this.threads) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.threads.delete(key);
    }
    for (const [key, marker] of wanted) {
      const thread = this.threads.get(key) ?? this.open(marker, markers.length);
      this.threads.set(key, thread);
      this.update(thread, marker);
    }
  }

  /** Others that are open above it would push it out of view. Scroll only afterwards: their closing moves the lines. */
  async expandOnly(target: string): Promise<void> {
    for (const thread of this.threads.values()) {
      const state = thread.target === target ? Expanded : Collapsed;
      if (thread.collapsibleState !== state) thread.collapsibleState = state;
    }
    await setTimeout(UPDATE_MS);
  }

  dispose(): void {
    this.controller.dispose();
  }

  private open({ target, uri, range, finding }: Marker, total: number): Thread {
    const thread = Object.assign(this.controller.createCommentThread(uri, range, []), { target });
    // A reviewed version is opened for its finding alone.
    if (uri.scheme !== "file" || (finding.blocking && total <= MOST_EXPANDED)) thread.collapsibleState = Expanded;
    return thread;
  }

  private update(thread: Thread, marker: Marker): void {
    const { finding, report, range, gone } = marker;
    if (!thread.range?.isEqual(range)) thread.range = range;
    const look = JSON.stringify([finding, gone, isChangeable(report)]);
    if (look === thread.drawn) return;
    thread.drawn = look;
    const labels = finding.labels.filter((label) => label !== "removed lines");
    thread.label = [finding.id, finding.blocking ? "blocking" : "not blocking", ...labels, placeNote(marker)]
      .filter(Boolean)
      .join(" · ");
    thread.comments = commentsOf(marker);
    thread.canReply = isChangeable(report);
    // The manifest's menus look for these words.
    thread.contextValue = [
      hasFix(finding) && !gone && "fixable",
      finding.side === "old" && thread.uri.scheme === "file" && "removed",
      isChangeable(report) && "changeable",
      finding.mark !== "real" && report.state !== "running" && "markable",
      canBecomeRule(finding) && "rulable",
    ]
      .filter(Boolean)
      .join(" ");
  }
}
