import type { VNode } from "preact";
import type { FindingReport } from "../src/extension/panel/messages";
import { PageLink } from "./parts";
import { changeView, type Filters, view } from "./view";

/** Fewer are taken in at a glance. */
const LEAST_TO_FILTER = 4;

const FIELDS = { severity: "All severities", support: "Any support", path: "All files" } as const;
const LABELS = { severity: "Severity", support: "Support", path: "File" } as const;
const ORDER = ["critical", "high", "medium", "low", "confirmed", "alone", "contested", "unverified"];
const NAMES = Object.keys(FIELDS) as (keyof Filters)[];

/** A choice that no finding has must not hide them all. */
function inForce(all: FindingReport[], chosen: Filters): (keyof Filters)[] {
  return all.length < LEAST_TO_FILTER ? [] : NAMES.filter((name) => all.some((one) => one[name] === chosen[name]));
}

export function passing(all: FindingReport[], chosen: Filters): FindingReport[] {
  const active = inForce(all, chosen);
  return all.filter((finding) => active.every((name) => finding[name] === chosen[name]));
}

export function FilterBar({ findings, open }: { findings: FindingReport[]; open: string | null }): VNode | null {
  if (findings.length < LEAST_TO_FILTER) return null;
  const chosen = view().filters;
  const active = inForce(findings, chosen);
  const choose = (filters: Filters): void =>
    changeView({ filters, open: passing(findings, filters).some(({ id }) => id === open) ? open : null });
  const countOpen = (some: FindingReport[]): number => some.filter(({ state }) => state === "open").length;
  // Not localeCompare: its first call loads the locale, which holds up the first paint.
  const valuesOf = (name: keyof Filters): string[] =>
    [...new Set(findings.map((finding) => finding[name]))].sort().sort((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b));
  return (
    <search class="filters">
      {NAMES.map((name) => (
        <select
          key={name}
          aria-label={LABELS[name]}
          value={active.includes(name) ? chosen[name] : ""}
          onChange={({ currentTarget }) => choose({ ...chosen, [name]: currentTarget.value || undefined })}
        >
          <option value="">{FIELDS[name]}</option>
          {valuesOf(name).map((value) => (
            <option key={value}>{value}</option>
          ))}
        </select>
      ))}
      {active.length > 0 && (
        <span class="small">
          <span role="status">
            {countOpen(passing(findings, chosen))} of {countOpen(findings)}
          </span>{" "}
          <PageLink onClick={() => choose({})}>Clear</PageLink>
        </span>
      )}
    </search>
  );
}
