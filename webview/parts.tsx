import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatPlace } from "../src/engine/base/format";
import { isChangeable as takesChanges } from "../src/engine/report/labels";
import type { CitationReport, PeerReport, Place, Report } from "../src/extension/panel/messages";
import { isInEditor, send } from "./bridge";

export type Tone = "good" | "bad" | "warn" | "quiet" | "accent";

export const STATUS_LOOKS: Record<PeerReport["status"], [icon: string, tone: Tone]> = {
  READY: ["pass", "good"],
  NOT_READY: ["error", "bad"],
  NEEDS_EVIDENCE: ["question", "warn"],
  FAILED: ["warning", "warn"],
  ABSENT: ["circle-slash", "quiet"],
  PENDING: ["loading", "quiet"],
};

export function Icon({ name, tone, size, label }: { name: string; tone: Tone; size?: number; label?: string }): VNode {
  // Not vscode-icon: each of those loads the icons' stylesheet anew, and a panel has hundreds.
  const meaning = label ? ({ role: "img", "aria-label": label, title: label } as const) : { "aria-hidden": true };
  return <span class={`icon codicon codicon-${name} ${tone}`} style={{ fontSize: size && `${size}px` }} {...meaning} />;
}

type LinkProps = { onClick(): void; children: ComponentChildren };

/** What it does takes the editor, so an exported page shows it as text. */
export function Link(props: LinkProps): VNode {
  return isInEditor ? <PageLink {...props} /> : <span>{props.children}</span>;
}

export function PageLink({ onClick, children }: LinkProps): VNode {
  return (
    <button type="button" class="link" onClick={onClick}>
      {children}
    </button>
  );
}

export function Notice({ tone, children }: { tone: "bad" | "warn"; children: ComponentChildren }): VNode {
  return (
    <p class={`notice notice-${tone}`} role="alert">
      <Icon name={tone === "bad" ? "error" : "warning"} tone={tone} />
      <span>{children}</span>
    </p>
  );
}

export function Key({ name }: { name: string }): VNode {
  return <kbd aria-hidden>{name}</kbd>;
}

export function Button(props: LinkProps & { primary?: boolean; shortcut?: string | undefined }): VNode {
  const { primary, shortcut, onClick, children } = props;
  return (
    <vscode-button secondary={!primary} aria-keyshortcuts={shortcut} onClick={onClick}>
      {children}
      {shortcut && <Key name={shortcut} />}
    </vscode-button>
  );
}

/** The page has the keyboard, and nothing in it does: what had the focus is gone. */
export function isFocusAdrift(): boolean {
  return document.hasFocus() && document.activeElement === document.body;
}

export function openCitation({ path, line, endLine, oldLine, evidence }: Place): void {
  send({ type: "open", place: { path, line, endLine, oldLine, evidence } });
}

/** Only a quote that checks has a place to go to. */
export function PlaceLink({ citation }: { citation: CitationReport }): VNode {
  const { path, line, problem } = citation;
  if (line === null) return <span>{[path, problem].filter(Boolean).join(": ")}</span>;
  return <Link onClick={() => openCitation(citation)}>{formatPlace(citation)}</Link>;
}

/** False until the page has been painted. What lies below the first screen waits for it. */
export function useIsPainted(): boolean {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => setPainted(true), []);
  return isPainted;
}

export function Section(props: { title: string; note?: string | undefined; children: ComponentChildren }): VNode {
  return (
    <section class="group">
      <h2>
        {props.title} <span class="note">{props.note}</span>
      </h2>
      {props.children}
    </section>
  );
}

/** Its content is drawn only once it is asked for. */
export function Disclosure({ summary, children }: { summary: ComponentChildren; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

const PAGE = 50;

/** The first of many items, and the link that shows the rest. */
export function usePages<T>(items: T[]): [shown: T[], more: VNode | null] {
  const [isWhole, setWhole] = useState(false);
  if (isWhole || items.length <= PAGE) return [items, null];
  return [
    items.slice(0, PAGE),
    <p key="more" class="facts">
      <span>{items.length - PAGE} more</span>
      <PageLink onClick={() => setWhole(true)}>Show all</PageLink>
    </p>,
  ];
}

export function isChangeable(report: Report): boolean {
  return isInEditor && takesChanges(report);
}

/** A table that is wider than the panel, which the keyboard can scroll too. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the focus
    <section class="scroll" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
