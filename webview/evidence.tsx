import type { VNode } from "preact";
import { formatBytes } from "../src/engine/base/format";
import { ORIGIN_LABELS } from "../src/engine/model/origins";
import { askState } from "../src/engine/report/labels";
import type { Report } from "../src/extension/panel/messages";
import { run, send } from "./bridge";
import { Icon, isChangeable, Link, Section, type Tone } from "./parts";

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

export function Asks({ report }: { report: Report }): VNode | null {
  const waiting = report.asks.filter(({ state }) => state === "open");
  // An open look-up needs nobody while there are findings to fix.
  const needsUser = waiting.some(
    ({ kind }) => kind === "other" || (report.verdict === "undecided" && report.state !== "running"),
  );
  if (report.asks.length === 0) return null;
  return (
    <Section title="Asks" note={`${waiting.length} open`} open={needsUser}>
      {[...waiting, ...report.asks.filter(({ state }) => state !== "open")].map((ask) => (
        <article class="finding" key={ask.id} data-ask={ask.id}>
          <h2>
            <Icon name={ask.state === "open" ? "question" : "check"} tone={ask.state === "open" ? "warn" : "quiet"} />
            <span>
              {ask.peer} asks for {ASKED_FOR[ask.kind]}
              {ask.target}
            </span>
          </h2>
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
          {ask.reason && <p class="prose">{ask.reason}</p>}
        </article>
      ))}
    </Section>
  );
}

export function Checks({ report: { checks } }: { report: Report }): VNode | null {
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

export function Evidence({ report: { evidence } }: { report: Report }): VNode | null {
  if (evidence.length === 0) return null;
  return (
    <Section title="Evidence" note={String(evidence.length)}>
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
