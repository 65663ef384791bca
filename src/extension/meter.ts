import * as vscode from "vscode";
import { type Budget, count, type Engine, formatUsd, messageOf } from "../engine";
import type { Author } from "./author";

const WARN_FROM = 0.8;

/** Today's spend against the day's ceiling, in the status bar. */
export class BudgetMeter implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("budget", vscode.StatusBarAlignment.Right, 50);
  private readonly listener: vscode.Disposable;
  private shown = "";

  constructor(
    private readonly engine: Engine,
    private readonly author: Author,
    onChange: vscode.Event<void>,
  ) {
    this.item.name = "Cross Review budget";
    this.item.command = "crossReview.showSpending";
    this.listener = onChange(() => this.refresh());
    this.refresh();
    this.item.show();
  }

  private refresh(): void {
    const look = this.look();
    // Setting the same values again would close the tooltip under the user's pointer.
    if (JSON.stringify(look) === this.shown) return;
    this.shown = JSON.stringify(look);
    this.item.text = look.text;
    this.item.tooltip = look.tooltip;
    this.item.backgroundColor = look.colour && new vscode.ThemeColor(`statusBarItem.${look.colour}Background`);
  }

  private look(): Look {
    try {
      return lookOf(this.engine.budget(), this.author.current);
    } catch (error) {
      return { text: "$(warning) Cross Review", tooltip: messageOf(error), colour: "error" };
    }
  }

  dispose(): void {
    this.listener.dispose();
    this.item.dispose();
  }
}

interface Look {
  text: string;
  tooltip: string;
  colour: "warning" | "error" | undefined;
}

function lookOf(budget: Budget, author: string): Look {
  const {
    spentTodayUsd,
    reservedUsd,
    estimated,
    reviewCeilingUsd,
    dayCeilingUsd,
    subscriptionCallsToday: calls,
    callCeilings,
  } = budget;
  const money =
    formatUsd(spentTodayUsd) +
    (dayCeilingUsd === null ? "" : ` / ${formatUsd(dayCeilingUsd)}`) +
    (reservedUsd > 0 ? ` (+${formatUsd(reservedUsd)} held)` : "");
  // Beside subscription calls, a lone $0.00 would read as if they were free.
  const showsMoney = calls === 0 || spentTodayUsd + reservedUsd > 0;
  const lines = [
    showsMoney && `Cross Review has spent ${estimated ? "up to " : ""}${formatUsd(spentTodayUsd)} today.`,
    reservedUsd > 0 && `Calls in flight hold ${formatUsd(reservedUsd)} more, their worst case.`,
    reviewCeilingUsd === null
      ? showsMoney && "The first paid review asks for a ceiling."
      : `Ceilings: ${formatUsd(reviewCeilingUsd)} a review, ${formatUsd(dayCeilingUsd ?? 0)} a day.`,
    calls > 0 &&
      `${count(calls, "subscription call")} today. Ceilings: ${callCeilings.review} a review, ${callCeilings.day} a day.`,
    `Author: ${author === "none" ? "not named" : author}.`,
    "Click to see the spending.",
  ];
  const isNear = (used: number, ceiling: number | null): boolean =>
    ceiling !== null && used > 0 && used >= WARN_FROM * ceiling;
  return {
    text: `${reservedUsd > 0 ? "$(sync~spin)" : "$(law)"} ${[showsMoney && money, calls > 0 && `${calls} / ${callCeilings.day} calls`].filter(Boolean).join(" · ")}`,
    tooltip: lines.filter(Boolean).join("\n"),
    colour: isNear(spentTodayUsd, dayCeilingUsd) || isNear(calls, callCeilings.day) ? "warning" : undefined,
  };
}
