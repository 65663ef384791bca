import type { VNode } from "preact";
import { letteredOptions, QUESTIONS_TITLE, questionIds } from "../src/engine/protocols/spec/labels";
import type { Report } from "../src/extension/panel/messages";
import { run } from "./bridge";
import { Inline } from "./markdown";
import { Icon, isChangeable, Link, PlaceLink, Section } from "./parts";

/** What only the author of a spec can decide. */
export function Questions({ report }: { report: Report }): VNode | null {
  const questions = report.pipeline?.questions ?? [];
  if (questions.length === 0) return null;
  return (
    <Section title={QUESTIONS_TITLE} note={String(questions.length)}>
      {questions.map((asked) => {
        const { finding: id, blocking, question, options, answer } = asked;
        const finding = report.findings.find((known) => known.id === id);
        return (
          <article key={id} class="item" data-question={id}>
            <h3>
              {answer === null ? (
                <Icon name="question" tone={blocking ? "bad" : "warn"} />
              ) : (
                <Icon name="check" tone="quiet" />
              )}
              <span>
                <Inline text={question} />
              </span>
            </h3>
            <p class="facts">
              <span>{questionIds(asked)}</span>
              {blocking && <span class="blocks">blocks</span>}
              {finding && <PlaceLink citation={finding} />}
              {isChangeable(report) && (
                <Link onClick={run("answerQuestion", id)}>{answer === null ? "Answer…" : "Change the answer…"}</Link>
              )}
            </p>
            {(answer === null ? letteredOptions(options) : [`Answer: ${answer}`]).map((line) => (
              <div key={line}>
                <Inline text={line} />
              </div>
            ))}
          </article>
        );
      })}
    </Section>
  );
}
