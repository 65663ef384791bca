// What the reader has chosen and typed. The editor discards a hidden page, so each change is handed to it to keep.
import { useLayoutEffect } from "preact/hooks";
import type { Report, SavedState } from "../src/extension/panel/messages";
import { savedState, saveState } from "./bridge";

export type Filters = Partial<Record<"severity" | "support" | "path", string>>;

export interface Draft {
  /** Its finding, as "review/F1". */
  target: string;
  /** Its finding's file and title, by which a later review knows it. */
  about: string;
  kind: "reply" | "dismiss";
  text: string;
  /** Cancelling puts the box away, and keeps the text for the next time. */
  isShown: boolean;
  refusal: string | null;
}

export interface View extends SavedState {
  /** Null until the reader picks one. */
  tab: string | null;
  filters: Filters;
  /** Missing until a finding has been opened or closed. */
  open?: string | null | undefined;
  /** The editor's current finding, as it was last heard of. */
  current: string | null;
  /** Counts the times that a finding was gone to, so that going to the open one brings it into view too. */
  visits: number;
  scroll: number;
  drafts: Draft[];
}

const FRESH = { tab: null, open: undefined, current: null, visits: 0, scroll: 0 };

let kept: View = { reviewId: null, filters: {}, drafts: [], ...FRESH, ...savedState() };
let redraw = (): void => {};

export function view(): View {
  return kept;
}

/** For what is on the screen already, such as typed text. */
export function keep(change: Partial<View>): void {
  kept = { ...kept, ...change };
  saveState(kept);
}

export function onViewChange(draw: () => void): void {
  redraw = draw;
}

/** The page is drawn at once, so that the next key finds it as the last one left it. */
export function changeView(change: Partial<View>): void {
  keep(change);
  redraw();
}

/** Another review starts afresh, but one that continues the last keeps its filters. */
export function turnTo(report: Report | null): void {
  if ((report?.id ?? null) === kept.reviewId) return;
  const filters = report?.continues.includes(kept.reviewId ?? "") ? kept.filters : {};
  keep({ ...FRESH, reviewId: report?.id ?? null, filters });
}

export function useKeptScroll(): void {
  useLayoutEffect(() => {
    const note = (): void => keep({ scroll: window.scrollY });
    // The buttons get their height a moment later, and still before the first frame.
    const frame = requestAnimationFrame(() => {
      window.scrollTo(0, kept.scroll);
      window.addEventListener("scroll", note);
    });
    return () => {
      cancelAnimationFrame(frame);
      window.removeEventListener("scroll", note);
    };
  }, []);
}
