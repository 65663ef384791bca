// Which finding is open, and the ways to another. The editor's threads show the same one.
import { useEffect } from "preact/hooks";
import type { FindingReport, PageCommand, Report, WorkState } from "../src/extension/panel/messages";
import { isInEditor, request, run, send } from "./bridge";
import { draftOf } from "./draft";
import { passing } from "./filters";
import { findingsOf, type Group, grouped } from "./order";
import { openCitation } from "./parts";
import { changeView, keep, view } from "./view";

/** In a list this short, the first finding is open from the start, unless questions stand above it. */
const SHORT = 5;

export interface Worklist {
  report: Report;
  work: WorkState | null;
  groups: Group[];
  open: FindingReport | undefined;
  /** Opens it in the list, and shows its code beside the panel. */
  show(finding: FindingReport): void;
  /** Takes the keyboard to its code. */
  openCode(finding: FindingReport): void;
  /** Runs a command once the code is shown, which would otherwise come to lie over what the command opens. */
  runOn(finding: FindingReport, command: PageCommand): void;
  step(by: 1 | -1): void;
}

/** The finding whose code is to be shown next. While there is one, the editor's current finding lags behind. */
let heading: string | null = null;

let arrival = Promise.resolve();

function showBeside(target: string): void {
  const isBusy = heading !== null;
  heading = target;
  if (!isBusy) arrival = catchUp();
}

/** One at a time, and only the last of a quick run of keys. */
async function catchUp(): Promise<void> {
  for (let shown = ""; shown !== heading; ) {
    shown = heading ?? "";
    await request({ command: "showFinding", target: shown, keepFocus: true });
  }
  heading = null;
}

export function useWorklist(report: Report, work: WorkState | null): Worklist {
  const current = work?.current ?? null;
  if (current !== view().current) keep({ current, ...(current !== null && heading === null && { open: current }) });

  const { findings } = report;
  const chosen = view().open;
  const passed = new Set(passing(findings, view().filters));
  // One that was reached from the code or from the votes is listed whatever the filters say.
  const groups = grouped(findings.filter((finding) => passed.has(finding) || finding.id === chosen));
  const listed = findingsOf(...groups);
  const isShort = findings.length <= SHORT && !report.pipeline?.questions.length;
  const open =
    chosen === undefined
      ? (listed.find((finding) => draftOf(report, finding)?.isShown) ??
        listed.find(({ state }) => isShort && state === "open"))
      : listed.find(({ id }) => id === chosen);

  const order = listed.map(({ id }) => id).join();
  useEffect(() => send({ type: "order", review: report.id, findings: order ? order.split(",") : [] }), [order]);

  const hasThread = ({ id }: FindingReport): boolean => work?.places[id] !== undefined;
  const show = (finding: FindingReport): void => {
    changeView({ tab: "Findings", open: finding.id, visits: view().visits + 1 });
    if (isInEditor && hasThread(finding)) showBeside(`${report.id}/${finding.id}`);
    else send({ type: "select", review: report.id, finding: finding.id });
  };
  const runOn: Worklist["runOn"] = ({ id }, command) => void arrival.then(run(command, `${report.id}/${id}`));
  return {
    ...{ report, work, groups, open, show, runOn },
    openCode(finding) {
      if (hasThread(finding)) runOn(finding, "showFinding");
      else if (finding.line !== null) openCitation(finding);
    },
    step(by) {
      const stops = listed.filter((finding) => finding.state === "open" || finding === open);
      const from = open ? stops.indexOf(open) : Math.min(0, -by);
      const next = stops.at((from + by) % stops.length);
      if (next) show(next);
    },
  };
}
