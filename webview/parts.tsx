import type { ComponentChildren, VNode } from "preact";
import { formatPlace, isChangeable as takesChanges } from "../src/engine/wording";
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
  return <vscode-icon class={tone} name={name} size={size ?? 16} spin={name === "loading"} title={label} />;
}

export function Link({ onClick, children }: { onClick(): void; children: ComponentChildren }): VNode {
  if (!isInEditor) return <span>{children}</span>;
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

export function Section(props: { title: string; note?: string; open?: boolean; children: ComponentChildren }): VNode {
  return (
    <vscode-collapsible heading={props.title} description={props.note} open={props.open ?? true}>
      <div class="section">{props.children}</div>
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
