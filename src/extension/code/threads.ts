import { setTimeout as pause } from "node:timers/promises";
import * as vscode from "vscode";
import { canBecomeRule, isChangeable } from "../../engine";
import type { Marker } from "./findings-in-code";
import { commentsOf } from "./thread-comments";
import { placeNote } from "./wording";

/** The editor holds a thread's changes back for 100 ms, and gives no sign when it has drawn them. */
const UPDATE_MS = 120;
/** It also sends each change back, so after quick steps a thread that we have closed can read as open again. */
const ECHO_MS = 700;

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;

type Thread = vscode.CommentThread & { target: string; subject: string; drawn?: string };

/** A comment thread for each finding. A thread is kept as long as its finding, so a half-written reply is too. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("crossReview", "Cross Review");
  private readonly threads = new Map<string, Thread>();
  private readonly withWholeExchange = new Set<string>();
  private openTarget: string | undefined;
  private echoes: NodeJS.Timeout | undefined;

  constructor() {
    this.controller.options = {
      prompt: "Reply or dismiss…",
      placeHolder: "Your reply to the reviewers, or your reason to dismiss it",
    };
  }

  draw(markers: readonly Marker[]): void {
    const wanted = new Map(markers.map((marker) => [`${marker.target} ${marker.uri}`, marker]));
    // A later review has the same finding under another target.
    const spare = new Map<string, Thread>();
    for (const [key, thread] of this.threads) {
      if (wanted.has(key)) continue;
      this.threads.delete(key);
      spare.get(thread.subject)?.dispose();
      spare.set(thread.subject, thread);
    }
    for (const [key, marker] of wanted) {
      const subject = `${marker.uri} ${marker.finding.title}`;
      const thread = this.threads.get(key) ?? spare.get(subject) ?? this.create(marker);
      if (spare.get(subject) === thread) spare.delete(subject);
      this.threads.set(key, Object.assign(thread, { target: marker.target, subject }));
      this.update(thread, marker);
    }
    for (const thread of spare.values()) thread.dispose();
  }

  /** Scroll only afterwards: the closing of others moves the lines. `again` opens one that the user has closed since. */
  async openOnly(target: string | undefined, { again = false } = {}): Promise<void> {
    if (target === this.openTarget && !again) return;
    this.openTarget = target;
    this.closeOthers();
    for (const thread of this.threads.values()) if (thread.target === target) thread.collapsibleState = Expanded;
    clearTimeout(this.echoes);
    this.echoes = setTimeout(() => {
      this.echoes = undefined;
      this.closeOthers();
    }, ECHO_MS);
    await pause(UPDATE_MS);
  }

  openedByUser(): string | undefined {
    return this.echoes ? undefined : this.othersOpen()[0]?.target;
  }

  toggleExchange(target: string): void {
    if (!this.withWholeExchange.delete(target)) this.withWholeExchange.add(target);
  }

  dispose(): void {
    clearTimeout(this.echoes);
    this.controller.dispose();
  }

  private othersOpen(): Thread[] {
    return [...this.threads.values()].filter(
      ({ target, collapsibleState }) => collapsibleState === Expanded && target !== this.openTarget,
    );
  }

  private closeOthers(): void {
    for (const thread of this.othersOpen()) thread.collapsibleState = Collapsed;
  }

  /** One that starts with no comment is taken for the user's own, and gets an open reply box. */
  private create(marker: Marker): Thread {
    const { target, uri, range } = marker;
    const collapsibleState = target === this.openTarget ? Expanded : Collapsed;
    return Object.assign(this.controller.createCommentThread(uri, range, commentsOf(marker, false)), {
      target,
      subject: "",
      collapsibleState,
    });
  }

  private update(thread: Thread, marker: Marker): void {
    const { finding, report, range, gone, fix, refusal, fixRows, target } = marker;
    if (!thread.range?.isEqual(range)) thread.range = range;
    const isWhole = this.withWholeExchange.has(target);
    const look = JSON.stringify([
      target,
      finding,
      gone,
      fix,
      refusal,
      fixRows,
      isWhole,
      report.state,
      isChangeable(report),
    ]);
    if (look === thread.drawn) return;
    thread.drawn = look;
    const labels = finding.labels.filter((label) => label !== "removed lines");
    thread.label = [finding.id, placeNote(marker), finding.blocking ? "blocking" : "not blocking", ...labels]
      .filter(Boolean)
      .join(" · ");
    thread.comments = commentsOf(marker, isWhole);
    // Also while the review runs: the box would go with what is typed in it.
    thread.canReply = isChangeable({ ...report, state: "finished" });
    // The manifest's menus look for these words.
    thread.contextValue = [
      fix === "applies" && "fixable",
      !("pull" in report.target) && "local",
      finding.side === "old" && thread.uri.scheme === "file" && "removed",
      isChangeable(report) && "changeable",
      finding.mark !== "real" && report.state !== "running" && "markable",
      canBecomeRule(finding) && "rulable",
    ]
      .filter(Boolean)
      .join(" ");
  }
}
