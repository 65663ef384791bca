import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatPlace } from "../src/engine/base/format";
import { isChangeable as takesChanges } from "../src/engine/report/labels";
import type { CitationReport, PeerReport, Report } from "../src/extension/panel/messages";
import { isInEditor, send } from "./bridge";

export type Tone = "good" | "bad" | "warn" | "quiet";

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

/** Only a quote that checks has a place to go to. */
export function PlaceLink({ citation }: { citation: CitationReport }): VNode {
  const { path, line, endLine, oldLine, evidence, problem } = citation;
  if (line === null) return <span>{[path, problem].filter(Boolean).join(": ")}</span>;
  return (
    <Link onClick={() => send({ type: "open", place: { path, line, endLine, oldLine, evidence } })}>
      {formatPlace(citation)}
    </Link>
  );
}

export function Code({ text, kind }: { text: string; kind?: "fix" | "removed" }): VNode {
  return <pre class={kind ? `code code-${kind}` : "code"}>{text}</pre>;
}

/** False until the page has been painted. What lies below the first screen waits for it. */
export function useIsPainted(): boolean {
  const [isPainted, setPainted] = useState(false);
  useEffect(() => setPainted(true), []);
  return isPainted;
}

interface SectionProps {
  title: string;
  note?: string;
  open?: boolean;
  /** It is on the first screen. */
  atOnce?: boolean;
  children: ComponentChildren;
}

export function Section(props: SectionProps): VNode {
  const isPainted = useIsPainted();
  return (
    <vscode-collapsible heading={props.title} open={props.open ?? true}>
      {/* The element's own description is too faint to read in a light theme. */}
      <span slot="decorations" class="small">
        {props.note}
      </span>
      <div class="section">{(props.atOnce || isPainted) && props.children}</div>
    </vscode-collapsible>
  );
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
