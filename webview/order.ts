import { findingGroups } from "../src/engine/report/labels";
import type { FindingReport } from "../src/extension/panel/messages";

export interface Group {
  title: string;
  files: [path: string, findings: FindingReport[]][];
}

export function blocks({ blocking, verified, state, fate }: FindingReport): boolean {
  return blocking && verified && state === "open" && fate !== "resolved";
}

/** The list as it is read: what blocks comes first, the file with the gravest finding leads, and lines ascend. */
export function grouped(byWeight: FindingReport[]): Group[] {
  const blocking = byWeight.filter(blocks);
  const others = findingGroups(byWeight.filter((finding) => !blocks(finding))).map((group) =>
    group.title === "Findings" && blocking.length > 0 ? { ...group, title: "Not blocking" } : group,
  );
  return [{ title: "Blocking", findings: blocking }, ...others]
    .filter(({ findings }) => findings.length > 0)
    .map(({ title, findings }) => ({
      title,
      files: [...Map.groupBy(findings, ({ path }) => path)].map(([path, own]) => [
        path,
        own.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)),
      ]),
    }));
}

export function findingsOf(...groups: Group[]): FindingReport[] {
  return groups.flatMap(({ files }) => files.flatMap(([, findings]) => findings));
}
