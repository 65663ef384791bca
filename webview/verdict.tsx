// The top of the page: what the change does, whether it may ship, and what to do next.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "../src/engine/base/format";
import { formatCost, STALE_NOTICE, statusLabel } from "../src/engine/report/labels";
import type { Report } from "../src/extension/panel/messages";
import { isInEditor, run, send } from "./bridge";
import { Inline, Sentence } from "./markdown";
import { adviceFor, offersFor } from "./next-steps";
import { Button, Icon, Link, Notice, PageLink, STATUS_LOOKS, type Tone } from "./parts";
import { StageStrip } from "./pipeline";
import type { Worklist } from "./worklist";

type Look = [icon: string, tone: Tone];

const LOOKS: Record<Report["verdict"], Look> = {
  approved: ["pass-filled", "good"],
  changes_requested: ["error", "bad"],
  undecided: ["question", "warn"],
};

/** A longer overview would push the verdict off the first screen of a narrow panel. */
const SHORT_OVERVIEW = 360;

function lookOf({ state, stale, opinion, verdict }: Report): Look {
  if (state === "running") return ["loading", "quiet"];
  if (stale) return ["history", "quiet"];
  return opinion ? ["comment-discussion", "quiet"] : LOOKS[verdict];
}

export function Verdict({ list, nextAuthor }: { list: Worklist; nextAuthor: string | null }): VNode {
  const { report } = list;
  const { continuedBy, headline, stale } = report;
  const running = report.state === "running";
  const [icon, tone] = lookOf(report);
  const [outcome = headline, counts] = headline.split(/(?<=:) (.*)/);
  const hasPrimary = !running && (report.verdict !== "approved" || stale);
  return (
    <header>
      <h1 aria-live="polite">
        <Icon name={icon} tone={tone} size={22} />
        <span>
          {outcome}{" "}
          <span class="counts">
            {counts}
            {stale && " (stale)"}
          </span>
        </span>
      </h1>
      <Facts report={report} nextAuthor={nextAuthor} />
      {report.overview && <Overview text={report.overview} />}
      {report.focus && <p class="facts">Focus: {report.focus}</p>}
      <div class={`verdict verdict-${tone}`}>
        {report.pipeline ? <StageStrip stages={report.pipeline.stages} /> : <Peers report={report} />}
        {!running && (
          <ul class="reasons">
            {report.reasons.map((reason) => (
              <li key={reason}>
                <Sentence text={reason} />
              </li>
            ))}
          </ul>
        )}
        {report.opinion?.selfReview && (
          <Notice tone="warn">
            This reviewer is of the author's own vendor.{" "}
            {isInEditor && <Link onClick={run("secondOpinion")}>Ask another</Link>}
          </Notice>
        )}
        {continuedBy !== null ? (
          <Notice tone="warn">
            A later review has taken over this one's findings.{" "}
            {isInEditor && <Link onClick={() => send({ type: "showReview", id: continuedBy })}>Show it</Link>}
          </Notice>
        ) : (
          stale && !running && <Notice tone="warn">{STALE_NOTICE}</Notice>
        )}
        {adviceFor(report).map((text) => (
          <p key={text} class="next">
            <Sentence text={text} />
          </p>
        ))}
        <div class="actions">
          {offersFor(list).map(({ label, run }, index) => (
            <Button key={label} primary={hasPrimary && index === 0} onClick={run}>
              {label}
            </Button>
          ))}
        </div>
      </div>
    </header>
  );
}

function Facts({ report, nextAuthor }: { report: Report; nextAuthor: string | null }): VNode {
  const { author, byAgent } = report;
  return (
    <p class="facts small">
      <span>{report.scope}</span>
      {!report.pipeline && <span>{count(report.rounds, "round")}</span>}
      <span>{formatCost(report)}</span>
      <span>
        Author: {author ?? "not named"}
        {nextAuthor !== author && !(byAgent && author) && ` (next review: ${nextAuthor ?? "not named"})`}{" "}
        {isInEditor && <Link onClick={run("setAuthor")}>Change</Link>}
      </span>
    </p>
  );
}

function Overview({ text }: { text: string }): VNode {
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > SHORT_OVERVIEW;
  return (
    <div class="overview">
      <div class={isLong && !isWhole ? "clamped" : undefined}>
        <Inline text={text} />
      </div>
      {isLong && <PageLink onClick={() => setWhole(!isWhole)}>{isWhole ? "Less" : "More"}</PageLink>}
    </div>
  );
}

/** Where each reviewer stands. */
function Peers({ report: { peers, rounds, state } }: { report: Report }): VNode | null {
  if (rounds === 0 && state !== "running") return null;
  return (
    <ul class="peers" aria-label="Reviewers">
      {[...Map.groupBy(peers, (peer) => statusLabel(peer, peer.status))].map(([label, alike]) => {
        const [icon, tone] = STATUS_LOOKS[alike[0]?.status ?? "ABSENT"];
        return (
          <li key={label}>
            <Icon name={icon} tone={tone} />
            <span>
              <strong>{label}:</strong> {alike.map(({ id }) => id).join(", ")}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
