import type { VNode } from "preact";
import { changeView } from "./view";

export interface Tab {
  name: string;
  count?: number;
  content: VNode;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Shows the first of `wanted` that it has. */
export function Tabs({ tabs, wanted }: { tabs: Tab[]; wanted: (string | null | false)[] }): VNode | null {
  const shown = wanted.flatMap((name) => tabs.find((tab) => tab.name === name) ?? [])[0] ?? tabs[0];
  if (shown === undefined) return null;
  const step = ({ key }: KeyboardEvent): void => {
    const next = key in STEPS && tabs.at((tabs.indexOf(shown) + (STEPS[key] ?? 0)) % tabs.length);
    if (!next) return;
    changeView({ tab: next.name });
    document.getElementById(`tab-${next.name}`)?.focus();
  };
  return (
    <>
      <div class="tabs" role="tablist" aria-label="Parts of the review" onKeyDown={step}>
        {tabs.map(({ name, count }) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`tab-${name}`}
            aria-selected={name === shown.name}
            tabIndex={name === shown.name ? 0 : -1}
            onClick={() => changeView({ tab: name })}
          >
            {name}
            {count ? <span class="small"> {count}</span> : null}
          </button>
        ))}
      </div>
      <div key={shown.name} role="tabpanel" aria-labelledby={`tab-${shown.name}`}>
        {shown.content}
      </div>
    </>
  );
}
