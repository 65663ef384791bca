import type { VNode } from "preact";
import { formatBytes } from "../src/engine/base/format";
import { ORIGIN_LABELS } from "../src/engine/model/origins";
import { askState } from "../src/engine/report/labels";
import type { Report } from "../src/extension/panel/messages";
import { run, send } from "./bridge";
import { Inline, Markdown } from "./markdown";
import { Button, Icon, isChangeable, Link, Section, type Tone } from "./parts";

const CHECK_LOOKS: Record<Report["checks"][number]["state"], [icon: string, tone: Tone]> = {
  waiting: ["circle-large-outline", "quiet"],
  running: ["loading", "quiet"],
  passed: ["pass", "good"],
  failed: ["error", "bad"],
  unfinished: ["warning", "warn"],
};

const open = (id: string) => (): void => send({ type: "openEvidence", id });

const ASKED_FOR: Record<Report["asks"][number]["kind"], string> = {
  file: "the file ",
  definition: "the definition of ",
  uses: "the uses of ",
  search: "a search for ",
  pattern: "the lines that match ",
  check: "the check ",
  other: "",
};

type Ask = Report["asks"][number];

/** An open look-up needs nobody while there are findings to fix. */
export function waitsForUser({ verdict, state }: Report, ask: Ask): boolean {
  return ask.state === "open" && (ask.kind === "other" || (verdict === "undecided" && state !== "running"));
}

export function takesEvidence(report: Report): boolean {
  const { pipeline, drafting, raise, stale, verdict } = report;
  return isChangeable(report) && !pipeline && !drafting && !raise && !stale && verdict !== "approved";
}

export function Asks({ report, asks }: { report: Report; asks: Ask[] }): VNode | null {
  if (asks.length === 0) return null;
  const waiting = asks.filter(({ state }) => state === "open");
  return (
    <Section title="Asks" note={`${waiting.length} open`}>
      {[...waiting, ...asks.filter(({ state }) => state !== "open")].map((ask) => (
        <article class="item" key={ask.id} data-ask={ask.id}>
          <h3>
            <Icon name={ask.state === "open" ? "question" : "check"} tone={ask.state === "open" ? "warn" : "quiet"} />
            <span>
              {ask.peer} asks for {ASKED_FOR[ask.kind]}
              {ask.kind === "other" ? <Inline text={ask.target} /> : <code>{ask.target}</code>}
            </span>
          </h3>
          <p class="facts">
            <span>{ask.id}</span>
            <span>{askState(ask)}</span>
            {ask.state === "open" && isChangeable(report) && (
              <>
                <Link onClick={run("answerAsk", ask.id)}>Answer…</Link>
                <Link onClick={run("waiveAsk", ask.id)}>Waive</Link>
              </>
            )}
          </p>
          {ask.reason && <Markdown text={ask.reason} />}
        </article>
      ))}
    </Section>
  );
}

function Checks({ report: { checks } }: { report: Report }): VNode | null {
  if (checks.length === 0) return null;
  return (
    <Section title="Checks">
      {checks.map(({ command, state, detail, evidence }) => (
        <p class="facts row" key={command}>
          <span class="status">
            <Icon name={CHECK_LOOKS[state][0]} tone={CHECK_LOOKS[state][1]} />
            {state}
          </span>
          <code>{command}</code>
          <span>{detail}</span>
          {evidence && <Link onClick={open(evidence)}>Output</Link>}
        </p>
      ))}
    </Section>
  );
}

function Items({ report: { evidence } }: { report: Report }): VNode | null {
  if (evidence.length === 0) return null;
  return (
    <Section title="Given to the reviewers" note={String(evidence.length)}>
      {evidence.map(({ id, name, origin, bytes, sha256 }) => (
        <p class="facts row" key={id} data-evidence={id}>
          <span>{id}</span>
          <Link onClick={open(id)}>{name}</Link>
          <span>{ORIGIN_LABELS[origin]}</span>
          <span>{formatBytes(bytes)}</span>
          <span title={`SHA-256 ${sha256}`}>{sha256.slice(0, 12)}</span>
        </p>
      ))}
    </Section>
  );
}

export function Evidence({ report }: { report: Report }): VNode {
  return (
    <>
      <Checks report={report} />
      <Items report={report} />
      <Asks report={report} asks={report.asks.filter((ask) => !waitsForUser(report, ask))} />
      {takesEvidence(report) && (
        <div class="actions">
          <Button onClick={run("attach")}>Attach a file</Button>
          <span class="quiet">The reviewers read a log or another text file, and vote again.</span>
        </div>
      )}
    </>
  );
}
