import type { VNode } from "preact";
import { lineageLabel, STAGE_TITLES, setupLabel, stageNote, taskLabel } from "../src/engine/protocols/spec/labels";
import { formatCost, STATUS_LABELS } from "../src/engine/report/labels";
import type { FindingReport, Report, StageReport } from "../src/extension/panel/messages";
import { Diff } from "./code";
import { Inline, Markdown } from "./markdown";
import { Icon, STATUS_LOOKS, type Tone } from "./parts";

const LOOKS: Record<StageReport["state"], [icon: string, tone: Tone, label: string]> = {
  waiting: ["circle-large-outline", "quiet", "to come"],
  running: ["loading", "quiet", "running"],
  stopped: ["debug-pause", "warn", "stopped here"],
  done: ["pass", "good", "done"],
  skipped: ["circle-slash", "quiet", "not needed"],
};

/** The stages at a glance. */
export function StageStrip({ stages }: { stages: StageReport[] }): VNode {
  return (
    <ol class="stages" aria-label="Stages">
      {stages.map(({ stage, state }) => (
        <li key={stage} class={`stage-${state}`} data-stage={stage} data-state={state} title={LOOKS[state][2]}>
          <Icon name={LOOKS[state][0]} tone={LOOKS[state][1]} />
          <span>{stage}</span>
          <span>{STAGE_TITLES[stage]}</span>
        </li>
      ))}
    </ol>
  );
}

/** Who did what in each stage. */
export function Stages({ report }: { report: Report }): VNode | null {
  const { pipeline } = report;
  if (pipeline === null) return null;
  return (
    <>
      <p class="facts row">{setupLabel(pipeline)}</p>
      {pipeline.stages
        .filter((stage) => stage.state !== "waiting" && stage.state !== "skipped")
        .filter((stage) => stage.tasks.length > 0 || stageNote(stage) !== "")
        .map((stage) => (
          <details key={stage.stage} class="stage" open={stage.state !== "done"}>
            <summary>
              <strong>
                {stage.stage} {STAGE_TITLES[stage.stage]}
              </strong>{" "}
              <span class="small">
                {[stageNote(stage), stage.costUsd > 0 && formatCost({ ...stage, subscriptionCalls: 0 })]
                  .filter(Boolean)
                  .join(" · ")}
              </span>
            </summary>
            {stage.route?.scope === "broad" && <p class="small row">Broad, since {stage.route.reasons.join("; ")}.</p>}
            <table>
              <tbody>
                {stage.tasks.map((task) => (
                  <tr key={`${task.step} ${task.slice} ${task.peer}`}>
                    <td>
                      {taskLabel(task)}
                      <div class="small">
                        {task.problem ? `${task.peer} ${task.problem}.` : <Inline text={task.summary} />}
                      </div>
                    </td>
                    <td class="number" title={task.model ?? undefined}>
                      {task.peer}{" "}
                      <Icon
                        name={STATUS_LOOKS[task.status][0]}
                        tone={STATUS_LOOKS[task.status][1]}
                        label={STATUS_LABELS[task.status]}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </details>
        ))}
    </>
  );
}

/** All that happened to a finding, stage by stage. */
export function Lineage({ finding: { lineage = [], path } }: { finding: FindingReport }): VNode {
  return (
    <div class="exchange">
      <ol class="entries">
        {lineage.map((entry, index) => (
          <li key={`${index}${entry.event}`}>
            <strong>{lineageLabel(entry)}</strong>
            {entry.event !== "raised" && entry.reason && <Markdown text={entry.reason} />}
            {entry.edits?.map(({ quote, replacement }) => (
              <Diff key={quote} before={quote} after={replacement} language={path} />
            ))}
          </li>
        ))}
      </ol>
    </div>
  );
}
