import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { actionsOf } from "./actions";
import { isInEditor, run } from "./bridge";
import { Key, PageLink } from "./parts";
import type { Worklist } from "./worklist";

/** Where the reader last put the focus. If that is a box which has gone since, they are still typing. */
let attended: EventTarget | null = null;
for (const type of ["focusin", "pointerdown"]) {
  window.addEventListener(type, ({ target }) => {
    attended = target;
  });
}

const isField = (target: EventTarget | null): target is Element =>
  target instanceof Element && target.matches("textarea, select");

/** On a keyboard of another script, the letter that a Latin one has in that place. */
function letterOf({ key, code }: KeyboardEvent): string {
  return /^[^ -~]$/.test(key) ? code.replace("Key", "").toLowerCase() : key.toLowerCase();
}

/** The keys work in every tab of the review, but only those that move can act on what is not in view. */
export function useKeys(list: Worklist): void {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = isField(event.target) || (isField(attended) && !attended.isConnected);
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
      const isOnRow = event.target instanceof Element && event.target.matches(".finding > h4 > button");
      const moves: Record<string, 1 | -1> = { j: 1, k: -1, ...(isOnRow && { arrowdown: 1, arrowup: -1 }) };
      const [letter, { open, work }] = [letterOf(event), list];
      const by = moves[letter];
      const others = [
        { key: "u", run: work?.undo ? run("undo") : undefined },
        ...(open && document.querySelector(".finding.open")
          ? [{ key: "o", run: () => list.openCode(open) }, ...actionsOf(list, open)]
          : []),
      ];
      const action = by ? () => list.step(by) : !event.repeat && others.find(({ key }) => key === letter)?.run;
      if (!action) return;
      event.preventDefault();
      action();
    };
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  });
}

/** The keys that no button of a finding shows. */
export function KeyBar({ list }: { list: Worklist }): VNode {
  return (
    <div class="keys small">
      <span>
        <kbd>j</kbd> next
      </span>
      <span>
        <kbd>k</kbd> previous
      </span>
      {isInEditor && (
        <span>
          <kbd>o</kbd> open the code
        </span>
      )}
      <span aria-live="polite">
        {list.work?.undo && (
          <PageLink onClick={run("undo")}>
            <Key name="u" /> {list.work.undo}
          </PageLink>
        )}
      </span>
    </div>
  );
}
