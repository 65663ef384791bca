// The list of findings, by file. One is open at a time.
import { Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { FindingReport } from "../src/extension/panel/messages";
import { send } from "./bridge";
import { draftOf } from "./draft";
import { FilterBar } from "./filters";
import { OpenFinding } from "./finding";
import { KeyBar } from "./keys";
import { Inline } from "./markdown";
import { findingsOf } from "./order";
import { Icon, isFocusAdrift, useIsPainted } from "./parts";
import { changeView, view } from "./view";
import type { Worklist } from "./worklist";

/** Drawing hundreds at once would hold up the verdict. */
const FIRST_SCREEN = 15;

export function Findings({ list }: { list: Worklist }): VNode {
  const { report, groups, open } = list;
  const isWhole = useIsPainted() || view().scroll > 0 || view().open !== undefined;
  const drawn = new Set(findingsOf(...groups).slice(0, isWhole ? undefined : FIRST_SCREEN));
  return (
    <>
      <FilterBar findings={report.findings} open={open?.id ?? null} />
      {groups.length === 0 && <p class="quiet">No finding passes these filters.</p>}
      {groups.map((group) => (
        <section key={group.title} class="group">
          <h2 class={group.title === "Findings" ? "unseen" : undefined}>
            {group.title} <span class="note">{findingsOf(group).length}</span>
          </h2>
          {group.files
            .filter(([, findings]) => findings.some((finding) => drawn.has(finding)))
            .map(([path, findings]) => (
              <Fragment key={path}>
                <FileHeading path={path} />
                {findings.map(
                  (finding) => drawn.has(finding) && <Row key={finding.id} list={list} finding={finding} />,
                )}
              </Fragment>
            ))}
        </section>
      ))}
      <KeyBar list={list} />
    </>
  );
}

/** Keeps the open finding in view, and takes the keyboard along if the page has it. */
export function useFollowing({ open }: Worklist): void {
  const isFirst = useRef(true);
  useLayoutEffect(() => {
    const article = document.querySelector(".finding.open");
    const wasMoved = !isFirst.current && view().open !== undefined;
    isFirst.current = false;
    if (!article || !wasMoved) return;
    const row = article.querySelector("button") as HTMLElement;
    article.scrollIntoView({ block: "nearest" });
    row.scrollIntoView({ block: "nearest" });
    if (isFocusAdrift() || (document.hasFocus() && !document.activeElement?.matches("textarea, select, [role=tab]")))
      row.focus({ preventScroll: true });
  }, [view().visits, open?.id, open?.state]);
}

function FileHeading({ path }: { path: string }): VNode {
  const cut = path.lastIndexOf("/");
  return (
    <h3 class="file" title={path}>
      <span>{path.slice(cut + 1) || "No file named"}</span> <span class="small">{path.slice(0, Math.max(0, cut))}</span>
    </h3>
  );
}

/** The one thing to know of a finding before it is opened. */
function Tag({ list: { report, work, open }, finding }: { list: Worklist; finding: FindingReport }): VNode | null {
  const place = work?.places[finding.id];
  const isApplied = place?.fix === "applied";
  const ofCode = isApplied ? "fix applied" : place?.gone && "code changed";
  const ofReview = [
    draftOf(report, finding)?.text && "draft",
    (finding.state !== "open" || finding.fate) && finding.labels[0],
    finding.support === "contested" && "contested",
  ];
  // An open finding tells the rest itself.
  const word = ofCode || (finding !== open && ofReview.find(Boolean));
  return word ? (
    <span class="tag">
      {(isApplied || word === "fixed") && <Icon name="check" tone="good" />}
      {word}
    </span>
  ) : null;
}

function Row({ list, finding }: { list: Worklist; finding: FindingReport }): VNode {
  const { id, severity, title, state } = finding;
  const [isOpen, place] = [finding === list.open, list.work?.places[id]];
  const isDone = state !== "open" || place?.fix === "applied";
  const line = (place ?? finding).line;
  const close = (): void => {
    changeView({ open: null });
    send({ type: "select", review: list.report.id, finding: null });
  };
  return (
    <article class={`finding ${isDone ? "done" : severity}${isOpen ? " open" : ""}`} data-finding={id}>
      <h4>
        <button type="button" aria-expanded={isOpen} onClick={isOpen ? close : () => list.show(finding)}>
          <span class="severity">{severity}</span>{" "}
          <span class="title">
            <Inline text={title} />
          </span>{" "}
          <span class="aside small">
            <Tag list={list} finding={finding} />{" "}
            <span class="at">
              <span>{id}</span> <span>{line !== null && `:${line}`}</span>
            </span>
          </span>
        </button>
      </h4>
      {isOpen && <OpenFinding list={list} finding={finding} />}
    </article>
  );
}
