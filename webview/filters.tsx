import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FindingReport } from "../src/extension/panel/messages";
import { PageLink, useIsPainted } from "./parts";

/** Fewer are taken in at a glance. */
const LEAST_TO_FILTER = 4;
/** Drawing hundreds at once would hold up the verdict. */
const PAGE = 25;
const FIRST_SCREEN = 5;

const FIELDS = { severity: "All severities", support: "Any support", path: "All files" } as const;
const LABELS = { severity: "Severity", support: "Support", path: "File" } as const;
const ORDER = ["critical", "high", "medium", "low", "confirmed", "alone", "contested", "unverified"];
type Field = keyof typeof FIELDS;

/** The findings that pass the filters, and the bar that sets them. The bar offers and counts the open ones. */
export function useFilters(all: FindingReport[]): [passing: FindingReport[], bar: VNode | null] {
  const [chosen, choose] = useState<Partial<Record<Field, string>>>({});
  const findings = all.filter(({ state }) => state === "open");
  const fields = Object.keys(FIELDS) as Field[];
  // A choice that no finding has any more must not hide them all.
  const active = fields.filter((field) => findings.some((finding) => finding[field] === chosen[field]));
  if (findings.length < LEAST_TO_FILTER) return [all, null];
  const passes = (finding: FindingReport): boolean => active.every((field) => finding[field] === chosen[field]);
  // Not localeCompare: its first call loads the locale, which holds up the first paint.
  const valuesOf = (field: Field): string[] =>
    [...new Set(findings.map((finding) => finding[field]))].sort().sort((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b));
  return [
    all.filter(passes),
    <search key="filters" class="filters">
      {fields.map((field) => (
        <select
          key={field}
          aria-label={LABELS[field]}
          value={active.includes(field) ? chosen[field] : ""}
          onChange={({ currentTarget }) => choose({ ...chosen, [field]: currentTarget.value || undefined })}
        >
          <option value="">{FIELDS[field]}</option>
          {valuesOf(field).map((value) => (
            <option key={value}>{value}</option>
          ))}
        </select>
      ))}
      {active.length > 0 && (
        <span class="small" role="status">
          {findings.filter(passes).length} of {findings.length}
        </span>
      )}
    </search>,
  ];
}

/** The first of many items, and the link that shows more. */
export function usePages<T>(items: T[]): [shown: T[], more: VNode | null] {
  const [most, setMost] = useState(PAGE);
  const isPainted = useIsPainted();
  const left = items.length - most;
  return [
    items.slice(0, isPainted ? most : FIRST_SCREEN),
    left > 0 ? (
      <p class="facts row">
        <span>{left} more</span>
        {left > PAGE && <PageLink onClick={() => setMost(most + PAGE)}>Show the next {PAGE}</PageLink>}
        <PageLink onClick={() => setMost(Number.POSITIVE_INFINITY)}>Show all</PageLink>
      </p>
    ) : null,
  ];
}
