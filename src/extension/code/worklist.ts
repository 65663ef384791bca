import * as vscode from "vscode";
import type { PlacedFinding } from "../../engine";
import { findingTarget, splitTarget } from "../invocation";
import type { LivePlace, WorkState } from "./work-state";

/** Something that the user did to findings, and can take back. */
export interface Step {
  review: string;
  findings: string[];
  kind: "fix" | "dismissal";
  takeBack(): Promise<unknown>;
}

export function undoLabel({ kind, findings }: Step): string {
  if (findings.length > 1) return `Undo ${findings.length} fixes`;
  return kind === "fix" ? `Undo the fix for ${findings[0]}` : `Reopen ${findings[0]}`;
}

/** The user's way through the findings, which the panel, the threads and the keys share. */
export class Worklist implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** The order at the last visit. It tells what comes after a finding that has been closed since. */
  lastOrder: string[] = [];
  private target: string | undefined;
  private order: { review: string; findings: string[] } | undefined;
  private places: Record<string, WorkState["places"]> = {};
  private steps: Step[] = [];

  /** The current finding, as a command's target. */
  get current(): string | undefined {
    return this.target;
  }

  /** The findings of all reviews that stand in the code. */
  get placed(): LivePlace[] {
    return Object.values(this.places).flatMap((places) => Object.values(places));
  }

  /** What the user has taken back in another way, such as the editor's own Undo, is passed over. */
  get lastStep(): Step | undefined {
    return this.steps.findLast(({ review, findings, kind }) => {
      const places = this.places[review];
      return places && findings.some((id) => (kind === "fix" ? places[id]?.fix !== "applies" : !places[id]));
    });
  }

  of(review: string): WorkState {
    const [current, step] = [splitTarget(this.target), this.lastStep];
    return {
      current: current.review === review ? (current.item ?? null) : null,
      places: this.places[review] ?? {},
      undo: step?.review === review ? undoLabel(step) : null,
    };
  }

  select(review: string, finding: string | null): void {
    const target = finding === null ? undefined : findingTarget(review, finding);
    if (target === this.target) return;
    this.target = target;
    this.changed.fire();
  }

  /** The findings that the panel lists, in its order. Null once it lists none of this review. */
  setOrder(review: string, findings: string[] | null): void {
    this.order = findings ? { review, findings } : undefined;
  }

  orderOf(review: string): string[] | undefined {
    return this.order?.review === review ? this.order.findings : undefined;
  }

  /** Of every review that stands in the code. */
  setPlaces(reviews: [id: string, findings: PlacedFinding[]][]): void {
    const entryOf = ({ finding, line, endLine, gone, fix, refusal, fixRows }: PlacedFinding): [string, LivePlace] => [
      finding.id,
      { line, endLine, gone, fix, refusal, fixRows },
    ];
    const places = Object.fromEntries(reviews.map(([id, findings]) => [id, Object.fromEntries(findings.map(entryOf))]));
    if (JSON.stringify(places) === JSON.stringify(this.places)) return;
    const { review = "" } = splitTarget(this.target);
    if (review in this.places && !(review in places)) this.target = undefined;
    this.places = places;
    this.changed.fire();
  }

  /** It replaces an earlier step on the same finding, which was taken back in another way. */
  record(step: Step): void {
    const isSame = ({ review, kind, findings }: Step): boolean =>
      review === step.review && kind === step.kind && findings.every((id) => step.findings.includes(id));
    this.steps = [...this.steps.filter((earlier) => !isSame(earlier)), step];
    this.changed.fire();
  }

  forget(step: Step): void {
    this.steps = this.steps.filter((other) => other !== step);
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }
}
