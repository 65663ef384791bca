import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { count, formatUsd } from "../src/engine/base/format";
import { formatCost, formatSaving } from "../src/engine/report/labels";
import type { PeerSpend, Spending } from "../src/extension/panel/messages";
import { run } from "./bridge";
import { Link, Section } from "./parts";

const COLOURS = 6;

function total(spends: PeerSpend[]): PeerSpend {
  const sum = (of: "costUsd" | "subscriptionCalls" | "savedUsd"): number =>
    spends.reduce((all, spend) => all + spend[of], 0);
  const costEstimated = spends.some((spend) => spend.costEstimated);
  return {
    peer: "All",
    costUsd: sum("costUsd"),
    subscriptionCalls: sum("subscriptionCalls"),
    savedUsd: sum("savedUsd"),
    costEstimated,
  };
}

const shortDay = (day: string): string =>
  new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });

function Chart({
  spending: { days, peers },
  of,
}: {
  spending: Spending;
  of: "costUsd" | "subscriptionCalls";
}): VNode | null {
  const most = Math.max(...days.map((day) => total(day.peers)[of]));
  const label = (amount: number): string => (of === "costUsd" ? formatUsd(amount) : count(amount, "call"));
  if (most === 0) return null;
  return (
    <figure class="chart">
      <figcaption class="small">
        {of === "costUsd" ? "Cost" : "Subscription calls"} by day. The highest is {label(most)}.
      </figcaption>
      <ol class="bars">
        {days.map(({ day, peers: spends }) => {
          const words = `${shortDay(day)}: ${spends.map((spend) => `${spend.peer} ${label(spend[of])}`).join(", ") || "nothing"}`;
          return (
            <li key={day} title={words} aria-label={words} data-day={day}>
              {peers.map(({ peer }, index) => {
                const amount = spends.find((spend) => spend.peer === peer)?.[of] ?? 0;
                return (
                  amount > 0 && (
                    <span
                      key={peer}
                      class={`series-${index % COLOURS}`}
                      style={{ height: `${(100 * amount) / most}%` }}
                    />
                  )
                );
              })}
            </li>
          );
        })}
      </ol>
      <div class="axis small">
        <span>{shortDay(days[0]?.day ?? "")}</span>
        <span>Today</span>
      </div>
    </figure>
  );
}

export function SpendingView({ spending, hasReview }: { spending: Spending; hasReview: boolean }): VNode {
  const { budget, peers, days } = spending;
  useLayoutEffect(() => void window.scrollTo(0, 0), []);
  const all = total(peers);
  const money = (usd: number | null): string => (usd === null ? "not set" : formatUsd(usd));
  const ceilings = [
    ["review", "One review", money(budget.reviewCeilingUsd)],
    ["day", "One day", money(budget.dayCeilingUsd)],
    ["reviewCalls", "Subscription calls of one review", String(budget.callCeilings.review)],
    ["dayCalls", "Subscription calls of one day", String(budget.callCeilings.day)],
  ];
  return (
    <>
      <header>
        <h1>
          <span>Spending</span>
        </h1>
        <p class="facts">
          <span>Today: {formatCost(total(days.at(-1)?.peers ?? []), budget.dayCeilingUsd)}</span>
          <span>30 days: {formatCost(all)}</span>
          <span>Saved by caching: {formatSaving(all.savedUsd)}</span>
          {hasReview && <Link onClick={run("showPanel")}>Back to the review</Link>}
        </p>
      </header>
      <Section title="Last 30 days">
        {peers.length === 0 && <p class="row">Nothing has been spent.</p>}
        <Chart spending={spending} of="costUsd" />
        <Chart spending={spending} of="subscriptionCalls" />
        {peers.length > 0 && (
          <table class="costs">
            <thead>
              <tr>
                <th scope="col">Reviewer</th>
                <th scope="col" class="number">
                  Cost
                </th>
                <th scope="col" class="number">
                  Saved by caching
                </th>
              </tr>
            </thead>
            <tbody>
              {peers.map((spend, index) => (
                <tr key={spend.peer}>
                  <th scope="row">
                    <span class={`swatch series-${index % COLOURS}`} /> {spend.peer}
                  </th>
                  <td class="number">{formatCost(spend)}</td>
                  <td class="number">{formatSaving(spend.savedUsd)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Section>
      <Section title="Ceilings" note="no call is made that could pass one">
        <table>
          <tbody>
            {ceilings.map(([which, label, amount]) => (
              <tr key={which} data-ceiling={which}>
                <th scope="row">{label}</th>
                <td class="number">
                  {amount} <Link onClick={run("setCeiling", which)}>Change…</Link>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Section>
    </>
  );
}
