// A reply, or the reason for a dismissal, typed under its finding.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FindingReport, Report } from "../src/extension/panel/messages";
import { request } from "./bridge";
import { Button, isFocusAdrift, Notice } from "./parts";
import { changeView, type Draft, keep, view } from "./view";

const KINDS = {
  reply: {
    command: "replyToFinding",
    label: "Your reply",
    hint: "The reviewers that raised it will withdraw it or answer.",
    button: "Send reply",
  },
  dismiss: {
    command: "dismissFinding",
    label: "Why is it dismissed?",
    hint: "Reviewers are told the reason. It stays dismissed while this code is unchanged.",
    button: "Dismiss",
  },
} as const;

const namesOf = (report: Report, { id, path, title }: FindingReport): Pick<Draft, "target" | "about"> => ({
  target: `${report.id}/${id}`,
  about: `${path}\n${title}`,
});

export function draftOf(report: Report, finding: FindingReport): Draft | undefined {
  const { target, about } = namesOf(report, finding);
  const isOfAnother = (draft: Draft): boolean => !draft.target.startsWith(report.id);
  return view().drafts.find((draft) => draft.target === target || (isOfAnother(draft) && draft.about === about));
}

/** All drafts, with this finding's changed or, for null, dropped. */
function drafts(report: Report, finding: FindingReport, change: Partial<Draft> | null): { drafts: Draft[] } {
  const old = draftOf(report, finding);
  const blank = { kind: "reply", text: "", isShown: true, refusal: null } as const;
  const draft = { ...blank, ...old, ...change, ...namesOf(report, finding) };
  const others = view().drafts.filter((other) => other !== old);
  return { drafts: change !== null && (draft.isShown || draft.text !== "") ? [...others, draft] : others };
}

function revealDraft(): void {
  document.querySelector(".draft")?.scrollIntoView({ block: "nearest" });
}

export function startDraft(report: Report, finding: FindingReport, kind: Draft["kind"]): void {
  changeView({ open: finding.id, ...drafts(report, finding, { kind, isShown: true, refusal: null }) });
  document.getElementById("draft")?.focus();
  revealDraft();
}

export function DraftBox({ report, finding, draft }: { report: Report; finding: FindingReport; draft: Draft }): VNode {
  const { command, label, hint, button } = KINDS[draft.kind];
  const box = useRef<HTMLTextAreaElement>(null);
  const [isSending, setSending] = useState(false);
  // An update of the review can move the box while it is typed in.
  useLayoutEffect(() => {
    const area = box.current as HTMLTextAreaElement;
    area.value = draft.text;
    if (isFocusAdrift()) area.focus({ preventScroll: true });
  }, []);

  const close = (change: Partial<Draft> | null): void => {
    changeView(drafts(report, finding, change));
    if (isFocusAdrift()) document.querySelector<HTMLElement>(".finding.open button")?.focus();
  };
  const refuse = (refusal: string): void => {
    changeView(drafts(report, finding, { refusal }));
    revealDraft();
  };
  const submit = async (): Promise<void> => {
    const text = box.current?.value.trim();
    if (isSending) return;
    if (!text) return refuse("Write a few words first.");
    setSending(true);
    const refusal = await request({ command, target: namesOf(report, finding).target, text });
    setSending(false);
    if (refusal === null) close(null);
    else refuse(refusal);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") void submit();
    else close({ isShown: false });
  };
  return (
    <div class="draft">
      <label for="draft">{label}</label>
      <textarea
        id="draft"
        ref={box}
        placeholder={hint}
        readOnly={isSending}
        onInput={({ currentTarget }) => keep(drafts(report, finding, { text: currentTarget.value }))}
        onKeyDown={onKeyDown}
      />
      {draft.refusal && <Notice tone="bad">{draft.refusal}</Notice>}
      <div class="actions">
        <Button primary shortcut="Enter" onClick={() => void submit()}>
          {button}
        </Button>
        <Button shortcut="Esc" onClick={() => close({ isShown: false })}>
          Cancel
        </Button>
      </div>
    </div>
  );
}
