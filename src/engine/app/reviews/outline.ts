import { quotesIn } from "../../evidence/quotes";
import { documentThread } from "../../protocols/shared/threads";
import type { FindingReport, Report } from "../../report/json";
import { editsOf } from "../../report/labels";
import { realFile } from "../../subject/capture-document";
import { sectionAt, sectionsOf } from "../../subject/document/sections";
import { splitAtMasks } from "../../subject/secrets/mask";
import type { Services } from "../host";
import { isStale, readReport } from "./reading";

/** A document's newest review, placed in the text as it is now. */
export interface Outline {
  report: Report;
  /** The open findings below each heading, whose line counts from 1. */
  sections: { line: number; findings: FindingReport[] }[];
}

/** Null if the document has had no review. */
export async function outlineOf(services: Services, file: string, read: () => string): Promise<Outline | null> {
  const id = services.hasStore ? services.store.threadEnds(documentThread(realFile(file))).at(-1) : undefined;
  if (id === undefined) return null;
  const report = { ...readReport(services, id), stale: await isStale(services, id) };
  const text = read();
  const path = editsOf(report)?.path ?? "";
  const [quotes, all] = [quotesIn([{ path, text }]), sectionsOf(text)];
  const sections = new Map<number, FindingReport[]>();
  for (const finding of report.findings.filter(({ state }) => state === "open")) {
    const found = quotes.check(finding.path, splitAtMasks(finding.quote)[0] ?? "").anchor?.line;
    const { line } = sectionAt(all, found ?? (finding.path === path ? finding.line : null) ?? 1);
    sections.set(line, [...(sections.get(line) ?? []), finding]);
  }
  return { report, sections: [...sections].map(([line, findings]) => ({ line, findings })) };
}
